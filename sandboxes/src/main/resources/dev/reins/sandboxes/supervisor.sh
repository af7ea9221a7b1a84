#!/bin/sh
# Runs one job and keeps its spool. docs/sandboxes.md describes the files.
#
#   supervisor.sh run SPOOL MARK MAX_BYTES GRACE_SECONDS INTERACTIVE CONTAINED [WRAPPER...]
#   supervisor.sh sweep MARK_PREFIX
#
# `run` must lead a session of its own. Its stdin is shell text that exports the job's environment and sets its
# arguments, and ends in "# end MARK". WRAPPER must put the job in another session. CONTAINED is true if no process
# outlives WRAPPER's normal exit. MAX_BYTES is a multiple of 512. Stdout closes once the job counts as started.
#
# Processes are recognised by their soft limit on file locks, which Linux does not enforce, shows in /proc, and passes
# on through setsid, exec and an emptied environment. It is MARK and one more digit: 0 for the supervisor, 1 for the
# wrapper, 2 for the command and its descendants.
#
# Sudo resets that limit. So if the spool has a file `badge`, the command also gets that number as its oom_score_adj,
# which sudo passes on, and which makes the kernel choose the job before the supervisor when memory runs out.
#
# Descriptors: 6 holds the desk's FIFO open between questions, 7 and 8 are the two ends of the stop bell, 9 is the
# lock that says "alive".

# signal NAME PATTERN: signals the processes whose mark matches. Fails if it reached no live one.
signal() {
  missed=1 seen=' '
  # shellcheck disable=SC2013 # These paths hold no spaces.
  for sign in $(grep -ls -e "^Max file locks  *$2 " -e "^${badge:-none}$" /proc/[0-9]*/limits ${badge:+/proc/[0-9]*/oom_score_adj}); do
    process=${sign%/*}
    case $seen in *" $process "*) continue ;; *) seen="$seen$process " ;; esac
    read -r stat <"$process/stat" || continue
    kill -s "$1" "${process#/proc/}" || continue
    case ${stat##*) } in Z*) ;; *) missed=0 ;; esac
  done 2>/dev/null
  return "$missed"
}

# sweep PATTERN: kills until none is left, since a process may fork before its turn.
sweep() {
  round=0
  while signal KILL "$1"; do
    round=$((round + 1))
    [ "$round" -lt 1000 ] || return 1
    [ "$round" -lt 3 ] || sleep 0.01
  done
}

# shellcheck disable=SC3045 # Every sh on Linux has this limit, under one of two letters.
set_mark() { ulimit -S "$locks" "$mark$1"; }

# drain DIRECTORY NAME: copies the FIFO of that name into the spool.
# A file size limit, unlike head -c, holds nothing back. A copy that fails short of it has met a full disk: status 2.
drain() {
  trap '' XFSZ
  # shellcheck disable=SC3045 # Every sh on Linux has -S.
  { ulimit -S -f $((max_bytes / 512)); cat; } <"$1/$2" >>"$2" && return
  echo 1<>started/stop
  [ "$(stat -Lc %s "$2")" -ge "$max_bytes" ] || return 2
  return 1
}

feed() {
  [ ! -s stdin ] || cat stdin || return
  "$interactive" || return
  exec 4<>started/mail
  number=1
  while :; do
    until [ -e "inbox/$number" ]; do read -r _ <&4 || return; done
    [ -s "inbox/$number" ] && cat "inbox/$number" || return
    number=$((number + 1))
  done
}

# The loops only matter when the stop comes before the command has been spawned.
halt() {
  until signal TERM "${mark}2"; do sleep 0.05; done &
  sleep "$grace"
  until signal KILL "${mark}[12]"; do sleep 0.05; done
}

# Only the main process holds the bell open for writing, so the end of the bell is its death.
watch() {
  if read -r _ <&7; then
    halt &
    while read -r _ <&7; do :; done
  fi
  sweep "${mark}[12]"
  kill -s KILL 0
}

# The program of the shell inside the wrapper. The braces keep a part of it from running without the rest.
# shellcheck disable=SC2016 # That shell expands these.
program() {
  printf '%s\n' '{' "ulimit -S $locks ${mark}2 || exit 126" "$launch" \
    'command -v -- "$1" >/dev/null || {' \
    '  printf "reins: cannot run %s: no such program. Install it, or correct the command or PATH.\n" "$1" >&2' \
    '  exit 127' \
    '}' \
    'exec "$@" <&3 3<&-' '}'
}

# The command is never put in the background, which would make it ignore INT and QUIT. Its stdin is descriptor 3.
start_command() {
  program | {
    exec >started/stdout 2>started/stderr 6>&-
    [ -z "$badge" ] || echo "$badge" 2>/dev/null >/proc/self/oom_score_adj
    set_mark 1 && exec "$@" /bin/sh -s
  }
}

# Input comes through an unnamed pipe, because reopening a FIFO as /dev/stdin would block once the feeder has left.
run_command() {
  if "$interactive" || [ -s stdin ]; then
    { exec 6>&-; feed & } | { exec 3<&0; chmod a+r /proc/self/fd/3; start_command "$@"; }
  else
    exec 3</dev/null
    start_command "$@"
  fi
}

finish() {
  echo "$1 $2" 1<>started/exit && exec mv started/exit exit
  exit 1
}

badge=
if [ "$1" = sweep ]; then
  sweep "$2[0-9]*" && exit
  echo "some processes outlast KILL, as when a disk or a network mount hangs" >&2
  exit 1
fi

spool=$2 mark=$3 max_bytes=$4 grace=$5 interactive=$6 contained=$7
shift 7

# Marked before entering the spool: whoever moves the spool away and then sweeps cannot miss us.
locks=-w
set_mark 0 2>/dev/null || { locks=-x && set_mark 0; } || exit
cd "$spool" || exit
if [ -f badge ]; then badge=$(cat badge); fi

launch=$(cat)
case $launch in *"# end $mark") ;; *) exit 1 ;; esac

# Locked before the marker is made, so that a marker without a lock always means death.
exec 9>>alive
flock -s 9 && mkdir started || exit
# Takes the room for the status now, as the disk may be full by then.
echo >started/exit
# The job may run under another uid, and must be able to reopen /dev/stdout.
mail=
if "$interactive"; then mail=started/mail; fi
mkfifo -m 666 started/stdout started/stderr started/stop $mail || exit
[ ! -d desk ] || mkfifo -m 622 desk/questions || exit
# shellcheck disable=SC2094 # Both ends of a FIFO.
exec 8<>started/stop 7<started/stop </dev/null >/dev/null 2>&1
[ ! -e cancel ] || finish 143 whole

# With exec, because a redirected function call would keep a copy of what it closes.
{ exec 8>&-; watch; } &
{ exec 7<&- 8>&- 9>&-; drain started stdout; } &
stdout_drain=$!
{ exec 7<&- 8>&- 9>&-; drain started stderr; } &
stderr_drain=$!
questions=/dev/null questions_drain=
if [ -d desk ]; then
  { exec 7<&- 8>&- 9>&-; drain desk questions; } &
  questions=desk/questions questions_drain=$!
fi

(exec 6>"$questions" 7<&- 8>&- 9>&-; run_command "$@")
status=$?
if ! "$contained" || [ "$status" -gt 128 ]; then sweep "${mark}[12]" || exit; fi

# A process that shed its mark may still hold a pipe, so the drains get a deadline.
{ exec 7<&- 8>&- 9>&-; sleep 10; kill -s TERM 0; } &
trap '' TERM
output=whole
for copier in $stdout_drain $stderr_drain $questions_drain; do
  wait "$copier"
  case $?:$output in 2:*) output=full ;; [1-9]*:whole) output='cut' ;; esac
done
kill -s TERM 0
finish "$status" "$output"
