// What the Files and Browser tabs say when they cannot show the sandbox.
import { h } from 'preact'
import { el } from '../lib/dom.js'
import { button, empty, problem, worded } from '../parts/basics.js'

const TITLES = new Map([
  ['no_sandbox', 'No sandbox'],
  ['unsupported', 'Not in this sandbox'],
  ['not_found', 'Not found'],
])

/**
 * Nothing if the run may have a sandbox.
 *
 * @param {import('../api/types.js').Run} run
 */
export function withoutSandbox({ status, finishedAt, threadId }) {
  if (status === 'queued') return empty('No sandbox yet', el('p', 'The run gets one when it leaves the queue.'))
  if (!finishedAt || threadId) return null
  return empty(
    'The sandbox is gone',
    el('p', 'It ended with the run. A run keeps its sandbox if it has a thread: choose "Keep the workspace".'),
  )
}

/** @type {(error: Error & { code?: string }, retry: () => void, title?: string) => import('preact').VNode} */
export const refused = (error, retry, title = TITLES.get(error.code)) =>
  title
    ? empty(title, el('p', worded(error.message)), button('Try again', retry))
    : el('div.padded', problem(error, retry))

/** @param {string} text */
export const underWay = (text) => h('div', { class: 'empty', role: 'status' }, text)
