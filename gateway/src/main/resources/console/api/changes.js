// One watch on all runs, which every page shares.
import { Store } from '../lib/store.js'
import { follow } from './socket.js'

/** @type {Store<'connecting' | 'live' | 'reconnecting'>} */
export const connection = new Store('connecting')

/**
 * The run that changed last. It is set to null when a watch begins, as anything may have changed before that.
 *
 * @type {Store<import('./types.js').Run | null>}
 */
export const changes = new Store(null)

export function watchRuns() {
  connection.set('connecting')
  return follow(
    () => ({ op: 'watch' }),
    (frame) => {
      if (frame.type === 'ok') connection.set('live')
      changes.set(frame.run ?? null)
    },
    () => connection.set('reconnecting'),
  )
}
