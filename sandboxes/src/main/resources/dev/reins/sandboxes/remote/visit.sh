# shellcheck shell=sh disable=SC2154
# Tells what take.sh does, but changes nothing and waits for no lock. Its arguments are the same.
base=/var/tmp/reins held=''
[ "$(id -u)" != 0 ] || base=/var/lib/reins
[ ! -e "$base/name" ] || read -r held <"$base/name" || true
[ "$held" = "$name" ] || exit 0
! grep -qs '^thaw_workspace ' "$base"/jobs/*/undo || echo @frozen
cat "$base/facts"
echo "@scripts_uid $1"
echo "@environment $2"
