import { h } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { changes } from '../api/changes.js'
import { get } from '../api/http.js'
import { STATUSES } from '../api/types.js'
import { el } from '../lib/dom.js'
import { ago, date, dollars, duration, number } from '../lib/format.js'
import { useLoad, useNow, useTitle } from '../lib/hooks.js'
import { link } from '../lib/route.js'
import { spelt } from '../lib/text.js'
import { badge, empty, labelLinks, loading, problem, tally, worded } from '../parts/basics.js'

const REFRESH_MS = 300
const COLUMNS = ['Status', 'Run', 'Harness', 'Changes', 'Usage', 'Duration', 'Created']

/** Asks again after changes, one call at a time. The gateway thus does all filtering and counting. */
function useListing(query) {
  const listing = useLoad((signal) => Promise.all([get(`v1/runs?${query}`, signal), get('v1/counts', signal)]), query)
  const [state] = useState({ stale: false })
  useLayoutEffect(() => changes.listen(() => Object.assign(state, { stale: true })), [])
  useLayoutEffect(() => {
    if (!listing.value && !listing.error) return
    const timer = setInterval(() => {
      if (state.stale && !document.hidden) {
        clearInterval(timer)
        state.stale = false
        listing.reload()
      }
    }, REFRESH_MS)
    return () => clearInterval(timer)
  }, [listing.value, listing.error])
  return listing
}

/** @param {{ parameters: URLSearchParams }} props */
export function RunList({ parameters }) {
  useTitle('Runs')
  const { cursor, status, label, threadId } = Object.fromEntries(parameters)
  const filter = { status, label, threadId }
  const query = new URLSearchParams(Object.entries({ ...filter, cursor }).filter(([, value]) => value))
  const { value: [page, counts] = [], error, reload } = useListing(String(query))
  return el(
    'div.page',
    el('div.heading', el('h1', 'Runs'), h('a', { class: 'button primary', href: link('new') }, 'New run')),
    statusTiles(filter, counts),
    h(Filters, { key: `${label} ${threadId}`, filter }),
    problem(error, reload),
    !error && el('div.card.flush', !page ? loading() : page.runs.length ? h(Table, page) : nothing(query.size > 0)),
    el(
      'div.paging',
      cursor && h('a', { class: 'button', href: link('', filter) }, 'Newest'),
      page?.nextCursor && h('a', { class: 'button', href: link('', { ...filter, cursor: page.nextCursor }) }, 'Older'),
    ),
  )
}

function statusTiles(filter, counts) {
  const chosen = filter.status?.toLowerCase().split(',') ?? []
  return h(
    'nav',
    { class: 'tiles', 'aria-label': 'Filter by status' },
    STATUSES.map((status) => {
      const isChosen = chosen.includes(status)
      const toggled = isChosen ? chosen.filter((other) => other !== status) : [...chosen, status]
      return h(
        'a',
        {
          class: `tile ${status} ${counts?.[status] ? 'some' : ''}`,
          href: link('', { ...filter, status: toggled.join() }),
          'aria-current': isChosen,
        },
        el('span', el('i.dot'), status),
        el('b', counts ? number(counts[status]) : '–'),
      )
    }),
  )
}

function Filters({ filter }) {
  function onSubmit(event) {
    event.preventDefault()
    const { label, threadId } = event.target.elements
    location.hash = link('', { status: filter.status, label: label.value.trim(), threadId: threadId.value.trim() })
  }
  const input = (name, title, placeholder) =>
    h('input', { name, 'aria-label': title, placeholder, defaultValue: filter[name], autocapitalize: 'off' })
  return h(
    'form',
    { class: 'filters', role: 'search', onSubmit },
    input('label', 'Label', 'label=value'),
    input('threadId', 'Thread', 'Thread'),
    el('button.button', 'Filter'),
    Object.values(filter).some(Boolean) && h('a', { class: 'button plain', href: link('') }, 'Clear'),
  )
}

const nothing = (filtered) =>
  filtered
    ? empty('No run matches', h('a', { href: link('') }, 'See all runs'))
    : empty(
        'No runs yet',
        el('p', 'They appear here as they are submitted. This one needs no model key:'),
        el('pre', 'reins run --model scripted "RUN: echo hello"'),
        h('a', { class: 'button primary', href: link('new') }, 'Start the first run'),
      )

/** @param {{ runs: import('../api/types.js').Run[] }} props */
function Table({ runs }) {
  const now = useNow()
  return el(
    'table.runs',
    el(
      'thead',
      el(
        'tr',
        COLUMNS.map((name) => el('th', name)),
      ),
    ),
    el(
      'tbody',
      runs.map((run) => row(run, now)),
    ),
  )
}

function row(run, now) {
  const { usage, changes: changed } = run
  const note = run.error?.message ?? run.approvals?.[0]?.command ?? run.detail
  const end = run.finishedAt ? Date.parse(run.finishedAt) : now
  return h(
    'tr',
    { key: run.runId },
    el('td', badge(run.status)),
    el(
      'td.name',
      el('div.row', h('a', { class: 'id', href: link(`runs/${run.runId}`) }, run.runId), labelLinks(run.labels)),
      note &&
        el('div.note', run.approvals?.length ? el('code', spelt(note.slice(0, 300))) : worded(note.slice(0, 300))),
    ),
    el('td', run.harness),
    el('td', changed?.files > 0 && tally(changed.insertions, changed.deletions)),
    el(
      'td',
      usage &&
        (usage.costUsd
          ? dollars(usage.costUsd)
          : `${number((usage.inputTokens ?? 0) + (usage.outputTokens ?? 0))} tokens`),
    ),
    el('td', run.startedAt && duration(end - Date.parse(run.startedAt))),
    el('td', h('time', { dateTime: run.createdAt, title: date(run.createdAt) }, ago(run.createdAt, now))),
  )
}
