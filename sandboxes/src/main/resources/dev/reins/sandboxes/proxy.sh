# shellcheck shell=sh
# proxy QUOTED_COMMAND WRAPPER...: in a job's spool, starts its proxy and becomes its wrapper, whose end kills the proxy.
mkfifo started/proxy || exit 126
eval "exec setpriv --pdeathsig KILL $1" </dev/null >started/proxy 2>&1 3<&- &
shift
read -r said <started/proxy
if [ "$said" != ready ]; then
  printf 'reins: the proxy for sandbox.network did not start: %s\n' "$said" >&2
  exit 126
fi
exec "$@"
