// The token. It is kept for the whole browser, so that a shared link opens in a new tab with no token of its own.
import { Store } from '../lib/store.js'

const KEY = 'reins.token'

/** @type {Store<{ token: string | null, notice?: string }>} */
export const session = new Store({ token: localStorage.getItem(KEY) })

addEventListener('storage', ({ key, newValue }) => key === KEY && session.set({ token: newValue }))

/** @param {string} token */
export function signIn(token) {
  if (!/^[!-~]+$/.test(token)) {
    session.set({ token: null, notice: 'A token has only visible ASCII characters, and no spaces.' })
    return
  }
  localStorage.setItem(KEY, token)
  session.set({ token })
}

/** @param {string} [notice] why, if the user did not ask */
export function signOut(notice) {
  localStorage.removeItem(KEY)
  session.set({ token: null, notice })
}

/** @param {string | null} token one that the gateway refused, which may have been replaced since */
export function onRefused(token) {
  if (token === session.value.token) signOut('The gateway refused that token. It is wrong or has expired.')
}

export function takeTokenFromAddress() {
  const token = location.hash.startsWith('#token=') && new URLSearchParams(location.hash.slice(1)).get('token')
  if (token) {
    history.replaceState(null, '', '#/')
    signIn(token)
  }
}
