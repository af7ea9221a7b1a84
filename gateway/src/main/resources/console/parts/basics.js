// Small pieces that several pages use.
import { h } from 'preact'
import { el } from '../lib/dom.js'
import { number } from '../lib/format.js'
import { useAction } from '../lib/hooks.js'
import { link } from '../lib/route.js'
import { harmless, spelt } from '../lib/text.js'

/** @param {string} status */
export const badge = (status) => el(`span.badge.${status}`, el('i.dot'), status)

/** @param {Record<string, string>} [labels] */
export const labelLinks = (labels = {}) =>
  Object.entries(labels).map(([key, value]) =>
    h(
      'a',
      { class: 'chip', href: link('', { label: `${key}=${value}` }) },
      el('span.quiet', spelt(key)),
      ' ',
      spelt(value),
    ),
  )

/** @type {(added?: number, removed?: number) => import('preact').VNode} */
export const tally = (added, removed) =>
  el('span.tally', el('span.plus', `+${number(added)}`), ' ', el('span.minus', `−${number(removed)}`))

/**
 * One of Reins's own messages, which quote commands in backticks.
 *
 * @param {string} text
 */
export const worded = (text) =>
  harmless(text)
    .split(/`([^`\n]+)`/)
    .map((part, i) => (i % 2 ? el('code', part) : part))

/** @param {string} title */
export const empty = (title, ...more) => el('div.empty', el('h2', title), ...more)

export const loading = () =>
  h('div', { class: 'loading', role: 'status', 'aria-label': 'Loading' }, el('i'), el('i'), el('i'))

/** @type {(label: string, onClick: () => void, kind?: string) => import('preact').VNode} */
export const button = (label, onClick, kind = '') =>
  h('button', { type: 'button', class: `button ${kind}`, onClick }, label)

/** @type {(error?: Error | null, retry?: () => void) => import('preact').ComponentChild} */
export const problem = (error, retry) =>
  error &&
  h(
    'div',
    { class: 'notice failed row', role: 'alert' },
    el('p', worded(error.message)),
    retry && button('Try again', retry),
  )

/** @param {{ label: string, name?: string, kind?: string, action: () => Promise<unknown> }} props */
export function ActionButton({ label, name, kind = '', action }) {
  const { busy, error, start } = useAction()
  return [
    h(
      'button',
      {
        type: 'button',
        class: `button ${kind}`,
        'aria-label': name,
        'aria-disabled': busy,
        // A double click's second half could land on the next approval.
        onClick: ({ detail }) => detail > 1 || start(action),
      },
      label,
    ),
    error && h('span', { class: 'complaint', role: 'alert' }, spelt(error.message)),
  ]
}
