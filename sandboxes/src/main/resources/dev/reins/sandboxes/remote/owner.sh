# shellcheck shell=sh disable=SC2154
# What an owner does to its sandbox. The first argument names the function.
# Each holds the lock that a takeover needs. That is safe here, unlike on the launcher's host: no script pauses with it.

hold() {
  exec 9>>"$base/lock"
  flock 9
  [ -e "$base/owner-$token" ] || { echo @fenced && exit; }
}

# Lifts the restraints of the jobs that are over.
lift_restraints() {
  for undo in "$base"/jobs/*/undo; do
    [ -e "$undo" ] || continue
    [ -e "${undo%/undo}/exit" ] || flock -n "${undo%/undo}/alive" true || continue
    # shellcheck disable=SC1090 # Written by the functions below.
    . "$undo"
    rm "$undo"
  done
}

ring() { [ ! -p "$1" ] || echo 1<>"$1"; }

# publish FILE PATH: the first writer wins.
publish() { [ -e "$2" ] || ln -T "$1" "$2"; }

# lend_etc FILE PATH, which is of plain names.
lend_etc() {
  top=/etc/$2
  if [ -e "$top" ] || [ -h "$top" ]; then
    cp -PpT "$top" "$spool/kept-$1"
    echo "[ ! -e $spool/kept-$1 ] && [ ! -h $spool/kept-$1 ] || mv -fT $spool/kept-$1 $top" >>undo
  else
    until [ -e "${top%/*}" ]; do top=${top%/*}; done
    echo "rm -rf $top" >>undo
  fi
  install -DT -m 644 "$work/files/$1" "/etc/$2"
}

# A container cannot mount, so root takes the workspace for the while, and the job runs with no way to become root.
# Only the few modes that would let the job write, or keep it from reading, are changed.
freeze_workspace() {
  find "$workspace" -xdev ! -type l \( -perm /022 -o ! -perm -044 -o -perm /111 ! -perm -011 \) -printf '%m %p\0' >modes
  echo "thaw_workspace $spool/modes" >>undo
  chown -hR 0 "$workspace"
  chmod -R go-w,go+rX "$workspace"
  # Git refuses another user's repository.
  grep -qs '^# reins' /etc/gitconfig || (umask 022 && printf '\n# reins\n[safe]\n\tdirectory = *\n' >>/etc/gitconfig)
}

thaw_workspace() {
  chown -hR "$uid" "$workspace"
  for mode in $(cut -z -d ' ' -f 1 "$1" | sort -zu | tr '\0' ' '); do
    # A job that ran beside the restrained one may have removed a file.
    grep -az "^$mode " "$1" | cut -z -d ' ' -f 2- | xargs -0r chmod "$mode" || true
  done
}

# Each job gets the next badge, which no process of the box's own has. supervisor.sh says what it is for.
issue_badge() {
  badge=500
  [ ! -s "$base/badge" ] || read -r badge <"$base/badge"
  while badge=$((500 + (badge + 1) % 500)) && grep -qsx "$badge" /proc/[0-9]*/oom_score_adj; do :; done
  echo "$badge" >"$base/badge"
  echo "$badge" >badge
}

need_tool() { [ -d "$2" ] || { echo "@missing $1" && missing=true; }; }

# start SUPERVISOR_COMMAND...: stdin has a line, which is the supervisor's stdin in base64.
start() {
  launch=$(head -n 1)
  hold
  open_spool
  [ ! -d started ] && [ ! -e cancel ] || return 0
  lift_restraints
  unpack "$base"
  missing=false
  # shellcheck disable=SC1091 # Written by RemoteJob.java.
  . "$work/files/needs"
  ! "$missing" || return 0
  mv -f "$work/files/supervisor.sh" "$work/files/stdin" .
  if [ -d "$work/files/desk" ] && [ ! -d desk ]; then
    : >>questions
    mv "$work/files/desk" .
  fi
  # shellcheck disable=SC1091 # Written by RemoteJob.java.
  . "$work/files/restraints"
  issue_badge
  count_memory_kills
  echo "$memory_kills" >memory-kills
  said=$(
    exec 9>&- 2>&1
    printf %s "$launch" | base64 -d | env -i PATH="$PATH" "$@" &
  )
  [ -d started ] || fail "${said:-its supervisor was killed}"
}

send() {
  unpack "$base"
  hold
  open_spool
  [ -d inbox ] || mkdir inbox
  publish "$work/files/message" "inbox/$1"
  # Also for a repeat: the first sender may have died before ringing.
  ring started/mail
}

answer() {
  unpack "$base"
  hold
  publish "$work/files/message" "$base/jobs/$job/desk/answers/$1"
}

stop() {
  hold
  # The bell works on a full disk too.
  (open_spool && : >>cancel) || [ -d "$base/jobs/$job/started" ]
  ring "$base/jobs/$job/started/stop"
}

has_exited() { [ ! -e "$base/jobs/$job/exit" ] || echo @exited; }

# put FILE MODE ROOT NAME...: the names lead from the root to the file.
put() {
  source=$work/files/$1 mode=$2 target=$3
  shift 3
  for step; do
    if [ -h "$target" ] || { [ -e "$target" ] && [ ! -d "$target" ]; }; then
      fail "$target is a symbolic link or a file, where a directory is needed. Use another path."
    fi
    [ -d "$target" ] || install -d -m 755 -o "$uid" -g "$gid" "$target"
    target=$target/$step
  done
  [ ! -h "$target" ] || fail "$target is a symbolic link, which is never written through. Use another path."
  install -T -m "$mode" -o "$uid" -g "$gid" "$source" "$target"
}

write_files() {
  unpack "$base"
  hold
  lift_restraints
  # shellcheck disable=SC1091 # Written by RemoteSandbox.java.
  . "$work/files/plan"
}

# remove FIND_ARGUMENT...: also what its owner has made read-only.
remove() {
  find "$@" -exec rm -rf --one-file-system -- {} + 2>/dev/null && return
  find "$@" ! -type l -exec chmod -R u+rwx -- {} + 2>/dev/null || true
  find "$@" -exec rm -rf --one-file-system -- {} +
}

# fill_workspace AS_USER...: the directory itself stays, since it may be a mount.
fill_workspace() {
  receive "$base"
  hold
  lift_restraints
  [ ! -h "$workspace" ] || rm "$workspace"
  [ -d "$workspace" ] || install -d -m 755 -o "$uid" -g "$gid" "$workspace"
  remove "$workspace" -mindepth 1 -maxdepth 1
  "$@" tar -xzpf - --warning=no-timestamp -C "$workspace" <"$work/archive"
}

# as_owner COMMAND...: for one that only reads, and may take long, so it does not keep the lock.
as_owner() {
  hold
  lift_restraints
  exec 9>&-
  "$@"
}

# ask_guard WORD AS_USER...: what it starts must not keep the lock.
ask_guard() {
  word=$1
  shift
  hold
  "$@" sudo -n -u guard -g guard-keys /opt/reins/guard/launch "$word" 9>&-
}

# The guard keeps nothing from a user who may use sudo for anything.
guard_identity() { "$@" sudo -n true >/dev/null 2>&1 || ask_guard identity "$@"; }

guard_hold() {
  order=$(head -n 1)
  printf '%s\n' "$order" | ask_guard hold "$@"
}

guard_release() { ask_guard release "$@"; }

list_jobs() {
  for spool in "$base"/jobs/*/stdout "$base"/jobs/.*/stdout; do
    [ ! -e "$spool" ] || { spool=${spool%/stdout} && echo "@job ${spool##*/}"; }
  done
}

# discard_spools JOB...: leaves what tells that each has had its one start, and how it ended.
discard_spools() {
  hold
  lift_restraints
  cd "$base/jobs" || exit
  for job; do set -- "$@" "./$job" && shift; done
  remove "$@" -mindepth 1 -maxdepth 1 ! -name started ! -name cancel ! -name exit
}

ready_for_snapshot() {
  hold
  lift_restraints
  remove "$base/jobs" -mindepth 2 -maxdepth 2 ! -name started ! -name cancel ! -name exit
  remove "$base/jobs" -mindepth 3 -maxdepth 3
  remove "$base" -mindepth 1 -maxdepth 1 -name '.draft-*'
  # What the provider keeps there is older than the sandbox or not a file, and without root, not all can be removed.
  if [ "$(id -u)" = 0 ]; then set --; else set -- -user "$uid"; fi
  remove /tmp -mindepth 1 -maxdepth 1 ! -type s ! -type p ! \( ! -cnewer "$base/name" ! -user "$uid" \) "$@"
}

"$@"
