// A run's sandbox. Its content comes from a launcher, by signed URLs on origins that are not the console's.
import { call, get, runPath } from './http.js'

/**
 * @typedef {{ name: string, kind: 'file' | 'directory' | 'link' | 'other', size?: number }} DirectoryEntry
 * @typedef {{ entries?: DirectoryEntry[], truncated?: boolean, url?: string }} Found a listing, or a file's URL
 */

/**
 * @param {string} runId
 * @param {string[]} names the steps of a path from the workspace
 * @param {{ asPdf?: boolean, signal?: AbortSignal }} [options]
 * @returns {Promise<Found>}
 */
export const visit = (runId, names, { asPdf, signal } = {}) =>
  get(
    `${runPath(runId)}/files/${names.map(encodeURIComponent).join('/')}?redirect=false${asPdf ? '&as=pdf' : ''}`,
    signal,
  )

/**
 * @param {string} runId
 * @param {string} name
 * @returns {Promise<{ url: string, lastsMs: number }>}
 */
export async function startService(runId, name) {
  const response = await call(`${runPath(runId)}/services/${encodeURIComponent(name)}`, { method: 'POST' })
  const { url, expiresAt } = await response.json()
  return { url, lastsMs: Date.parse(expiresAt) - Date.parse(response.headers.get('Date')) }
}
