# shellcheck shell=sh disable=SC2154,SC2034
# The start of every script that runs in a box. Script.java sets the variables, and reads the lines that begin with @.
PATH=/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/sbin:/usr/local/bin LC_ALL=C
export PATH LC_ALL
umask 077
cd / || exit
work='' helpers=''
set -e

leave() {
  status=$?
  set +e
  # shellcheck disable=SC2086 # A list of numbers.
  [ -z "$helpers" ] || kill $helpers 2>/dev/null
  [ -z "$work$upload" ] || rm -rf -- "$work" "$upload"
  echo "@status $status"
}
trap leave EXIT

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# receive DIRECTORY: puts the archive that came with the script at $work/archive, in a new directory under this one.
receive() {
  work=$(mktemp -d "$1/.draft-XXXXXXXXXX")
  if [ -z "$upload" ]; then
    printf %s "$inline" | base64 -d >"$work/archive"
    return
  fi
  mv -T "$upload" "$work/archive"
  [ "$(sha256sum <"$work/archive")" = "$sha256  -" ] ||
    fail "What arrived in the sandbox is not what was sent: its SHA-256 differs. Check the sandbox's disk, and try again."
}

# unpack DIRECTORY: as receive, and the archive's files are then in $work/files.
unpack() {
  receive "$1"
  mkdir "$work/files"
  tar -xzpf "$work/archive" --no-same-owner --warning=no-timestamp -C "$work/files"
}

# Others may pass through a spool, to its desk, but read nothing else.
open_spool() {
  spool=$base/jobs/$job
  [ -d "$spool" ] || mkdir -m 711 "$spool" || [ -d "$spool" ]
  cd "$spool" && : >>stdout && : >>stderr
}

# Sets $memory_kills to the number of processes that the kernel has killed in this container for want of memory.
count_memory_kills() {
  memory_kills=0
  for counters in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
    [ -r "$counters" ] || continue
    while read -r counter value; do
      [ "$counter" != oom_kill ] || memory_kills=$value
    done <"$counters"
  done
}
