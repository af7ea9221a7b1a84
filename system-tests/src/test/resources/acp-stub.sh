# shellcheck shell=bash
# The words in which a test writes an ACP agent. Whatever it hears, it repeats on stderr.

say() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
hear() { IFS= read -r heard && printf '%s\n' "$heard" >&2; }
update() { say '"method":"session/update","params":{"sessionId":"s","update":{'"$1"'}}'; }
message() { update '"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}'; }

handshake() {
  hear && say '"id":1,"result":{"protocolVersion":1}'
  hear && say '"id":2,"result":{"sessionId":"s"}'
  hear
}

# call ID FIELDS
call() { update '"sessionUpdate":"tool_call","toolCallId":"'"$1"'",'"$2"; }
complete() { update '"sessionUpdate":"tool_call_update","toolCallId":"'"$1"'","status":"completed"'; }

# ask ID: succeeds if the call is allowed.
ask() {
  say '"id":"'"$1"'","method":"session/request_permission","params":{"sessionId":"unknown",'\
'"toolCall":{"toolCallId":"'"$1"'"},'\
'"options":[{"kind":"reject_once","optionId":"nay"},{"kind":"allow_once","optionId":"aye"}]}'
  hear && [[ $heard == *aye* ]]
}

# Like a real agent, it then waits for another prompt.
finish() {
  say '"id":3,"result":{"stopReason":"'"${1:-end_turn}"'"}'
  while hear; do :; done
}
