const raise = (limit) => `Raise limits.${limit} in the request, or give the run less to do.`

/** What to try, by a failed run's error code. The error's own message says what happened. */
const REMEDIES = {
  harness_failed: 'Read the end of the journal, where the agent says why.',
  permission_denied: "Check the request's policy and the agent's own permission settings.",
  model_auth: "Set this harness's model key on the launcher. `reins doctor` checks it.",
  setup_failed: "Read the journal's setup entries, and mend the request's workspace.",
  unsupported: 'Leave that field out, or choose a provider that can honour it.',
  expectation_failed: 'Read the changes and the end of the journal, then follow up with what is missing.',
  publish_failed: "Check the branch and the token's right to push.",
  budget_exceeded: 'Raise limits.maxTokens or limits.maxCostUsd, or narrow the task.',
  output_limit: 'Have the program print less, or write to a file.',
  out_of_memory: "Raise the provider's memory limit, or run less at once.",
  disk_full: "Free some space on the launcher's disk, then run it again.",
  timeout: raise('timeoutSeconds'),
  setup_timeout: raise('setupSeconds'),
  idle_timeout: 'Run it again. If the agent is rightly silent for so long, raise limits.idleSeconds.',
  queue_timeout: 'Check that a launcher serves this pool, then run it again.',
}

/** @param {{ code: string, retryable?: boolean }} error */
export const remedy = ({ code, retryable }) =>
  REMEDIES[code] ?? (retryable ? 'This may pass. Run it again.' : 'Mend the request, then run it again.')
