# shellcheck shell=sh
# Keeps a thread's workspace and HOME on its VOLUME, where a file can only be written whole, read and removed.
#
#   archive save VOLUME TURN KEEP FILE...  stores TURN's archive, without these files of HOME, and prints its SUM.
#                                          Of the earlier turns' archives it leaves only KEEP's
#   archive restore VOLUME TURN SUM        unpacks that archive, and prints what it lacks. Status 3: it is damaged
#   archive revert VOLUME TURN SUM         unpacks it again, which undoes what a setup did to all but dependencies.
#                                          Status 4: some of the setup's files could not be removed
#
# A TURN with a minus sign names the archive from that turn's start.
# Lines that start with "reins: " are whole warnings.
set -eu
export LC_ALL=C
action=$1 volume=$2 turn=$3
workspace=$PWD left_out=$HOME/.reins/left-out
scratch=$(mktemp -d)
newline='
'

caches='.cache .npm .nvm .bun .deno .yarn .pnpm-store .cargo/registry .cargo/git .rustup .m2/repository .gradle go/pkg
  .pyenv .sdkman .local/lib .local/share/pnpm .local/share/uv'
# The agents copy their key or their environment into most of these.
private='.reins/start .codex/auth.json .codex/shell_snapshots .codex/tmp .codex/.tmp .grok/auth.json
  .claude/.credentials.json .claude/shell-snapshots .claude/session-env'

# Only what is known to be rebuilt counts: being ignored by git does not, and a directory with a tracked file is work.
list_dependencies() {
  find . \( -name .git -o -name "*$newline*" \) -prune -o -type d ! -name . \( \
    -name node_modules -o -name .pnpm-store -o -name __pycache__ -o -name .gradle -o -name .tox \
    \) -prune -print -o -type f \( -name pyvenv.cfg -o -name CACHEDIR.TAG \) -print 2>/dev/null |
    sed 's,/pyvenv\.cfg$,,; s,/CACHEDIR\.TAG$,,; s,$,/,' | sort -u |
    awk '$0 != "./" && (outer == "" || index($0, outer) != 1) { outer = $0; sub(/\/$/, ""); print }' |
    while IFS= read -r directory; do
      [ -n "$(git -c core.fsmonitor=false -C "$directory" ls-files 2>/dev/null | head -n 1)" ] ||
        printf '%s\n' "$directory"
    done
}

list_unreadable() {
  find . -name "*$newline*" -prune -o \( -type f -o -type d \) \( ! -user "$(id -u)" -o ! -perm -400 \) \
    -exec sh -c 'for path; do [ -r "$path" ] || printf "%s\n" "$path"; done' sh {} + 2>/dev/null || :
}

# The first few of the lines on stdin, on one line.
summarise() {
  awk 'NR <= 5 { sub(/^\.\//, ""); printf "%s%s", (NR > 1 ? ", " : ""), substr($0, 1, 50) }
    END { if (NR > 5) printf " and %d more", NR - 5 }'
}

# pack PART: stores the working directory but for the paths on stdin, and prints the checksum of what it sent.
pack() {
  sed 's/[][*?\\]/\\&/g' >"$scratch/excluded"
  { tar -c -f - -X "$scratch/excluded" . || : >"$scratch/failed"; } | { gzip -1 || : >"$scratch/failed"; } |
    { tee "$volume/$turn.$1.tar.gz" || : >"$scratch/failed"; } | sha256sum
}

stored_sum() {
  for part in workspace home; do sha256sum <"$volume/$turn.$part.tar.gz"; done | sha256sum | cut -c 1-64
}

save() {
  keep=$1
  shift
  for file in "$volume"/[0-9]*.tar.gz "$volume"/-[0-9]*.tar.gz; do
    of=${file##*/}
    of=${of%%.*}
    # Never a later turn's: this sandbox may have been given up for lost.
    if [ -e "$file" ] && [ "${of#-}" -lt "${turn#-}" ] && [ "$of" -ne "$keep" ]; then rm -f "$file"; fi
  done

  list_dependencies >"$scratch/dependencies"
  list_unreadable >"$scratch/unreadable"
  cat "$scratch/dependencies" "$scratch/unreadable" | pack workspace >"$scratch/sums"

  cd "$HOME"
  {
    for path in $caches; do [ ! -e "$path" ] || echo "./$path"; done
    # The image's, or made with sudo. They could not be put back.
    find . -name "*$newline*" -prune -o ! -name . ! -user "$(id -u)" -prune -print 2>/dev/null || :
  } >"$scratch/rebuilt"
  list_unreadable | grep -vxFf "$scratch/rebuilt" | sed 's,^\.,~,' >>"$scratch/unreadable" || :
  mkdir -p .reins
  { grep -v '/__pycache__$' "$scratch/dependencies" || :; sed 's,^\.,~,' "$scratch/rebuilt"; } >"$left_out"
  {
    cat "$scratch/rebuilt"
    sed -n 's,^~,.,p' "$scratch/unreadable"
    # shellcheck disable=SC2086 # A list of words.
    printf './%s\n' $private "$@" "${workspace#"$HOME"/}" "${volume#"$HOME"/}"
  } | pack home >>"$scratch/sums"

  sum=$(sha256sum <"$scratch/sums" | cut -c 1-64)
  if [ -e "$scratch/failed" ] || [ "$sum" != "$(stored_sum)" ]; then
    rm -f "$volume/$turn".*.tar.gz
    echo "The archive could not be written whole." >&2
    exit 1
  fi
  [ ! -s "$scratch/unreadable" ] ||
    echo "reins: These cannot be read, so they will not outlive the thread's sandbox: $(summarise <"$scratch/unreadable")." >&2
  echo "Saved the thread's files with checksum $sum" >&2
}

# Makes the workspace equal to the archive's, but for the dependencies that are there. HOME is only written over.
unpack() {
  if [ "$(stored_sum)" != "$1" ]; then exit 3; fi
  list_dependencies >"$scratch/dependencies"
  aside=$(mktemp -d ./.reins-aside.XXXXXX)
  number=0
  while IFS= read -r directory; do
    number=$((number + 1))
    mv "$directory" "$aside/$number" || :
  done <"$scratch/dependencies"
  find . -path "$aside" -prune -o -type d ! -perm -700 -exec chmod u+rwx {} \; 2>/dev/null || :
  status=0
  find . ! -name . -prune ! -path "$aside" -exec rm -rf {} + || status=4
  # Only what could not be removed excuses a failure.
  tar -x -z -p -o -f "$volume/$turn.workspace.tar.gz" || [ "$status" -eq 4 ]
  number=0
  while IFS= read -r directory; do
    number=$((number + 1))
    if [ -d "${directory%/*}" ] && [ ! -e "$directory" ] && [ ! -h "$directory" ]; then
      mv "$aside/$number" "$directory" || :
    fi
  done <"$scratch/dependencies"
  rm -rf "$aside" || status=4
  find "$HOME" -type d -user "$(id -u)" ! -perm -700 -exec chmod u+rwx {} \; 2>/dev/null || :
  tar -x -z -p -o -f "$volume/$turn.home.tar.gz" -C "$HOME"
  # Another image may have HOME elsewhere. Codex's index has absolute paths, and is built again from its transcripts.
  grep -qsF "$HOME/.codex/sessions/" "$HOME"/.codex/state_*.sqlite* || rm -f "$HOME"/.codex/state_*.sqlite*
  [ "$status" -eq 0 ] || exit "$status"
}

trap 'rm -rf "$scratch"' EXIT
shift 3
case $action in
  save) save "$@" ;;
  restore)
    unpack "$1"
    [ ! -s "$left_out" ] ||
      echo "reins: These dependencies and caches were not kept, and are back only if the setup makes them: $(summarise <"$left_out")." >&2
    ;;
  revert) unpack "$1" ;;
esac
