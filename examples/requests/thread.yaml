# yaml-language-server: $schema=../../gateway/src/main/resources/specs/request.schema.json
# Waits for a person before it deletes anything. Later runs of the thread find the workspace as this one left it.
threadId: tidy
harness: codex
model: scripted
prompt: |
  Delete what is out of date.
  RUN: rm old.log
workspace:
  setup: [touch old.log notes.md]
policy:
  commands:
    ask: ["rm *"]
    deny: ["sudo *"]
