# shellcheck shell=sh
# Finds what changed in the working directory, with a git repository of our own in STORE. The workspace's own
# repositories are only asked which files they track, so nothing that is done to them can change the answer.
#
#   patch mark STORE FRESH      records the start. FRESH is true if no command has run here yet
#   patch diff STORE FROM WORD  prints the patch. FROM is `mark`, `empty`, or `stdin` for a fast-import stream of the
#                               branch `start`. WORD is in no file. REINS_SPELLINGS_1, _2... hold secrets, one a line
#   patch export STORE          writes STORE/export: each file that a `diff` has ever listed, as the last one found it
#
# The first two may end with artifact patterns. Lines on stderr that start with "reins: " are whole warnings.
# Paths are handled as git quotes them, one a line.
set -eu
store=$2
# Beside the store, since they last from turn to turn.
ever_changed=$store.changed history=$store.history
export LC_ALL=C HOME="$store" GIT_DIR="$store" GIT_WORK_TREE=. GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1
# An index entry with this object is only a name for `git add` to look at.
unread=1111111111111111111111111111111111111111
empty_tree=4b825dc642cb6eb9a060e54bf8d69288fbee4904

fail() {
  echo "$1" >&2
  exit 1
}

create_store() {
  command -v git >/dev/null || fail "git is not installed in the sandbox. Add it to workspace.packages, the image or the host."
  mkdir -p "$store/objects" "$store/refs" "$store/info"
  echo 'ref: refs/heads/start' >"$store/HEAD"
  printf '%s\n' '[core]' 'quotePath = false' 'looseCompression = 0' 'fsync = none' >"$store/config"
  # This outranks every .gitattributes: bytes are taken as they are.
  echo '* -text -filter -ident -working-tree-encoding !diff' >"$store/info/attributes"
  echo >"$store/repositories"
}

# Reads directories, each ending in a slash or empty for the top, and lists what the repositories there would keep.
list_tracked() {
  while IFS= read -r quoted; do
    directory=$quoted
    case $quoted in *\\*)
      # shellcheck disable=SC2059 # For its escapes, which are git's.
      directory=$(printf "./$(printf '%s\n' "$quoted" | sed 's/%/%%/g; s/\\"/\\042/g')") ;;
    esac
    if [ ! -d "./$directory" ] || [ -h "./${directory%/}" ]; then continue; fi
    printf 'in\t%s\n' "$quoted"
    [ ! -e "./$directory.git" ] ||
      git --git-dir="./$directory.git" -c core.quotePath=false -c core.fsmonitor=false ls-files --stage 2>&3 || :
    # The ignore rules of the repository around it do not reach inside.
    [ -z "$directory" ] ||
      GIT_INDEX_FILE=$store/no-index git -C "./$directory" ls-files --others --exclude-per-directory=.gitignore
  done
}

# Git passes over an ignored file unless the index has it, and over a repository unless the index has a file in it.
# Notes the repositories that it meets in $store/found.
name_tracked() {
  { git ls-files --stage && list_tracked; } | found=$store/found awk -F '\t' -v unread=$unread '
    function name(path) { if (!(path in known)) { known[path]; print "100644 " unread "\t\"" path "\"" } }
    NF == 1 { $2 = $1; $1 = "untracked" }
    $1 == "in" { theirs = 1; prefix = $2; if (prefix != "") name(prefix ".reins-absent"); next }
    { path = $2 ~ /^"/ ? substr($2, 2, length($2) - 2) : $2 }
    !theirs { known[path]; next }
    /^160000/ { path = path "/" }
    path ~ /\/$/ { print prefix path >ENVIRON["found"]; next }
    { name(prefix path) }' | git update-index --index-info
}

# Keeps `git add` from reading the artifacts, except those that the start has or, when marking, that are tracked.
pass_over_artifacts() {
  {
    if [ -n "$start" ]; then git ls-tree -rz --name-only "$start"; else git ls-files -z; fi
    # `export` would else take such a file for deleted.
    [ ! -e "$ever_changed" ] || cat "$ever_changed"
  } | sort -zu >"$store/counted"
  printf '%s\n' "$patterns" | while IFS= read -r pattern; do matching "$pattern" 5>/dev/null; done |
    sort -zu | comm -z23 - "$store/counted" >"$store/artifacts"
  sed -z "s/^/100644 $unread\t/" "$store/artifacts" | git update-index -z --index-info
  # Git takes not every name.
  git ls-files -z | sort -z | comm -z12 - "$store/artifacts" | git update-index -z --assume-unchanged --stdin
}

# What the earlier patches have left standing counts as tracked: a new ignore rule must not make `export` delete it.
name_standing() {
  awk -F '\t' -v unread=$unread '
    { last[$2] = $1 }
    END { for (path in last) if (last[path] != "D") print "100644 " unread "\t" path }' "$history" |
    git update-index --index-info
}

# Brings our index up to date with the workspace. Its arguments go to `git add`.
scan() {
  repositories=$store/repositories
  : >"$store/found"
  if [ -e .git ] || [ "$from" = mark ]; then name_tracked <"$repositories"; fi
  while :; do
    git ls-files --others --killed --exclude-standard >"$store/others"
    awk 'NR == FNR { seen[$0]; next }
      /^"/ { $0 = substr($0, 2, length($0) - 2) }
      /\/$/ && !($0 in seen) { seen[$0]; print }' "$repositories" "$store/found" "$store/others" >"$store/new"
    [ -s "$store/new" ] || break
    cat "$store/new" >>"$repositories"
    name_tracked <"$store/new"
  done
  # Only now, since git does not point out a repository in which the index has a file.
  if [ -z "$start" ] && [ -s "$history" ]; then name_standing; fi
  [ -z "$patterns" ] || pass_over_artifacts
  # Status 1 means that some files could not be read, and git has named them.
  git add --all --ignore-errors "$@" || [ $? -eq 1 ]
  git ls-files --stage | sed -n "s/^100644 $unread /0 $unread /p" >"$store/unread"
  [ ! -s "$store/unread" ] || git update-index --index-info <"$store/unread"
}

# Puts back the old entry of each changed file that holds a secret in its name, its old content or its new.
withhold_secrets() {
  git diff-index --cached "$start" >"$store/changed"
  # Two objects for each change, each under a heading with WORD: counting those tells which change a match is in.
  {
    awk '{ path = $0; sub(/^[^\t]*\t/, "", path); print ($3 ~ /^0+$/ ? $4 : $3), path; print ($4 ~ /^0+$/ ? $3 : $4) }' \
      "$store/changed" | git cat-file --buffer --batch="$word %(rest)" && echo "$word"
  } | {
    exec 4<&0
    printf '%s\n' "$word" "$spellings" | grep -aoF -f - /dev/fd/4
  } | changed=$store/changed awk -v word="$word" '
    $0 == word { if (headings++ % 2 == 0) more = (getline change <ENVIRON["changed"]); next }
    change != last {
      last = change
      split(change, field, " ")
      sub(/^[^\t]*\t/, "", change)
      print substr(field[1], 2), field[3] "\t" change
      if (++count <= 5) print "reins: " change " holds a secret, so it is left out of the patch." | "cat >&2"
      change = last
    }
    END {
      if (count > 5) print "reins: " count - 5 " more files hold a secret and are left out of the patch." | "cat >&2"
      exit headings % 2 == 0 || more
    }' >"$store/withheld" || fail "The changes could not be searched for secrets."
  [ ! -s "$store/withheld" ] || git update-index --index-info <"$store/withheld"
}

if [ "$1" = mark ]; then
  from=empty start='' fresh=$3
  shift 3
  patterns=$(printf '%s\n' "$@")
  # That of the turn before.
  [ ! -e "$store" ] || rm -rf "$store"
  create_store
  [ ! -f .git/info/exclude ] || cp .git/info/exclude "$store/info/exclude"
  # Copying a checkout's packs is far quicker than storing its files one by one. Only those of SHA-1 are of use.
  if [ -d .git/objects/pack ] && ! grep -qsi 'objectformat *= *sha256' .git/config; then
    cp -RL .git/objects/pack "$store/objects/"
  fi
  # All in a fresh checkout is tracked or asked for, though a copied submodule no longer has an index to say so.
  if "$fresh" && [ -e .git ]; then scan --force; else scan; fi 3>&2
  git write-tree >"$store/start"
  exit
fi

# The names, then the index entries of those that exist, each list ending in an empty record; then the contents.
if [ "$1" = export ]; then
  sort -zu "$ever_changed" >"$store/names"
  xargs -0r git --literal-pathspecs ls-files --stage -z -- <"$store/names" >"$store/entries"
  {
    cat "$store/names"
    printf '\0'
    cat "$store/entries"
    printf '\0'
    cut -zd ' ' -f 2 "$store/entries" | tr '\0' '\n' | git cat-file --buffer --batch='%(objectsize)'
    echo end
  } >"$store/export"
  exit
fi

from=$3 word=$4 spellings=''
shift 4
patterns=$(printf '%s\n' "$@")
take_spellings

case $from in
  mark)
    [ -s "$store/start" ] || fail "The record of the workspace's start, $store, has been removed."
    read -r start <"$store/start"
    ;;
  stdin)
    create_store
    start=refs/heads/start
    git fast-import --quiet
    git read-tree "$start"
    ;;
  empty)
    listing=$(ls -Aq)
    [ -n "$listing" ] || exit 0
    create_store
    start=$empty_tree
    ;;
esac
# By now a repository may be broken, which is no fault of the patch.
scan 3>/dev/null
[ -z "$spellings" ] || withhold_secrets
if [ "$from" = mark ]; then
  git diff-index --cached --name-only -z "$start" >>"$ever_changed"
  git diff-index --cached --name-status "$start" >>"$history"
fi
exec git diff-index --cached --patch --binary "$start"
