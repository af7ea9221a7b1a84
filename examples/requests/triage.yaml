# yaml-language-server: $schema=../../gateway/src/main/resources/specs/request.schema.json
# Reads a bug report, and gives an answer that a program can rely on: the run's `output`.
harness: codex
model: scripted
prompt: |
  Triage the report in issue.md.
  RUN: cat issue.md
  ANSWER: {"severity": "high", "summary": "Saving twice loses the draft"}
workspace:
  files:
    - path: issue.md
      content: When I press Save twice, my draft is gone.
policy: { readOnly: true }
expect:
  schema:
    type: object
    properties:
      severity: { type: string, enum: [low, medium, high] }
      summary: { type: string }
    required: [severity, summary]
    additionalProperties: false
