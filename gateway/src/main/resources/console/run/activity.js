import { h } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { el } from '../lib/dom.js'
import { counted, duration } from '../lib/format.js'
import { useFollowing } from '../lib/hooks.js'
import { harmless, parsedOrNull, spelt } from '../lib/text.js'
import { button, worded } from '../parts/basics.js'
import { markdown } from '../parts/markdown.js'

/** @typedef {import('../model/transcript.js').Item} Item */

/** How many items are in the page at once, however many the run has. */
const WINDOW = 100
/** A result up to this long is shown without being asked for. */
const BRIEF_CHARS = 600
const SUMMARY_CHARS = 200
const NOTICES = { granted: ['succeeded', 'Approved'], refused: ['failed', 'Refused'], warning: ['waiting', 'Warning'] }
const OUTCOMES = { succeeded: 'succeeded', failed: 'failed', refused: 'failed', unfinished: 'cancelled' }
const BUSY = {
  queued: 'Waiting in the queue',
  preparing: 'Preparing the sandbox',
  running: 'Working',
  waiting: 'Waiting for an approval',
}

/** @param {{ run: import('../api/types.js').Run, transcript: import('../model/transcript.js').Transcript, prompt?: string }} props */
export function Activity({ run, transcript: { items, ended }, prompt }) {
  const box = useRef(null)
  const [following, setFollowing] = useFollowing(box, !run.finishedAt)
  const [place] = useState({ first: 0, pinned: !run.finishedAt })
  const dropped = items[0]?.key ?? 0
  const lastWindow = dropped + Math.max(0, items.length - WINDOW)
  // Reaching the bottom of an earlier window is not a wish to skip to the end.
  place.pinned = following && (place.pinned || place.first >= lastWindow)
  place.first = place.pinned ? lastWindow : Math.max(dropped, place.first)
  const earlier = place.first - dropped
  const later = Math.max(0, lastWindow - place.first)

  function show(first, atEnd) {
    Object.assign(place, { first: Math.min(lastWindow, first), pinned: false })
    box.current.scrollTop = 0
    setFollowing(atEnd)
    box.current.focus()
  }

  return el(
    'div.holder',
    h(
      'div',
      { class: 'scroll padded activity', ref: box, tabIndex: 0, role: 'region', 'aria-label': 'Activity' },
      prompt && el('article.prompt', el('h2', 'Prompt'), el('p', spelt(prompt.replaceAll('\r\n', '\n')))),
      dropped > 0 && !earlier && el('p.quiet', `The first ${counted(dropped, 'step')} are only in the journal.`),
      earlier > 0 &&
        el(
          'div.paging',
          button('First', () => show(0, false)),
          button(counted(earlier, 'earlier step'), () => show(place.first - WINDOW, true)),
        ),
      items.slice(earlier, earlier + WINDOW).map((item) => h(Step, { key: item.key, item })),
      later > 0 &&
        el(
          'div.paging',
          button(counted(later, 'later step'), () => show(place.first + WINDOW, false)),
        ),
      !ended &&
        el(
          `p.busy.${run.finishedAt ? 'running' : run.status}`,
          el('i.dot'),
          run.finishedAt ? 'Loading' : el('span', worded(run.detail ?? BUSY[run.status])),
        ),
      ended && items.length === 0 && el('p.quiet', 'The agent said and did nothing.'),
    ),
    (later > 0 || (!following && !ended)) && button('Jump to the end', () => show(lastWindow, true), 'floating'),
  )
}

/** @param {{ item: Item }} props */
function Step({ item }) {
  // Items grow in place, and most have stopped, so each is drawn again only when it has grown.
  const drawn = useRef({})
  const version = `${item.text.length} ${item.result?.length} ${item.outcome} ${item.cut}`
  if (drawn.current.version !== version)
    drawn.current = {
      version,
      view: [draw(item), item.cut && el('small', 'This is cut short. The journal has all of it.')],
    }
  return drawn.current.view
}

/** @param {Item} item */
function draw(item) {
  if (item.kind === 'tool') return h(ToolCall, { ...item })
  if (item.kind === 'message') return el('article.said', markdown(harmless(item.text)))
  if (item.kind === 'reasoning') return el('article.reasoning', el('h2', 'Reasoning'), markdown(harmless(item.text)))
  const [colour, title] = NOTICES[item.kind]
  return el(`p.ruling.${colour}`, el('b', title), el(item.kind === 'warning' ? 'span' : 'code', spelt(item.text)))
}

/** @param {Item} item */
function ToolCall({ name, text, result, outcome, at, endedAt }) {
  const [chosen, setChosen] = useState(null)
  const parsed = parsedOrNull(text)
  const command = name === 'shell' && typeof parsed?.command === 'string' ? parsed.command : null
  const brief = command ?? text
  const fitsSummary = brief.length <= SUMMARY_CHARS && !brief.includes('\n')
  const open = chosen ?? (result.length > 0 && result.length <= BRIEF_CHARS)
  function onClick(event) {
    event.preventDefault()
    setChosen(!open)
  }
  return h(
    'details',
    { class: `tool ${OUTCOMES[outcome] ?? 'running'}`, open },
    h(
      'summary',
      { onClick },
      el('i.dot'),
      el('b', command === null ? spelt(name) : '$'),
      el(open && fitsSummary ? 'code.unfolded' : 'code', spelt(brief.slice(0, SUMMARY_CHARS))),
      el('span.outcome', outcome === 'succeeded' ? duration(endedAt - at) : (outcome ?? 'running')),
    ),
    open && !fitsSummary && el('pre', spelt(command ?? (parsed ? JSON.stringify(parsed, null, 2) : text))),
    open && (result ? el('pre', harmless(result).trimEnd()) : el('pre.quiet', outcome ? 'No output' : 'No result yet')),
  )
}
