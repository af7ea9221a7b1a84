# shellcheck shell=sh
# Comes before each script whose first argument is a repository's URL. A token, if any, is in REINS_GIT_TOKEN.
set -eu
url=$1
export GIT_TERMINAL_PROMPT=0

# Set in the environment, so that nothing of it reaches .git/config, and for this host alone, whatever redirects.
if [ -n "${REINS_GIT_TOKEN:-}" ]; then
  host=${url#*://}
  export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="credential.${url%%://*}://${host%%/*}.helper"
  # shellcheck disable=SC2016
  export GIT_CONFIG_VALUE_0='!f() { printf "username=x-access-token\npassword=%s\n" "$REINS_GIT_TOKEN"; }; f'
fi
