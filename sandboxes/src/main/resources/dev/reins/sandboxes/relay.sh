# shellcheck shell=sh
# relay SOCKET 'LISTENER/HOST:PORT ...' COMMAND...: in a job's empty network, joins loopback ports to the proxy's socket.
# Nothing here is a barrier: a job that ends or replaces a relay still has only that socket.
set -f
# Above the ports that Linux hands out, so that no server of the host's is likely to need it.
port=61128
relays='' wanted=0

relay() {
  # Orphaned and in a session of its own, out of the way of the job's wait and kill.
  relays="$relays $(setsid socat -b 65536 -t 86400 "$1,fork,nodelay,backlog=512" "$2" </dev/null >/dev/null 2>&1 3<&- & echo $!)"
  wanted=$((wanted + 1))
}

relay "TCP4-LISTEN:$port,bind=127.0.0.1" "UNIX-CONNECT:$1"
for pair in $2; do
  relay "${pair%/*}" "PROXY:127.0.0.1:${pair#*/},proxyport=$port,nodelay"
done
shift 2

# 0A is the state of a socket that listens. The job's deadline bounds this.
until [ "$(cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | grep -c ' 0A ')" -ge "$wanted" ]; do
  for pid in $relays; do
    kill -0 "$pid" 2>/dev/null || {
      echo "reins: socat cannot relay a port for sandbox.network. It must be installed, and ports on loopback be from 1024 up." >&2
      exit 126
    }
  done
  sleep 0.005
done

url=http://127.0.0.1:$port own=localhost,127.0.0.1,::1,0.0.0.0,sandbox
export HTTP_PROXY="$url" HTTPS_PROXY="$url" http_proxy="$url" https_proxy="$url" NO_PROXY="$own" no_proxy="$own" NODE_USE_ENV_PROXY=1
exec "$@"
