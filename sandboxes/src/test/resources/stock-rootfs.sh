#!/bin/sh
# stock-rootfs.sh TARBALL: a root file system like Daytona's stock image, made without a registry.
# Its only apt source is inside it, and has the package `greeter`, so that installing needs no network.
set -eu
if [ "$1" != --customize ]; then
  exec mmdebstrap --quiet --variant=apt --include=git,sudo,ca-certificates,procps,socat,curl,zsh \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=/usr/share/zsh/*' \
    --customize-hook="sh '$0' --customize \"\$1\"" --format=tar bookworm "$1"
fi

root=$2
chroot "$root" useradd --uid 1001 --create-home --shell /bin/bash daytona
echo 'daytona ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/daytona"
echo 'Defaults !fqdn' >"$root/etc/sudoers.d/hostname"

package=$root/srv/greeter
mkdir -p "$package/DEBIAN" "$package/usr/bin" "$root/srv/apt"
printf 'Package: greeter\nVersion: 1\nArchitecture: all\nMaintainer: Reins\nDescription: Greets\n' >"$package/DEBIAN/control"
printf '#!/bin/sh\necho greetings\n' >"$package/usr/bin/greet"
chmod 755 "$package/usr/bin/greet"
deb=$root/srv/apt/greeter.deb
dpkg-deb --root-owner-group --build "$package" "$deb" >/dev/null
{
  cat "$package/DEBIAN/control"
  printf 'Filename: ./greeter.deb\nSize: %s\nSHA256: %s\n' "$(stat -c %s "$deb")" "$(sha256sum <"$deb" | cut -c 1-64)"
} >"$root/srv/apt/Packages"
rm -r "$package"
echo 'deb [trusted=yes] file:/srv/apt ./' >"$root/etc/apt/sources.list"
