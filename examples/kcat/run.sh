#!/usr/bin/env bash
# Submits a run through Kafka alone, and prints its events. Exits with 0 if it succeeds.
set -euo pipefail
export KCAT_CONFIG=${REINS_DATA:-$HOME/.local/share/reins}/kcat.conf
id=kcat-$(date +%s)-$RANDOM

# In: one line of JSON is one command. One that is refused goes to reins.rejections, and makes no events.
kcat -P -t reins.commands <<JSON
{"op": "submit", "request": {"runId": "$id", "harness": "codex", "model": "scripted", "prompt": "RUN: echo hello"}}
JSON

# Out: events are keyed by tenant and run. The last has the whole outcome in metadata.run.
exec 3< <(exec timeout 10m kcat -C -t reins.events -o beginning -u -q -f '%k %s\n')
consumer=$!
trap 'kill $consumer' EXIT

while read -r _ event; do
  printf '%s\n' "$event"
  case $event in
    '{"type":"RUN_FINISHED"'*) exit 0 ;;
    '{"type":"RUN_ERROR"'*) exit 1 ;;
  esac
done < <(grep --line-buffered "^default/$id " <&3)

echo "Run $id did not end in time. See: reins show $id" >&2
exit 1
