# shellcheck shell=sh disable=SC2154
# Tells whether a tool is installed. If its archive came along, installs it first.
(umask 022 && mkdir -p "$directory")
if [ -n "$upload$inline" ] && [ ! -d "$directory/$tool" ]; then
  unpack "$directory"
  chmod 755 "$work/files"
  # Of two that race, the first stands.
  mv -T "$work/files" "$directory/$tool" 2>/dev/null || [ -d "$directory/$tool" ]
fi
[ ! -d "$directory/$tool" ] || echo @installed
