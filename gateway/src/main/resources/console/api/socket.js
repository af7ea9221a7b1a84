import { onRefused, session } from './session.js'

const FIRST_RETRY_MS = 250
const LAST_RETRY_MS = 3000
const PROBE_MS = 15_000

/**
 * Keeps one op going on a socket of its own, until its run ends or is gone.
 *
 * @param {() => object} op asked anew for each connection, so that it resumes where the last one stopped
 * @param {(frame: any) => void} onFrame
 * @param {() => void} [onDrop]
 * @returns {() => void} how to stop
 */
export function follow(op, onFrame, onDrop) {
  const { token } = session.value
  const address = new URL('v1/ws', location.href)
  address.protocol = address.protocol.replace('http', 'ws')
  let retryMs = FIRST_RETRY_MS
  /** @type {WebSocket} */
  let socket
  let timer = 0

  function stop() {
    clearTimeout(timer)
    socket.onmessage = socket.onclose = null
    // Closing a socket that is still connecting counts as an error.
    socket.onopen = ({ target }) => target.close()
    if (socket.readyState === WebSocket.OPEN) socket.close()
  }

  function retry() {
    stop()
    onDrop?.()
    timer = setTimeout(connect, retryMs * (0.5 + Math.random() / 2))
    retryMs = Math.min(LAST_RETRY_MS, retryMs * 2)
  }

  /** A page cannot see pings, and a lost network closes nothing, so silence is met with an op that has an answer. */
  function authorise() {
    socket.send(JSON.stringify({ op: 'auth', token, id: 'auth' }))
    timer = setTimeout(retry, PROBE_MS)
  }

  /** @param {MessageEvent<string>} message */
  function receive({ data }) {
    clearTimeout(timer)
    timer = setTimeout(authorise, PROBE_MS)
    const frame = JSON.parse(data)
    if (frame.code === 'unauthorized') {
      stop()
      onRefused(token)
    } else if (frame.type === 'error' && frame.code !== 'not_found') {
      retry()
    } else if (frame.id !== 'auth') {
      retryMs = FIRST_RETRY_MS
      if (frame.type === 'end' || frame.type === 'error') stop()
      onFrame(frame)
    }
  }

  function connect() {
    socket = new WebSocket(address)
    timer = setTimeout(retry, PROBE_MS)
    socket.onopen = () => {
      clearTimeout(timer)
      authorise()
      socket.send(JSON.stringify(op()))
    }
    socket.onmessage = receive
    socket.onclose = retry
  }

  connect()
  return stop
}
