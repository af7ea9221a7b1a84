import { h } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import { changes } from '../api/changes.js'
import { get, post, runPath } from '../api/http.js'
import { follow } from '../api/socket.js'
import { el } from '../lib/dom.js'
import { number } from '../lib/format.js'
import { useLoad, useRedraw, useTitle } from '../lib/hooks.js'
import { link } from '../lib/route.js'
import { spelt } from '../lib/text.js'
import { remedy } from '../model/remedies.js'
import { Transcript } from '../model/transcript.js'
import { ActionButton, badge, button, empty, labelLinks, loading, problem, worded } from '../parts/basics.js'
import { Activity } from '../run/activity.js'
import { Artifacts } from '../run/artifacts.js'
import { Browser } from '../run/browser.js'
import { Diff } from '../run/diff.js'
import { Facts } from '../run/facts.js'
import { Files } from '../run/files.js'
import { JournalView } from '../run/journal.js'

/** @typedef {import('../api/types.js').Run} Run */

const DRAW_MS = 50

/** The watch's word is never older than an answer that was on its way, or else a later one follows. */
function useRun(runId) {
  const [watched, setWatched] = useState(null)
  const { value, error, reload } = useLoad(async (signal) => {
    let overtaken = false
    const stop = changes.listen((run) => {
      overtaken ||= run?.runId === runId
    })
    const run = await get(runPath(runId), signal).finally(stop)
    if (!overtaken) setWatched(run)
    return run
  }, runId)
  useLayoutEffect(() => changes.listen((run) => (run ? run.runId === runId && setWatched(run) : reload())), [])
  return { run: watched ?? value, error, reload }
}

function useTranscript(runId) {
  const [transcript] = useState(() => new Transcript())
  const redraw = useRedraw()
  useLayoutEffect(() => {
    let lastEventId
    let drawDue = false
    return follow(
      () => ({ op: 'attach', view: 'events', runId, lastEventId }),
      (frame) => {
        lastEventId = frame.lastEventId ?? lastEventId
        for (const event of frame.events ?? []) transcript.add(event)
        if (drawDue) return
        drawDue = true
        setTimeout(() => {
          drawDue = false
          redraw()
        }, DRAW_MS)
      },
    )
  }, [])
  return transcript
}

/** @param {{ runId: string, tab?: string, parameters: URLSearchParams }} props */
export function RunPage({ runId, tab, parameters }) {
  const { run, error, reload } = useRun(runId)
  useTitle(run ? `${runId} · ${run.status}` : runId)
  if (error?.code === 'not_found') {
    return empty('There is no such run', el('p', error.message), h('a', { href: link('') }, 'See all runs'))
  }
  return run ? h(Loaded, { run, tab, parameters }) : el('div.page', problem(error, reload) ?? loading())
}

/** @param {{ run: Run, tab?: string, parameters: URLSearchParams }} props */
function Loaded({ run, tab, parameters }) {
  const transcript = useTranscript(run.runId)
  const request = useLoad((signal) => get(`${runPath(run.runId)}/request`, signal), run.runId)
  const tabs = [
    run.harness !== 'exec' && ['activity', 0, () => h(Activity, { run, transcript, prompt: request.value?.prompt })],
    ['journal', run.lastSeq, () => h(JournalView, { run, chosen: Number(parameters.get('entry')) })],
    ['changes', run.changes?.files, () => h(Diff, { run })],
    ['artifacts', run.artifacts?.length, () => h(Artifacts, { run })],
    ['files', 0, () => h(Files, { run, path: parameters.get('path') ?? '' })],
    ['browser', 0, () => h(Browser, { run, ports: request.value?.sandbox?.ports })],
    ['request', 0, () => requestView(request)],
  ].filter(Boolean)
  const [current, , view] = tabs.find(([name]) => name === tab) ?? tabs[0]
  return el(
    'div.page.run',
    heading(run, request.value),
    run.approvals?.map((approval) => approvalNotice(run, approval)),
    run.error && errorNotice(run.error),
    el(
      'div.columns',
      el(
        'section.card.flush.panel',
        h(
          'nav',
          { class: 'tabs', 'aria-label': 'Views of the run' },
          tabs.map(([name, count]) =>
            h(
              'a',
              { href: link(`runs/${run.runId}/${name}`), 'aria-current': name === current ? 'page' : undefined },
              name[0].toUpperCase() + name.slice(1),
              count > 0 && el('span.count', number(count)),
            ),
          ),
        ),
        view(),
      ),
      h(Facts, { run, request: request.value, steps: transcript.steps }),
    ),
  )
}

function heading(run, request) {
  const { runId } = run
  return el(
    'div.heading',
    el('div.row', el('h1.id', runId), h('span', { role: 'status' }, badge(run.status)), labelLinks(run.labels)),
    el(
      'div.row',
      !run.finishedAt && h(Cancel, { runId }),
      request && run.finishedAt && h('a', { class: 'button', href: link('new', { again: runId }) }, 'Run again'),
      request &&
        run.threadId &&
        h(
          'a',
          { class: `button ${run.finishedAt ? 'primary' : ''}`, href: link('new', { follow: runId }) },
          'Follow up',
        ),
    ),
  )
}

/** It takes two presses, as a run that is cancelled cannot go on. */
function Cancel({ runId }) {
  const [asking, setAsking] = useState(false)
  return [
    asking &&
      h(ActionButton, { label: 'Yes, cancel it', kind: 'danger', action: () => post(`${runPath(runId)}/cancel`) }),
    button(asking ? 'Keep running' : 'Cancel run', () => setAsking(!asking)),
  ]
}

function approvalNotice(run, { id, command }) {
  const answer = (allow) => () => post(`${runPath(run.runId)}/approvals/${encodeURIComponent(id)}`, { allow })
  return h(
    'section',
    { key: id, class: 'notice waiting approval', role: 'alert' },
    el('div', el('h2', 'The agent asks to run'), el('pre', spelt(command))),
    el(
      'div.row',
      h(ActionButton, { label: 'Deny', action: answer(false) }),
      h(ActionButton, { label: 'Approve', kind: 'primary', action: answer(true) }),
    ),
  )
}

const errorNotice = (error) =>
  el(
    'section.notice.failed',
    el('h2', 'The run failed ', el('code', error.code)),
    el('p.message', worded(error.message)),
    el('p.quiet', worded(remedy(error))),
  )

const requestView = ({ value, error, reload }) =>
  h(
    'div',
    { class: 'scroll padded', tabIndex: 0, role: 'region', 'aria-label': 'Request' },
    problem(error, reload) ?? (value ? el('pre', spelt(JSON.stringify(value, null, 2))) : loading()),
  )
