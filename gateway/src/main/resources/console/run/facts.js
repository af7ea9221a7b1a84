// The column beside a run: its timeline, usage and details.
import { h } from 'preact'
import { el } from '../lib/dom.js'
import { date, dollars, duration, number, time } from '../lib/format.js'
import { useNow } from '../lib/hooks.js'
import { link } from '../lib/route.js'
import { spelt } from '../lib/text.js'
import { worded } from '../parts/basics.js'

const PHASES = {
  queued: 'In the queue',
  preparing: 'Preparing',
  running: 'Agent at work',
  waiting: 'Waiting for approval',
}

/** @param {{ run: import('../api/types.js').Run, request?: import('../api/types.js').RunRequest, steps: import('../model/transcript.js').Step[] }} props */
export function Facts({ run, request, steps }) {
  const { usage, published } = run
  return h(
    'aside',
    { 'aria-label': 'About the run' },
    run.warnings?.length > 0 &&
      el(
        'section.notice.waiting',
        el('h2', 'Warnings'),
        run.warnings.map((text) => el('p', worded(text))),
      ),
    h(Timeline, { run, steps }),
    run.output !== undefined &&
      el('section.card', el('h2', 'Output'), el('pre', spelt(JSON.stringify(run.output, null, 2)))),
    usage &&
      list('Usage', {
        'Input tokens': number(usage.inputTokens),
        'Output tokens': number(usage.outputTokens),
        Cost: usage.costUsd === undefined ? undefined : dollars(usage.costUsd),
      }),
    list('Details', {
      Harness: run.harness,
      Model: request?.model,
      Command: request?.command?.join(' ').replace(/^(.{80}).+/su, '$1…'),
      Repository: request?.workspace?.source?.url,
      Thread: run.threadId && h('a', { href: link('', { threadId: run.threadId }) }, run.threadId),
      Created: date(run.createdAt),
      'Exit code': run.exitCode,
      Branch: published?.branch,
      Commit: published?.commit?.slice(0, 12),
    }),
  )
}

function list(title, facts) {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined)
  return el(
    'section.card',
    el('h2', title),
    el(
      'dl',
      known.map(([name, value]) => [el('dt', name), el('dd', typeof value === 'string' ? spelt(value) : value)]),
    ),
  )
}

function Timeline({ run, steps }) {
  const now = useNow(!run.finishedAt)
  const start = Date.parse(run.createdAt)
  const end = run.finishedAt ? Date.parse(run.finishedAt) : now
  const left = run.startedAt ? Date.parse(run.startedAt) : end
  const phases = [
    { status: 'queued', at: start, ms: left - start },
    ...steps.map((step, i) => ({ ...step, ms: (steps[i + 1]?.at ?? end) - step.at })),
  ]
  return el(
    'section.card',
    el('h2.spread', 'Timeline', el('span', duration(end - start))),
    h(
      'div',
      { class: 'bar', 'aria-hidden': true },
      phases.map(({ status, ms }) => h('i', { class: status, style: { flexGrow: Math.max(1, ms) } })),
    ),
    el(
      'ol.phases',
      phases.map(({ status, detail, at, ms }) =>
        h(
          'li',
          { class: status, title: time(at) },
          el('i.dot'),
          el('span', worded(detail ?? PHASES[status])),
          el('span.quiet', duration(ms)),
        ),
      ),
      run.finishedAt &&
        el(`li.last.${run.status}`, el('i.dot'), el('span', run.status), el('span.quiet', time(run.finishedAt))),
    ),
  )
}
