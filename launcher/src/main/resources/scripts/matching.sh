# shellcheck shell=sh
# Goes before the scripts that must agree on which files are artifacts. They set LC_ALL=C.

# matching PATTERN: prints each regular file under the working directory that it matches, and each link to one, ending
# in NUL. Links that lead out of that directory go to descriptor 5 instead. No link to a directory is followed.
matching() {
  # Patterns hold no control characters, so those stand in for the wildcards. ? is a byte with its UTF-8 continuation.
  expression=$(printf '%s\n' "$1" | sed -E '
    s/[][\\.^$+(){}|]/\\&/g
    /[*?]/! s/$/\x01/
    s,\*\*/,\x02,g; s/\*\*/\x03/; s/\*/\x04/g
    s,\?,[^/\x80-\xbf][\x80-\xbf]*,g
    s,\x01,(/.*)?,; s,\x02,(.*/)?,g; s/\x03/.*/; s,\x04,[^/]*,g')
  # shellcheck disable=SC2016 # For the inner shell.
  inside='case $(realpath -- "$1") in "$(pwd -P)"/*) ;; *) printf "%s\0" "${1#./}" >&5 && exit 1 ;; esac'
  # It also fails at a directory that it may not enter, and has then printed the rest.
  find . -regextype posix-extended -iname .git -prune -o -regex "\./$expression" \
    \( -type f -o -xtype f -exec sh -c "$inside" inside {} \; \) -printf '%P\0' 2>/dev/null || [ $? -eq 1 ]
}
