import { h } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { changes } from '../api/changes.js'
import { download, runPath } from '../api/http.js'
import { el } from '../lib/dom.js'
import { date, number, time } from '../lib/format.js'
import { useFollowing, useRedraw } from '../lib/hooks.js'
import { link } from '../lib/route.js'
import { harmless, spelt } from '../lib/text.js'
import { Journal } from '../model/journal.js'
import { ActionButton, button, empty, problem } from '../parts/basics.js'

/** The height of `.entry` in run.css. */
const ROW_PX = 22
/** Browsers cannot lay out much more. Past it, a pixel of scrolling stands for more than a pixel of rows. */
const MAX_PX = 8_000_000
const SPARE_ROWS = 10
const PREFETCH_ROWS = 100
const ROW_CHARS = 400

/** @param {import('../api/types.js').Entry} entry */
const textOf = ({ text, base64 = '' }) =>
  text ?? new TextDecoder().decode(Uint8Array.from(atob(base64), (char) => char.charCodeAt(0)))

function useJournal(run, redraw) {
  const [journal] = useState(() => {
    let frame = 0
    return new Journal(run, () => {
      cancelAnimationFrame(frame)
      frame = requestAnimationFrame(redraw)
    })
  })
  useLayoutEffect(() => () => journal.close(), [])
  useLayoutEffect(() => changes.listen((changed) => changed ?? journal.retry()), [])
  return journal
}

/** @param {{ run: import('../api/types.js').Run, chosen: number }} props */
export function JournalView({ run, chosen }) {
  const redraw = useRedraw()
  const journal = useJournal(run, redraw)
  const box = useRef(null)
  const [following, setFollowing] = useFollowing(box, !chosen)
  const address = (entry) => link(`runs/${run.runId}/journal`, { entry })

  const viewPx = box.current?.clientHeight ?? innerHeight
  const heightPx = Math.min(MAX_PX, journal.length * ROW_PX)
  const travelPx = Math.max(0, heightPx - viewPx)
  const scale = travelPx ? (journal.length * ROW_PX - viewPx) / travelPx : 1
  const scrolledPx = following ? travelPx : Math.min(travelPx, box.current?.scrollTop ?? 0)
  const topRow = (scrolledPx * scale) / ROW_PX
  const first = Math.max(1, Math.floor(topRow) + 1 - SPARE_ROWS)
  const last = Math.min(journal.length, Math.ceil(topRow + viewPx / ROW_PX) + SPARE_ROWS)

  useLayoutEffect(() => {
    const observer = new ResizeObserver(redraw)
    observer.observe(box.current)
    return () => observer.disconnect()
  }, [])
  useLayoutEffect(() => {
    if (!chosen) return
    setFollowing(false)
    const row = chosen - 1
    if (row < topRow || row + 1 > topRow + box.current.clientHeight / ROW_PX) {
      box.current.scrollTop = (row * ROW_PX - box.current.clientHeight / 2) / scale
    }
    // The pane that shows it whole comes later, and takes room from the list.
  }, [chosen, viewPx])
  useLayoutEffect(() => {
    journal.want(first, last)
    journal.want(chosen, chosen)
    journal.want(first - PREFETCH_ROWS, last + PREFETCH_ROWS)
  })

  function goTo(event) {
    event.preventDefault()
    location.hash = address(event.target.elements.entry.value)
  }

  const rows = Array.from({ length: last - first + 1 }, (_, i) =>
    h(Row, {
      key: first + i,
      seq: first + i,
      entry: journal.entry(first + i),
      chosen: first + i === chosen,
      href: address(first + i),
    }),
  )
  return [
    el(
      'div.toolbar',
      h(
        'form',
        { onSubmit: goTo },
        h('input', {
          name: 'entry',
          type: 'number',
          min: 1,
          max: journal.length,
          required: true,
          placeholder: 'Go to entry',
          'aria-label': 'Go to entry',
        }),
      ),
      h(ActionButton, {
        label: 'Download',
        kind: 'plain',
        action: () => download(`${runPath(run.runId)}/journal`, `${run.runId}.ndjson`),
      }),
    ),
    problem(journal.error, () => journal.retry()),
    el(
      'div.holder',
      h(
        'div',
        { class: 'scroll journal', ref: box, onScroll: redraw, tabIndex: 0, role: 'region', 'aria-label': 'Journal' },
        journal.length === 0 &&
          empty(
            'No entries',
            el('p', run.finishedAt ? 'The run ended in the queue.' : 'They begin when the run leaves the queue.'),
          ),
        h(
          'div',
          { class: 'extent', style: { height: `${heightPx}px`, '--digits': String(journal.length).length } },
          h(
            'div',
            { style: { transform: `translateY(${Math.round(scrolledPx + (first - 1 - topRow) * ROW_PX)}px)` } },
            rows,
          ),
        ),
      ),
      !following && travelPx > 0 && button('Jump to the end', () => setFollowing(true), 'floating'),
    ),
    journal.entry(chosen) && wholeEntry(journal.entry(chosen), address()),
  ]
}

function Row({ seq, entry, chosen, href }) {
  return h(
    'div',
    { class: 'entry', 'data-kind': entry?.kind, 'aria-current': chosen },
    h('a', { href, tabIndex: -1 }, seq),
    entry
      ? [
          el('time', time(entry.at)),
          el('span.kind', entry.kind),
          el('span.text', harmless(textOf(entry).slice(0, ROW_CHARS)).replaceAll('\n', '↵')),
        ]
      : el('i.absent'),
  )
}

const wholeEntry = (entry, closed) =>
  el(
    'section.whole',
    el(
      'div.toolbar',
      el(
        'h2',
        `Entry ${number(entry.seq)} `,
        el(
          'span.quiet',
          [entry.kind, date(entry.at), entry.base64 && 'not UTF-8', entry.more && 'no newline follows']
            .filter(Boolean)
            .join(' · '),
        ),
      ),
      h('a', { class: 'button plain', href: closed }, 'Close'),
    ),
    el('pre', spelt(textOf(entry))),
  )
