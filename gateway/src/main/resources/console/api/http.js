import { onRefused, session } from './session.js'

const PATIENCE_MS = 40_000

/** @param {string} runId */
export const runPath = (runId) => `v1/runs/${encodeURIComponent(runId)}`

/**
 * Resolves once the headers are in. A failure's message is for the user.
 *
 * @param {string} path relative, so that the console works under a proxy's prefix
 * @param {{ method?: string, body?: unknown, signal?: AbortSignal }} [options]
 */
export async function call(path, { method, body, signal } = {}) {
  const { token } = session.value
  const late = new AbortController()
  const timer = setTimeout(() => late.abort(), PATIENCE_MS)
  const response = await fetch(path, {
    method,
    body: JSON.stringify(body),
    headers: { Authorization: `Bearer ${token}` },
    signal: signal ? AbortSignal.any([signal, late.signal]) : late.signal,
  })
    .catch(() => Promise.reject(new Error('The gateway does not answer. Check that it is running, and try again.')))
    .finally(() => clearTimeout(timer))
  if (response.ok) return response
  if (response.status === 401) onRefused(token)
  const problem = await response.json().catch(() => ({}))
  throw Object.assign(new Error(problem.detail ?? `The gateway answered ${response.status}.`), { code: problem.code })
}

/** @type {(path: string, signal?: AbortSignal) => Promise<any>} */
export const get = async (path, signal) => (await call(path, { signal })).json()

/** @type {(path: string, body?: unknown) => Promise<any>} */
export const post = async (path, body) => (await call(path, { method: 'POST', body })).json()

/**
 * The whole lines within a response's first `maxChars` characters.
 *
 * @param {Response} response
 * @param {number} maxChars
 */
export async function readLines(response, maxChars) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
  let text = ''
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    text += piece.value
    if (text.length > maxChars) {
      await reader.cancel()
      break
    }
  }
  return { lines: text.slice(0, maxChars).split('\n').slice(0, -1), cut: text.length > maxChars }
}

/**
 * @param {string} path
 * @param {string} name
 */
export async function download(path, name) {
  const bytes = await (await call(path)).blob()
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  URL.revokeObjectURL(href)
}
