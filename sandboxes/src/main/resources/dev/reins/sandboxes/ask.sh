#!/bin/sh
# Asks the launcher what is on stdin and prints its answer, however long that takes. Frames.java reads what it sends.
PATH=/usr/bin:/bin:$PATH
desk=${0%/*}

max_bytes=@MAX_BYTES@
body=$(head -c $((max_bytes + 1)) | base64 -w 0) || exit
if [ "${#body}" -gt $((max_bytes * 4 / 3)) ]; then
  echo "ask: a question may have max_bytes bytes at most" >&2
  exit 1
fi
read -r id </proc/sys/kernel/random/uuid || exit

# The first newline ends whatever a killed asker left unfinished.
{ flock 3 && printf '\n%s %s .\n' "$id" "$body"; } 3<"$0" >"$desk/questions" || exit

# A launcher that can only drop files has no bell to ring. A rule answers within moments; a person does not.
looks=0
until [ -e "$desk/answers/$id" ]; do
  looks=$((looks + 1))
  if [ "$looks" -lt 50 ]; then sleep 0.01; else sleep 0.2; fi
done
exec cat "$desk/answers/$id"
