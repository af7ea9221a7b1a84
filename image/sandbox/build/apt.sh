#!/bin/sh
# apt.sh use ARCHIVE SECURITY_ARCHIVE: makes these apt's only sources, and brings the base up to them.
# apt.sh install PACKAGE...
set -eu
export DEBIAN_FRONTEND=noninteractive

source_of() {
  case $1 in
    */archive/debian/ | */archive/debian-security/)
      echo "The build argument APT_DATE is empty. Run \`reins snapshot pin\`." >&2
      exit 1
      ;;
  esac
  # A dated archive's index has expired by design. Its signature is still checked.
  printf 'Types: deb\nURIs: %s\nSuites: %s\nComponents: main\nCheck-Valid-Until: no\nSigned-By: %s\n\n' \
    "$1" "$2" /usr/share/keyrings/debian-archive-keyring.gpg
}

get() { apt-get --quiet --yes --no-install-recommends --option Acquire::Retries=3 "$@"; }

if [ "$1" = use ]; then
  rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*
  { source_of "$2" 'bookworm bookworm-updates' && source_of "$3" bookworm-security; } >/etc/apt/sources.list.d/debian.sources
  set -- dist-upgrade
fi
get update --error-on=any
get "$@"
get clean
rm -rf /var/lib/apt/lists/*
