# shellcheck shell=sh
# tidy PACKS TARGET DIRECTORIES FILE...: readies a thread's HOME, in which all these lie, for its next agent. Removes each
# FILE, and moves the skills installed from PACKS out of the DIRECTORIES (one word each) into TARGET, unless that is empty.
set -eu
packs=$1 target=$2 directories=$3
shift 3
cd "$HOME"
rm -rf -- "$@"

[ -n "$target" ] || exit 0
for record in "$packs"/*/names/*; do
  name=${record##*/}
  for directory in $directories; do
    if [ "$directory" != "$target" ] && [ -d "$directory/$name" ]; then
      mkdir -p "$target"
      rm -rf "${target:?}/$name"
      mv "$directory/$name" "$target/$name"
    fi
  done
done
