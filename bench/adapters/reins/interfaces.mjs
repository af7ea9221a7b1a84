// The ways to read a run from Reins. Each is an adapter's attach(), and may need the run to have a harness.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { attachment, nowUs, sseAttachment } from '../../lib.mjs'

/** More than the entries that follow a run's last line. */
const CLOSING_ENTRIES = 20
const LAST_EVENT = /^\S+ \{"type":"RUN_(FINISHED|ERROR)"/

/** The last event repeats the last message, as the run's result. */
const withoutResult = (attach) => (id, onLine) => attach(id, (line) => LAST_EVENT.test(line) || onLine(line))

/** Returns a function that takes entries and calls onLine for each whole line of stdout. */
function stdoutLines(onLine) {
  let partial = ''
  return ({ kind, text, base64, more }) => {
    if (kind !== 'stdout') return
    partial += text ?? Buffer.from(base64, 'base64').toString('latin1')
    if (more) return
    onLine(partial)
    partial = ''
  }
}

function outputOf([program, ...args], onLine) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'ignore'] })
  return { ...attachment(child.stdout, onLine), close: () => child.kill() }
}

export function interfaces({ program, data, call, connect, find, finished, submittedAt }) {
  const position = async (id, last) => (last ? Math.max(0, (await find(id)).lastSeq - last - CLOSING_ENTRIES) : 0)

  async function ws(runId, onLine, { last }) {
    const after = await position(runId, last)
    const onEntry = stdoutLines(onLine)
    const socket = await connect((frame) =>
      frame.type === 'entries' ? frame.entries.forEach(onEntry) : socket.close(),
    )
    socket.send(JSON.stringify({ op: 'attach', runId, after }))
    return {
      ended: new Promise((resolve) => socket.on('close', resolve)),
      pause: () => socket.pause(),
      resume: () => socket.resume(),
      close: () => socket.terminate(),
    }
  }

  const stdout = async (id, onLine, { last }) =>
    attachment(await call(`runs/${id}/stdout?follow=true&after=${await position(id, last)}`), onLine)

  const entries = (accept, prefix) => async (id, onLine) => {
    const onEntry = stdoutLines(onLine)
    const response = await call(`runs/${id}/journal?follow=true`, { headers: { accept } })
    return attachment(
      response,
      (line) => line.startsWith(`${prefix}{`) && onEntry(JSON.parse(line.slice(prefix.length))),
    )
  }

  const events = async (id, onLine) => sseAttachment(await call(`runs/${id}/events`), onLine)

  /** Passes on the run's records. An Avro value may hold newlines, so a record lasts until the next key. */
  function kcat(topic, offset, id, onLine) {
    let ours = false
    // With kcat's default queue, librdkafka pauses for a second whenever it is full.
    const queue = ['-X', 'queued.min.messages=10000000', '-X', 'queued.max.messages.kbytes=1048576']
    const command = ['stdbuf', '-oL', 'kcat', '-F', join(data, 'kcat.conf'), ...queue, '-qC', '-t', topic, '-o', offset]
    return outputOf([...command, '-f', '%k %s\\n'], (line) => {
      if (line.startsWith('default/')) ours = line.startsWith(id, 'default/'.length)
      if (ours) onLine(line)
    })
  }
  const topic = (name) => async (id, onLine) => kcat(name, `s@${submittedAt(id)}`, id, onLine)

  /** The run's state and its last event are one transaction, so only the topic's end need be read. */
  async function lastEventAt(id) {
    await finished(id)
    const seen = new EventTarget()
    const link = kcat(
      'reins.events',
      '-5',
      id,
      (line) => LAST_EVENT.test(line) && seen.dispatchEvent(new Event('last')),
    )
    await once(seen, 'last', { signal: AbortSignal.timeout(10_000) }).finally(link.close)
    return nowUs()
  }

  async function codex(id, onLine, options) {
    const completeAt = lastEventAt(id)
    completeAt.catch(() => {}) // only a flood waits for it
    return { ...(await stdout(id, onLine, options)), completeAt }
  }

  return {
    ws: { attach: ws },
    stdout: { attach: stdout },
    ndjson: { attach: entries('application/x-ndjson', '') },
    sse: { attach: entries('text/event-stream', 'data: ') },
    journal: { attach: topic('reins.journal') },
    cli: { attach: async (id, onLine) => outputOf([program, 'attach', id, '--data', data], onLine) },
    codex: { harness: 'codex', attach: codex },
    events: { harness: 'codex', attach: withoutResult(events) },
    topic: { harness: 'codex', attach: withoutResult(topic('reins.events')) },
  }
}
