# shellcheck shell=sh
# refs URL REF DEPTH, after git-token.sh: prints the refs that a clone would bring. REF and DEPTH may be empty.
set -eu
url=$1 ref=$2 depth=$3

listing=$(GIT_CONFIG_GLOBAL=/dev/null git -C / ls-remote --symref -- "$url" \
  HEAD 'refs/heads/*' 'refs/tags/*' ${ref:+"$ref"})
printf '%s\n' "$listing" | ref=$ref depth=$depth awk -F '\t' '
  BEGIN { ref = ENVIRON["ref"] }
  { line[NR] = $0 }
  ref == "" ? $2 == "HEAD" : substr("/" $2, length($2) - length(ref) + 1) == "/" ref { named = kept[NR] = 1 }
  $2 ~ /^refs\/tags\// { kept[NR] = 1 }
  END {
    if (!named && length(ref) >= 40 && ref !~ /[^0-9a-fA-F]/) exit
    for (i = 1; i <= NR; i++) if (i in kept || !named || ENVIRON["depth"] == "") print line[i]
  }'
