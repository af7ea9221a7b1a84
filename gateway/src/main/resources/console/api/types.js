/**
 * The API's documents, as far as the console reads them. docs/api.md and docs/requests.md define them.
 *
 * @typedef {'queued' | 'preparing' | 'running' | 'waiting' | 'succeeded' | 'failed' | 'cancelled'} Status
 * @typedef {{ path: string, size: number, sha256: string }} Artifact
 * @typedef {{ seq: number, at: string, kind: string, text?: string, base64?: string, more?: boolean }} Entry
 * @typedef {{ type: string, timestamp: number } & Record<string, any>} AgentEvent
 * @typedef {{ harness: string } & Record<string, any>} RunRequest
 *
 * @typedef {object} Run
 * @property {string} runId
 * @property {string} [threadId]
 * @property {Status} status
 * @property {string} [detail]
 * @property {string} harness
 * @property {Record<string, string>} [labels]
 * @property {string} createdAt
 * @property {string} [startedAt]
 * @property {string} [finishedAt]
 * @property {number} [lastSeq]
 * @property {number} [exitCode]
 * @property {{ inputTokens?: number, outputTokens?: number, costUsd?: number }} [usage]
 * @property {{ code: string, message: string, retryable?: boolean }} [error]
 * @property {{ id: string, command: string }[]} [approvals]
 * @property {{ files?: number, insertions?: number, deletions?: number }} [changes]
 * @property {unknown} [output]
 * @property {{ branch: string, commit: string }} [published]
 * @property {Artifact[]} [artifacts]
 * @property {string[]} [warnings]
 * @property {{ queueMs?: number, setupMs?: number, agentMs?: number }} [timings]
 */

/** @type {Status[]} */
export const STATUSES = ['queued', 'preparing', 'running', 'waiting', 'succeeded', 'failed', 'cancelled']
