# shellcheck shell=bash
# port MODE PORT MUST_OWN: `try` prints open, closed or foreign; `relay` joins stdin and stdout to the port.
# Bash can open a connection, and is in nearly every image.
mode=$1 port=$2

give_up() {
  [ "$mode" != try ] || echo "$1"
  exit
}

# This container's /proc shows its own processes alone, but the sockets of all who share its network. 0A is LISTEN.
check_listeners() {
  held=$(ls -l /proc/[0-9]*/fd)
  printf -v suffix ':%04X' "$port"
  listeners=0
  while read -r _ address _ _ _ _ _ _ _ inode _; do
    [[ $address == *"$suffix" ]] || continue
    [[ $held == *" -> socket:[$inode]"* ]] || give_up foreign
    listeners=$((listeners + 1))
  done < <(grep -h ' 0A ' /proc/net/tcp /proc/net/tcp6)
  [ "$listeners" != 0 ] || give_up closed
}

! "$3" || check_listeners
# A server that listens on `localhost` may have either address.
exec 3<>"/dev/tcp/127.0.0.1/$port" || exec 3<>"/dev/tcp/::1/$port" || give_up closed
[ "$mode" = relay ] || give_up open

# Either side's end ends both. A server that has stopped reading may still have its answer to give.
exec 4<&0
{ cat >&3; cat; kill -s KILL 0; } <&4 >/dev/null &
cat <&3
kill -s KILL 0
