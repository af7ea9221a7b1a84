# shellcheck shell=sh
# clone URL DIRECTORY REF DEPTH. REF and DEPTH may be empty. A token, if any, is in REINS_GIT_TOKEN.
set -eu
url=$1 directory=$2 ref=$3 depth=${4:+--depth=$4}
export GIT_TERMINAL_PROMPT=0
command -v git >/dev/null || { echo "git is not installed in the sandbox." >&2; exit 127; }

# Set in the environment, so that nothing of it reaches .git/config, and for this host alone, whatever redirects.
if [ -n "${REINS_GIT_TOKEN:-}" ]; then
  host=${url#*://}
  export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="credential.${url%%://*}://${host%%/*}.helper"
  # shellcheck disable=SC2016
  export GIT_CONFIG_VALUE_0='!f() { printf "username=x-access-token\npassword=%s\n" "$REINS_GIT_TOKEN"; }; f'
fi

mkdir -p "$directory"
cd "$directory"
if [ -z "$ref" ]; then
  exec git clone --quiet ${depth:+"$depth"} -- "$url" .
fi
names=$(git ls-remote -- "$url" "refs/heads/$ref" "refs/tags/$ref")
if [ -n "$names" ]; then
  exec git -c advice.detachedHead=false clone --quiet ${depth:+"$depth"} --branch="$ref" -- "$url" .
fi

# A commit or another ref. An abbreviated commit can only be found in the whole history.
git -c init.defaultBranch=main init --quiet
git remote add -- origin "$url"
if git fetch --quiet ${depth:+"$depth"} -- origin "$ref" 2>/dev/null; then
  commit=FETCH_HEAD
else
  git fetch --quiet origin
  commit=$(git rev-parse --quiet --verify --end-of-options "$ref^{commit}") ||
    { echo "The repository has no branch, tag or commit named $ref." >&2; exit 1; }
fi
exec git checkout --quiet --detach "$commit"
