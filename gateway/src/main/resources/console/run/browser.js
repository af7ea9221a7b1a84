import { h } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { startService } from '../api/sandbox.js'
import { el } from '../lib/dom.js'
import { useAction } from '../lib/hooks.js'
import { ActionButton, button, empty } from '../parts/basics.js'
import { refused, underWay, withoutSandbox } from './sandbox.js'

/** @typedef {{ run: import('../api/types.js').Run, ports?: Record<string, number> }} Props */

const RENEW_AT_SHARE = 0.8
const MIN_RENEW_MS = 1000

/** @param {Props} props */
export const Browser = (props) => withoutSandbox(props.run) ?? h(Services, props)

/** Asking again would start a browser that has ended, so the URL is renewed only while someone may be looking. */
function useScreen(runId) {
  const [screen, setScreen] = useState(null)
  const { busy, error, start } = useAction()
  const show = () => start(async () => setScreen(await startService(runId, 'browser')))
  const hide = () => setScreen(null)
  useEffect(() => {
    if (!screen || busy || error) return
    const delay = Math.max(MIN_RENEW_MS, screen.lastsMs * RENEW_AT_SHARE)
    const timer = setTimeout(() => (document.hidden ? hide() : show()), delay)
    return () => clearTimeout(timer)
  }, [screen, busy])
  return { url: screen?.url, busy, error, show }
}

/** @param {Props} props */
function Services({ run: { runId }, ports = {} }) {
  const screen = useScreen(runId)
  const opener = (name, label) =>
    h(ActionButton, { key: name, label, kind: 'plain outward', action: () => openApart(runId, name) })
  return el(
    'div.holder.services',
    el(
      'div.toolbar',
      el('span.quiet', 'Open in a new tab'),
      el(
        'div.row',
        opener('browser', 'Browser'),
        opener('editor', 'Editor'),
        Object.entries(ports).map(([name, port]) => opener(name, `${name} :${port}`)),
      ),
    ),
    view(screen),
  )
}

function view({ url, busy, error, show }) {
  if (error) return refused(error, show)
  if (url) {
    // The frame keeps its own origin, which is not the console's. It can neither leave, open windows nor download.
    // The key makes a new frame for a new URL, which would otherwise be a step in the history.
    const sandbox = 'allow-scripts allow-same-origin'
    return h('iframe', { key: url, class: 'screen', sandbox, src: url, title: "The sandbox's browser" })
  }
  if (busy) return underWay('Starting the browser…')
  return empty(
    "The sandbox's browser",
    el('p', 'Watch the Chromium that the agent drives. If it is not running, this starts it.'),
    button('Show the browser', show, 'primary'),
  )
}

/** The tab is opened first: by the time that a service has started, it would count as a pop-up. */
async function openApart(runId, name) {
  const tab = open()
  if (!tab) throw new Error('Allow this page to open pop-ups, and try again.')
  tab.opener = null
  tab.document.body.textContent = `Starting ${name}…`
  try {
    tab.location.replace((await startService(runId, name)).url)
  } catch (error) {
    tab.close()
    throw error
  }
}
