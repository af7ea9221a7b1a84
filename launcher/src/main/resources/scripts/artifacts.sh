# shellcheck shell=sh
# artifacts DIRECTORY MAX_FILES MAX_BYTES PATTERN...
# Writes DIRECTORY/manifest, which Manifest.java reads, and beside it a link to each file, named by the file's SHA-256.
set -eu
export LC_ALL=C
directory=$1 max_files=$2 max_bytes=$3
shift 3
rm -rf "$directory"
mkdir -p "$directory"
exec >"$directory/manifest"

for pattern; do
  matching "$pattern" >"$directory/matches" 5>>"$directory/outside"
  [ -s "$directory/matches" ] || printf 'unmatched 0 - %s\0' "$pattern"
  cat "$directory/matches" >>"$directory/all"
done
sort -zu "$directory/outside" | head -zn 5 | xargs -0r printf 'outside 0 - %s\0'

# What is left of the bound is in a file, since xargs may start several shells.
echo "$max_bytes" >"$directory/room"
# shellcheck disable=SC2016 # For the inner shell.
sort -zu "$directory/all" | head -zn $((max_files + 1)) | xargs -0r sh -euc '
  read -r room <"$0/room"
  for file; do
    if ! size=$(stat -L -c %s -- "./$file" 2>/dev/null) || [ ! -r "./$file" ]; then
      printf "unreadable 0 - %s\0" "$file"
    elif [ "$size" -gt "$room" ]; then
      printf "large %s - %s\0" "$size" "$file"
    else
      room=$((room - size))
      sum=$(sha256sum <"./$file")
      ln -sfT -- "$PWD/$file" "$0/${sum%% *}"
      printf "file %s %s %s\0" "$size" "${sum%% *}" "$file"
    fi
  done
  echo "$room" >"$0/room"' "$directory"
