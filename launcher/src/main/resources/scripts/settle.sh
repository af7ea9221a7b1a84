# shellcheck shell=sh
# Makes a checkout that came out of a snapshot behave as a fresh one does. Git may start what the setup configured, so
# this has no token. Its status is 10 if the start of the patch has not been recorded.
set -eu
export LC_ALL=C

in_checkout() {
  git -c core.quotePath=false -c core.fsmonitor=false -c core.hooksPath=/dev/null "$@"
}

# A copy would change or lose another user's files, a mount, or what we cannot read or remove.
is_wholly_ours() {
  [ -z "$(find "$1" \( ! -user "$user" -o ! -type l ! -readable -o -type d ! -writable \) -print -quit 2>&1)" ]
}

# A directory of an overlay's lower layer cannot be renamed, as `git mv` would. There `mv` makes a copy, which can.
lift_source() {
  user=$(id -u)
  names=$(in_checkout ls-files | cut -d / -f 1 | uniq)
  while IFS= read -r name; do
    if [ -n "$name" ] && [ -d "./$name" ] && is_wholly_ours "./$name"; then set -- "$@" "./$name"; fi
  done <<END
$names
END
  [ $# -gt 0 ] || return 0
  aside=$(mktemp -d ./.reins-aside.XXXXXX)
  mv "$@" "$aside"
  (cd "$aside" && exec mv "$@" ..)
  rmdir "$aside"
}

if [ -e .git ]; then
  case $(stat -f -c %T .) in overlay* | fuse*) lift_source ;; esac
  # The index has the old inodes, so `git apply --index` and `git diff-index` would take each file for changed.
  in_checkout update-index -q --refresh || :
fi
[ -s "$HOME/.reins/start/start" ] || exit 10
