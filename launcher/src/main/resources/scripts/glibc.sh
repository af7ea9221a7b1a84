# shellcheck shell=sh
# glibc LOADER HARNESS PROGRAM...: runs a program that needs glibc. Without that, a shell would only say "not found".
if [ ! -e "$1" ]; then
  echo "$2 needs glibc, and this sandbox has no $1. Use an image based on Debian, Ubuntu or Fedora rather than Alpine, or the codex or grok harness." >&2
  exit 127
fi
shift 2
exec "$@"
