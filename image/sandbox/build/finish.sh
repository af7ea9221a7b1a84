#!/bin/sh
# The last step of each target.
set -eu
cd /opt/reins
sh guard/install.sh
# A checkout's modes depend on its owner's umask.
chmod 755 . bin bin/*
find . -maxdepth 1 \( -name skills -o -name share \) -exec chmod -R a+rX,go-w {} +
rm -r build
