# shellcheck shell=sh disable=SC2154
# Prints a spool from the offsets $stdout, $stderr and $questions. Reading.java reads it.
# It waits for more until $seconds have passed, so one whose follower has gone does not stay. Unless $streams, it ends
# as soon as it has something to tell, within a budget of bytes.

clock() {
  read -r now _ </proc/uptime
  now=${now%.*}
}

# copy FILE OFFSET SIZE: prints the next piece, and sets $count to its length.
copy() {
  count=$(($3 - $2))
  [ "$count" -ge 0 ] || { echo @short && exit; }
  [ "$count" -le "$piece" ] || count=$piece behind=true
  "$streams" || [ "$count" -le "$budget" ] || count=$budget behind=true
  [ "$count" -gt 0 ] || return 0
  printf '@%s %s %s ' "$1" "$2" "$count"
  dd if="$1" iflag=skip_bytes,count_bytes skip="$2" count="$count" bs=64K status=none | base64 -w 0
  echo
  budget=$((budget - count)) told=true
}

# The ending is looked at before the sizes, so that no byte can come after it.
look() {
  ending='' behind=false was_dead=$dead
  if [ -e exit ]; then
    read -r ending <./exit || true
    ending="exit $ending"
  elif [ -e cancel ] && [ ! -d started ]; then
    ending=unstarted
  elif "$was_dead"; then
    ending=dead
  fi
  # shellcheck disable=SC2086 # Plain names.
  sizes=$(stat -Lc %s $files)
  # shellcheck disable=SC2086 # Numbers.
  set -- $sizes
  [ "$files" != 'stdout stderr' ] || set -- 0 "$@"
  copy stdout "$stdout" "$2"
  stdout=$((stdout + count))
  copy stderr "$stderr" "$3"
  stderr=$((stderr + count))
  # A question comes after the stdout that was there before it.
  if [ "$stdout" = "$2" ]; then
    copy questions "$questions" "$1"
    questions=$((questions + count))
  fi
  if [ -n "$ending" ] && ! "$behind"; then
    count_memory_kills
    [ ! -s memory-kills ] || { read -r before <memory-kills && [ "$before" -ge "$memory_kills" ]; } || echo @memory
    echo "@$ending"
    exit
  fi
}

# The bell, on descriptor 5, is rung by tail when a file grows, and by flock when the supervisor is gone. Tail begins
# with the last byte, so it also rings for what came before it was ready.
await_bell() {
  if [ -z "$helpers" ]; then
    bell=bell-$$
    [ -p "$bell" ] || mkfifo "$bell"
    exec 5<>"$bell"
    # shellcheck disable=SC2086 # Plain names.
    tail -q -c 1 -f -s 0.03 --pid=$$ $files >&5 2>/dev/null &
    helpers=$!
    flock -w $((seconds + 1)) alive sh -c "kill -s USR1 $$ && echo" >&5 2>/dev/null &
    helpers="$helpers $!"
    rm "$bell"
  fi
  timeout --foreground $((until - now)) dd bs=64K count=1 of=/dev/null status=none <&5 || [ $? = 124 ]
}

dead=false told=false
trap 'dead=true' USR1
clock
until=$((now + seconds))
open_spool
if "$first" && [ -d desk/answers ]; then find desk/answers -type f -printf '@answered %f\n'; fi

while :; do
  files='stdout stderr'
  [ ! -e questions ] || files="questions $files"
  look
  "$behind" || echo @drained
  clock
  [ "$now" -lt "$until" ] || { "$behind" && ! "$streams"; } || exit 0
  if "$behind"; then
    "$streams" || [ "$budget" -gt 0 ] || exit 0
    # Tail would ring for every byte of the backlog.
    # shellcheck disable=SC2086 # A list of numbers.
    [ -z "$helpers" ] || kill $helpers 2>/dev/null || true
    helpers=''
  elif "$told" && ! "$streams"; then
    exit 0
  elif [ -d started ]; then
    await_bell
  else
    sleep 0.2
  fi
done
