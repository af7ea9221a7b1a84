#!/usr/bin/env bash
# Records what this build stores, in a new directory beside this script: a data directory, what the API showed of it,
# the schemas and one Avro record of each. StoredDataIT opens every such directory. Never change one that is released.
#
#   record.sh VERSION
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../../..
out=$here/${1:?name the format version}
mkdir "$out"
data=$(mktemp -d)
reins() { "$root/bin/reins" "$1" --data "$data" "${@:2}"; }
api() { curl -fsS -H "Authorization: Bearer fixture" "$(jq -r .url "$data/server.json")/v1/runs$1" "${@:2}"; }
submit() { api "" -d "$1" >/dev/null && echo "$1" >>"$out/requests.ndjson"; }
finish() { api "/$1/journal?follow=true" >/dev/null; }
last_record() { KCAT_CONFIG=$data/kcat.conf kcat -q -C -e -t "reins.$1" -f '%k %o\n' | awk -v key="$2" '$1 == key { at = $2 } END { print at }'; }
save_record() { KCAT_CONFIG=$data/kcat.conf kcat -q -C -c 1 -t "reins.$1" -o "$(last_record "$1" "$2")" -f %s >"$out/$3.bin"; }

echo '{"id":"fixture","token":"fixture","kafkaPassword":"fixture"}' >"$data/identity.json"
reins up --detach --port 0
submit '{"runId":"agent","harness":"codex","model":"scripted","prompt":"RUN: echo é >new.txt\nRUN: sudo true","policy":{"commands":{"deny":["sudo *"]}},"labels":{"k":"v"}}'
submit '{"runId":"failed","harness":"exec","command":["sh","-c","printf \"\\377\\n\"; echo why >&2; exit 3"]}'
submit '{"runId":"turn","threadId":"thread","harness":"exec","command":["sh","-c","echo [1.5] | tee out.json"],"workspace":{"setup":["true"]},"expect":{"schema":{"type":"array"}},"artifacts":["out.json"]}'
submit '{"runId":"queued","harness":"exec","command":["echo","at last"],"pool":"later","limits":{"queueSeconds":2000000000}}'
submit '{"runId":"running","harness":"exec","command":["sh","-c","echo so far; sleep 600"]}'
api "" -d '{"runId":"erased","harness":"exec","command":["true"]}' >/dev/null
for run in agent failed turn erased; do finish $run; done
api /erased -X DELETE
until [[ $(api /running/stdout) ]]; do sleep 0.1; done
# Each line comes after thousands of another run's, so that the run gets a page.
# shellcheck disable=SC2016 # The run's shell expands it.
submit '{"runId":"scattered","harness":"exec","command":["sh","-c","for n in 1 2 3; do echo $n; sleep 3; done"]}'
for n in 1 2 3; do
  until api /scattered/stdout | grep -qx $n; do sleep 0.1; done
  reins run -- seq 2500 >/dev/null
done
finish scattered
[[ $(KCAT_CONFIG=$data/kcat.conf kcat -q -C -e -t reins.pages -f '%k\n') == *default/scattered/* ]]
for run in agent failed turn scattered; do
  api "/$run" >"$out/$run.json"
  api "/$run/journal" >"$out/$run.ndjson"
done
save_record runs default/agent Run
save_record journal default/failed/1/1 JournalEntry
java=${JAVA_HOME:?set it to a JDK 25}/bin/java
cat >"$data/Save.java" <<'JAVA'
void main() throws Exception {
    var command = dev.reins.schemas.Command.document(System.in.readAllBytes());
    System.out.write(dev.reins.schemas.Command.checked(command).toAvro());
    System.out.flush();
}
JAVA
head -n 1 "$out/requests.ndjson" | jq '{op: "submit", request: .}' | "$java" -cp "$root/cli/target/reins.jar" "$data/Save.java" >"$out/Command.bin"
cp "$root"/schemas/src/main/resources/avro/*.avsc "$out"

# Sandboxes belong to their host, so the archive is as of a directory that was moved to another.
reins down </dev/null
tar -C "$data" --owner=0 --group=0 --sparse -czf "$out/data.tar.gz" identity.json kafka artifacts
reins up --detach
reins down --cancel
rm -rf "$data"
