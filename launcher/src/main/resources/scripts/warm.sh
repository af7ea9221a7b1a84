# shellcheck shell=sh
# warm URL ACTION REF DEPTH, after git-token.sh: keeps the record by which a snapshot is known to be current. All but
# ACTION may be empty. Only the status tells how it went, since the run goes on either way.
#
#   survey  before the clone: records the source's refs
#   verify  after it: fails if they have changed
#   resume  in a sandbox made from the snapshot: fails unless that was sealed and a clone would bring the same now.
#           Then it becomes the command that follows DEPTH, without the token
#   unseal  puts back the temporary files, which saving may have removed, and removes the record
set -eu
url=$1 action=$2 ref=$3 depth=$4 record=$HOME/.reins/warm
exec >/dev/null 2>&1

# Prints the refs that a clone would bring. It has the token, so it reads no configuration that a setup may have written.
list_refs() {
  [ -n "$url" ] || return 0
  env GIT_CONFIG_GLOBAL=/dev/null git -C / ls-remote --symref -- "$url" \
    HEAD 'refs/heads/*' 'refs/tags/*' ${ref:+"$ref"} >"$record/listing"
  ref=$ref depth=$depth awk -F '\t' '
    BEGIN { ref = ENVIRON["ref"] }
    { line[NR] = $0 }
    ref == "" ? $2 == "HEAD" : substr("/" $2, length($2) - length(ref) + 1) == "/" ref { named = kept[NR] = 1 }
    $2 ~ /^refs\/tags\// { kept[NR] = 1 }
    END {
      if (!named && length(ref) >= 40 && ref !~ /[^0-9a-fA-F]/) exit
      for (i = 1; i <= NR; i++) if (i in kept || !named || ENVIRON["depth"] == "") print line[i]
    }' "$record/listing"
}

check_refs() {
  list_refs >"$record/now"
  cmp "$record/refs" "$record/now"
}

unseal() {
  [ ! -e "$record/sealed" ] || [ ! -e "$record/tmp.tar" ] || tar -xpf "$record/tmp.tar" --skip-old-files -C "$TMPDIR"
  rm -rf "$record"
}

case $action in
  survey)
    mkdir -p "$record"
    list_refs >"$record/refs"
    ;;
  verify) check_refs ;;
  resume)
    [ -e "$record/sealed" ]
    check_refs
    unseal
    shift 4
    exec env -u REINS_GIT_TOKEN "$@"
    ;;
  unseal) unseal ;;
esac
