# shellcheck shell=sh
# packages NAME...: installs system packages with the image's own manager.
set -eu
export PATH="$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" HOME=/root
# Away from the workspace, where a name could be taken for a file.
cd /
umask 022

has() {
  command -v "$1" >/dev/null
}

if [ "$(id -u)" != 0 ]; then
  echo "The image gives no root: its user has no passwordless sudo." >&2
  exit 1
elif has apt-get; then
  export DEBIAN_FRONTEND=noninteractive
  # One broken source fails the update, though the others may have every package.
  apt-get update -q || :
  # Without Pattern-Only, a misspelt name that has a dot or a plus is a regular expression.
  exec apt-get install -qy --no-install-recommends -o APT::Cmd::Pattern-Only=true -o DPkg::Lock::Timeout=120 \
    -o Dpkg::Use-Pty=0 "$@"
elif has apk; then
  exec apk add --no-cache --no-progress "$@"
fi
for manager in dnf microdnf; do
  if has $manager; then exec $manager install -y "$@"; fi
done
echo "The image has no apt-get, apk or dnf." >&2
exit 1
