import { h } from 'preact'
import { visit } from '../api/sandbox.js'
import { el } from '../lib/dom.js'
import { number, size } from '../lib/format.js'
import { useLoad } from '../lib/hooks.js'
import { link } from '../lib/route.js'
import { spelt } from '../lib/text.js'
import { ActionButton, button, empty, loading } from '../parts/basics.js'
import { refused, underWay, withoutSandbox } from './sandbox.js'

/** @typedef {import('../api/types.js').Run} Run */

const DOCUMENT = /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf)$/i
const BY_NAME = new Intl.Collator(undefined, { numeric: true })

/** @param {{ run: Run, path: string }} props */
export function Files({ run, path }) {
  // In a URL, dots would lead out of the run's files.
  const names = path.split('/').filter((name) => !['', '.', '..'].includes(name))
  return withoutSandbox(run) ?? h(Place, { run, names })
}

/** @param {{ run: Run, names: string[] }} props */
function Place({ run: { runId, status }, names }) {
  const { value, error, reload } = useLoad(
    (signal) => visit(runId, names, { signal }),
    // A sandbox that is being prepared may not be there yet, or not have its files.
    `${status === 'preparing'}/${names.join('/')}`,
  )
  return el(
    'div.holder.files',
    el(
      'div.toolbar',
      trail(runId, names),
      el('div.row', value?.url && download(runId, names), button('Refresh', reload, 'plain')),
    ),
    error ? refused(error, reload) : value ? content(runId, names, value) : loading(),
  )
}

const placeLink = (runId, names) => link(`runs/${runId}/files`, { path: names.join('/') })

const trail = (runId, names) =>
  h(
    'nav',
    { class: 'trail', 'aria-label': 'Path' },
    ['workspace', ...names].map((name, depth) =>
      h(
        'a',
        { href: placeLink(runId, names.slice(0, depth)), 'aria-current': depth === names.length ? 'page' : undefined },
        spelt(name),
      ),
    ),
  )

/** The URL is asked for at the click, since it soon expires. */
const download = (runId, names) =>
  h(ActionButton, {
    label: 'Download',
    name: `Download ${spelt(names.at(-1))}`,
    kind: 'plain',
    async action() {
      const { url } = await visit(runId, names)
      if (!url) throw new Error('That is a directory.')
      Object.assign(document.createElement('a'), { href: url, target: '_blank', rel: 'noreferrer' }).click()
    },
  })

/** @type {(runId: string, names: string[], found: import('../api/sandbox.js').Found) => unknown} */
function content(runId, names, { entries, truncated, url }) {
  if (url && DOCUMENT.test(names.at(-1))) return h(Preview, { key: url, runId, names })
  if (url) return empty('No preview', el('p', 'PDFs and Office documents are shown here. Download any other file.'))
  if (entries.length === 0) return empty('This directory is empty')
  const isDirectory = ({ kind }) => kind === 'directory'
  return h(
    'div',
    { class: 'scroll', tabIndex: 0, role: 'region', 'aria-label': 'Files' },
    el(
      'ul.listing',
      entries
        .toSorted((a, b) => isDirectory(b) - isDirectory(a) || BY_NAME.compare(a.name, b.name))
        .map((entry) => row(runId, [...names, entry.name], entry)),
    ),
    truncated && el('p.paging.quiet', `Only ${number(entries.length)} of its entries are listed.`),
  )
}

/** Browsers show no PDF in a sandboxed frame. The launcher serves this URL only as a PDF, and on another origin. */
function Preview({ runId, names }) {
  const { value, error, reload } = useLoad((signal) => visit(runId, names, { asPdf: true, signal }), runId)
  if (error) return refused(error, reload, 'No preview')
  return value
    ? h('iframe', { class: 'screen', src: value.url, title: spelt(names.at(-1)) })
    : underWay('Preparing the preview…')
}

const row = (runId, names, { name, kind, size: bytes }) =>
  h(
    'li',
    { key: names.join('/'), 'data-kind': kind },
    kind === 'other'
      ? el('span.name', spelt(name))
      : h('a', { class: 'name', href: placeLink(runId, names) }, spelt(name)),
    el('span.quiet', kind === 'file' ? size(bytes ?? 0) : kind === 'link' && 'link'),
    kind === 'file' && download(runId, names),
  )
