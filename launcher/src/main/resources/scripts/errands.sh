# shellcheck shell=sh
# Run in the workspace, as the jobs' user, beside any job. The first argument names the function.
# Each prints one line: a word, and perhaps a text in base64.
programs=/opt/reins/bin
scratch=$TMPDIR/reins-visits

say() { echo "$1 $(base64 -w 0)"; }

end() {
  echo "$1"
  exit
}

# look PATH MOST_ENTRIES
look() {
  # The dots keep the newlines that a name may end in.
  root=$(pwd -P && echo .)
  real=$(realpath -e -- "./$1" && echo .) || end missing
  root=${root%?.} real=${real%?.}
  case $real/ in "$root"/*) ;; *) end outside ;; esac
  [ -r "$real" ] || end closed
  if [ -d "$real" ]; then
    [ -x "$real" ] || end closed
    find "$real" -mindepth 1 -maxdepth 1 -printf '%y %s %f\0' | LC_ALL=C sort -z -t ' ' -k 3 | head -z -n "$2" | say directory
  elif [ -f "$real" ]; then
    printf %s "$real" | say file
  else
    end special
  fi
}

# attempt PROGRAM ARGUMENT: leaves its stdout in the file $output, which what it has detached may hold open.
attempt() {
  [ -x "$programs/$1" ] || end lacking
  mkdir -p "$scratch" && output=$(mktemp "$scratch/XXXXXXXXXX") || exit
  # No link lives this long.
  find "$scratch" -type f -mmin +10 -delete
  "$programs/$1" "$2" </dev/null >"$output" 2>"$output.said" && [ -s "$output" ] && return
  head -c 65536 "$output.said" | say failed
  exit
}

# The PDF is named after the document, so that a viewer who has given up waiting finds it the next time.
convert() {
  pdf=$scratch/$({ printf '%s\0' "$1" && cat "$1"; } | sha256sum | cut -c 1-64).pdf
  touch -c "$pdf"
  [ -s "$pdf" ] || { attempt to-pdf "$1" && mv -f "$output" "$pdf"; }
  printf %s "$pdf" | say file
}

start() {
  attempt service "$1"
  tail -n 1 "$output" | say started
}

"$@"
