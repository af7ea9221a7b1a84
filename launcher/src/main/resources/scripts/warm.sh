# shellcheck shell=sh
# warm ACTION THEN [LISTER...]: keeps the record by which a snapshot is known to be current. LISTER prints the source's
# refs, unless the launcher looks at the source itself. If it fails, the run goes on without a snapshot.
#
#   survey  before the clone: records the refs
#   verify  after it: fails if they have changed
#   resume  in a sandbox made from the snapshot: fails unless that was sealed and a clone would bring the same now.
#           Then it becomes the script THEN
#   unseal  puts back the temporary files, which saving may have removed, and removes the record
set -eu
action=$1 next=$2 record=$HOME/.reins/warm
shift 2
exec >/dev/null
# Before the setup, the clone will say what is wrong with the source.
[ "$action" = resume ] || exec 2>/dev/null

check_refs() {
  "$@" >"$record/now"
  cmp -s "$record/refs" "$record/now"
}

unseal() {
  [ ! -e "$record/sealed" ] || [ ! -e "$record/tmp.tar" ] || tar -xpf "$record/tmp.tar" --skip-old-files -C "$TMPDIR"
  rm -rf "$record"
}

[ $# -gt 0 ] || set -- true
case $action in
  survey)
    mkdir -p "$record"
    "$@" >"$record/refs"
    ;;
  verify) check_refs "$@" ;;
  resume)
    [ -e "$record/sealed" ] || { echo "The snapshot was not sealed." >&2; exit 1; }
    check_refs "$@"
    unseal
    exec sh -c "$next"
    ;;
  unseal) unseal ;;
esac
