import { h } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { connection, watchRuns } from '../api/changes.js'
import { session, signOut } from '../api/session.js'
import { el } from '../lib/dom.js'
import { useRedraw, useStore } from '../lib/hooks.js'
import { currentRoute, link } from '../lib/route.js'
import { button, empty } from '../parts/basics.js'
import { NewRun } from './new-run.js'
import { RunPage } from './run.js'
import { RunList } from './runs.js'
import { SignIn } from './sign-in.js'

const CONNECTION = {
  connecting: ['queued', 'Connecting'],
  live: ['succeeded', 'Live'],
  reconnecting: ['waiting', 'Reconnecting'],
}

export function App() {
  const { token, notice } = useStore(session)
  return token ? h(Shell, { key: token }) : h(SignIn, { notice })
}

function page({ parts: [name, runId, tab], parameters }) {
  if (!name) return h(RunList, { parameters })
  if (name === 'new') return h(NewRun, { key: String(parameters), parameters })
  if (name === 'runs' && runId) return h(RunPage, { key: runId, runId, tab, parameters })
  return empty('There is no such page', h('a', { href: link('') }, 'See all runs'))
}

function Shell() {
  const redraw = useRedraw()
  const main = useRef(null)
  const route = currentRoute()
  const [name, runId] = route.parts
  const [colour, state] = CONNECTION[useStore(connection)]

  useLayoutEffect(watchRuns, [])
  useLayoutEffect(() => {
    addEventListener('hashchange', redraw)
    return () => removeEventListener('hashchange', redraw)
  }, [])
  useLayoutEffect(() => {
    // The link that was followed may be gone, and the keyboard's place with it.
    main.current.focus({ preventScroll: true })
    scrollTo(0, 0)
  }, [name, runId])

  return [
    el(
      'header.top',
      h('a', { class: 'brand', href: link('') }, h('img', { src: 'console/icon.svg', alt: '' }), 'Reins'),
      el(
        'nav',
        h('a', { href: link(''), 'aria-current': name ? undefined : 'page' }, 'Runs'),
        h('a', { href: link('new'), 'aria-current': name === 'new' ? 'page' : undefined }, 'New run'),
      ),
      h('span', { class: `connection ${colour}`, role: 'status' }, el('i.dot'), el('span', state)),
      button('Sign out', () => signOut(), 'plain'),
    ),
    h('main', { ref: main, tabIndex: -1 }, page(route)),
  ]
}
