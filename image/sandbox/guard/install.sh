#!/bin/sh
# Makes the second user and the one way to act as it. Run as root, with this folder at /opt/reins/guard. It can be repeated.
set -eu
cd /opt/reins/guard

getent group guard-keys >/dev/null || groupadd --system guard-keys
getent passwd guard >/dev/null || useradd --system --user-group --home-dir /home/guard --shell /usr/sbin/nologin guard
install -d -m 700 -o guard -g guard /home/guard
# The user is no member of this group. Only the key holder is given it, which shuts the browser out.
install -d -m 770 -o root -g guard-keys /var/lib/reins-guard
# A policy's hook for Codex goes here, and on Daytona there is no root to put it there.
install -d -m 755 -o agent -g agent /etc/codex

chown -R root:root .
chmod -R u=rwX,go=rX .
chmod 755 launch browser browser-service
ln -sf /opt/reins/guard/browser /usr/local/bin/browser

install -D -m 644 chromium-policy.json /etc/chromium/policies/managed/reins.json
install -m 440 sudoers /etc/sudoers.d/reins-guard
visudo --check --quiet
