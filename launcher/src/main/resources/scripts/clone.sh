# shellcheck shell=sh
# clone URL DIRECTORY REF DEPTH, after git-token.sh. REF and DEPTH may be empty.
set -eu
url=$1 directory=$2 ref=$3 depth=${4:+--depth=$4}
command -v git >/dev/null || { echo "git is not installed in the sandbox." >&2; exit 127; }

mkdir -p "$directory"
cd "$directory"

# The workspace's commit is noted for base.sh, before a setup or an agent can move HEAD.
finish() {
  if [ "$directory" = . ]; then
    mkdir -p "$HOME/.reins"
    { git rev-parse --quiet --verify HEAD || echo empty; } >"$HOME/.reins/source"
  fi
  exit 0
}

if [ -z "$ref" ]; then
  git clone --quiet ${depth:+"$depth"} -- "$url" .
  finish
fi
names=$(git ls-remote -- "$url" "refs/heads/$ref" "refs/tags/$ref")
if [ -n "$names" ]; then
  git -c advice.detachedHead=false clone --quiet ${depth:+"$depth"} --branch="$ref" -- "$url" .
  finish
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
git checkout --quiet --detach "$commit"
finish
