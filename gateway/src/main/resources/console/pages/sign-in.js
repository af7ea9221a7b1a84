import { h } from 'preact'
import { signIn } from '../api/session.js'
import { el } from '../lib/dom.js'
import { useTitle } from '../lib/hooks.js'
import { problem } from '../parts/basics.js'

/** @param {{ notice?: string }} props */
export function SignIn({ notice }) {
  useTitle('Sign in')
  function onSubmit(event) {
    event.preventDefault()
    signIn(event.target.elements.token.value.trim())
  }
  return el(
    'main.door',
    h(
      'form',
      { class: 'card stack', onSubmit },
      h('img', { src: 'console/icon.svg', alt: '' }),
      el('h1', 'Sign in to Reins'),
      el('p.quiet', 'Paste a token, or open the link that ', el('code', 'reins console'), ' prints.'),
      problem(notice && new Error(notice)),
      el(
        'label.field',
        el('span', 'Token'),
        h('input', { name: 'token', type: 'password', autocomplete: 'off', required: true, autofocus: true }),
      ),
      el('button.button.primary', 'Sign in'),
    ),
  )
}
