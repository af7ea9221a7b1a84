# shellcheck shell=sh disable=SC2154
# Prepares a box unless that has been done, gives it to a token, and tells what it is like.
# $1 is the uid that the box runs scripts as, and $2 their environment.

check_programs() {
  for needed in base64:coreutils sha256sum:coreutils timeout:coreutils flock:util-linux setsid:util-linux \
    setpriv:util-linux grep:grep find:findutils xargs:findutils tar:tar gzip:gzip getent:libc-bin; do
    command -v "${needed%:*}" >/dev/null || lacking="$lacking ${needed%:*} (package ${needed#*:}),"
  done
  env --default-signal true 2>/dev/null || lacking="$lacking env --default-signal (package coreutils, 8.31 or later),"
  [ -z "$lacking" ] || {
    echo "@unsupported The sandbox's image lacks${lacking%,}. Add that to the image, or use one based on Debian or Ubuntu."
    exit
  }
}

# add_user NAME UID: by hand, since not every image has useradd.
add_user() {
  getent group "$2" >/dev/null || echo "$1:x:$2:" >>/etc/group
  [ ! -f /etc/shadow ] || echo "$1:*:1::::::" >>/etc/shadow
  shell=/bin/bash
  [ -x "$shell" ] || shell=/bin/sh
  echo "$1:x:$2:$2::/home/$1:$shell" >>/etc/passwd
}

# The image gave its programs root, so the user who stands in for root may have it through sudo.
stand_in_for_root() {
  wanted=agent
  getent passwd agent >/dev/null && return
  free=1000
  while getent passwd "$free" >/dev/null || getent group "$free" >/dev/null; do free=$((free + 1)); done
  (umask 022 && mkdir -p /etc/sudoers.d)
  echo 'agent ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/reins-agent
  add_user agent "$free"
}

choose_user() {
  wanted=${image_user%%:*}
  case ${wanted:-0}:$(id -u -- "$wanted" 2>/dev/null) in 0:* | *:0) stand_in_for_root ;; esac
  if ! entry=$(getent passwd "$wanted"); then
    case $wanted in *[!0-9]*) fail "The image's USER, $wanted, is not in its /etc/passwd. Correct the image." ;; esac
    ! "$root" || add_user "user$wanted" "$wanted"
    entry=$(getent passwd "$wanted") || entry="user$wanted:x:$wanted:$(id -g):::"
  fi
  IFS=: read -r user _ uid gid _ home _ <<ENTRY
$entry
ENTRY
  case $image_user in
    0:* | root:*) ;;
    *:*[!0-9]*) gid=$(getent group "${image_user#*:}" | cut -d : -f 3) ;;
    *:?*) gid=${image_user#*:} ;;
  esac
}

# settle DIRECTORY: makes it, as the user's own, and prints its real path.
settle() {
  (umask 022 && mkdir -p "$1") && cd -P "$1" || return
  if "$root"; then [ "$(stat -c %u .)" = "$uid" ] || chown -hR "$uid:$gid" .; else [ -w . ]; fi && pwd
}

prepare() {
  # Whatever is here came with a snapshot of another sandbox.
  rm -rf "$base/jobs" "$base/name" "$base"/owner-* "$base/badge" "$base"/.draft-*
  choose_user
  if "$root"; then
    # A service account's home may be / or /nonexistent.
    case $home in /home/?*) ;; *) [ "$(stat -c %u "$home" 2>&1)" = "$uid" ] || home=/home/$user ;; esac
    home=$(settle "$home")
    workspace=$(settle /workspace)
    # A store on an object service refuses this, and is open to all.
    [ -z "$volume" ] || chown "$uid:$gid" "$volume" 2>/dev/null || true
  else
    gid=$(id -g)
    home=$(settle "${home:-/}" 2>/dev/null) || home=$(settle "$base/home")
    workspace=$(settle /workspace 2>/dev/null) || workspace=$(settle "$home/workspace")
  fi
  mkdir -m 711 "$base/jobs"
  printf '@%s %s\n' root "$root" base "$base" user "$user" uid "$uid" gid "$gid" home "$home" workspace "$workspace" \
    architecture "$(uname -m)" >"$base/facts"
  if [ "$user" = agent ] && [ -x /opt/reins/guard/launch ]; then
    echo @guarded >>"$base/facts"
    # That image lends its user this directory for where there is no root.
    ! "$root" || [ ! -d /etc/codex ] || chown 0:0 /etc/codex
  fi
  : >"$base/owner-$turn-$epoch"
  echo "$name" >"$base/name"
}

root=false base=/var/tmp/reins lacking=''
[ "$(id -u)" != 0 ] || root=true base=/var/lib/reins
[ "$1" = 0 ] || image_user=$1
if [ ! -e "$base/name" ]; then
  "$create" || exit 0
  check_programs
  (umask 022 && mkdir -p "$base")
fi

exec 9>>"$base/lock"
flock 9
held=''
[ ! -e "$base/name" ] || read -r held <"$base/name" || true
if [ "$held" != "$name" ]; then
  "$create" || exit 0
  prepare
fi
# The token is in the name of an empty file, so that a box with a full disk can be taken.
set -- "$1" "$2" "$base"/owner-*
token=${3##*/owner-}
if [ "${token%-*}" -gt "$turn" ] || { [ "${token%-*}" = "$turn" ] && [ "${token#*-}" -gt "$epoch" ]; }; then
  echo @fenced
  exit
fi
[ "$token" = "$turn-$epoch" ] || mv "$3" "$base/owner-$turn-$epoch"
cat "$base/facts"
for bundled in /opt/reins/harnesses/* /opt/reins/bin/*; do
  [ ! -x "$bundled" ] || echo "@bundled $bundled"
done
echo "@scripts_uid $1"
echo "@environment $2"
