# yaml-language-server: $schema=../../gateway/src/main/resources/specs/request.schema.json
# Fixes a typo, checks the fix, and pushes it to a branch. The agent never sees the token.
harness: codex
model: scripted
prompt: |
  Correct the misspelling of "receive" wherever it occurs.
  RUN: git grep -lz recieve | xargs -0 sed -i s/recieve/receive/g
workspace:
  source: { url: acme/handbook, depth: 1, tokenSecret: GH_TOKEN }
expect:
  changes: true
  command: "! git grep -n recieve"
publish:
  branch: agent/spelling
  message: Correct the spelling of "receive"
