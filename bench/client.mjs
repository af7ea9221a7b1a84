// An attached client, and the checking and statistics that the workloads share.
import { setTimeout as sleep } from 'node:timers/promises'
import { nowUs } from './lib.mjs'

const QUIET_US = 3e6 // a client that has had lines and then none for this long is given up on
export const ms = (us) => (Number.isFinite(us) ? Math.round(us / 100) / 10 : null)

export function percentiles(values) {
  const sorted = Float64Array.from(values).sort()
  const at = (p) => ms(sorted[Math.ceil(p * sorted.length) - 1])
  return { p50Ms: at(0.5), p99Ms: at(0.99), maxMs: at(1) }
}

/** One attached client: checks the numbering and times every line. */
export class Client {
  unique = 0
  duplicated = 0
  reordered = 0
  highest = -1
  latencies = []

  /** With "last", it wants only that many of the run's lines. */
  static async attach(adapter, id, total, { inspect, last } = {}) {
    const lines = last ?? total
    const client = Object.assign(new Client(), {
      id,
      lines,
      skipped: total - lines,
      inspect,
      seen: new Uint8Array(lines),
    })
    client.link = await adapter.attach(id, (text) => client.#onLine(text), { last })
    client.attachedAt = nowUs()
    client.link.ended.then(() => (client.ended = true))
    return client
  }

  #onLine(text) {
    const mark = /@@(\d+):(\d+)@@/.exec(text)
    const n = mark ? +mark[1] - this.skipped : -1
    if (n < 0) return
    this.lastAt = nowUs()
    this.firstAt ??= this.lastAt
    if (this.seen[n]) return void this.duplicated++
    this.seen[n] = 1
    this.unique++
    if (n < this.highest) this.reordered++
    else this.highest = n
    this.latencies.push(this.lastAt - mark[2])
    this.inspect?.(n, text)
  }

  /** Reads until every line is in, the stream ends or goes quiet, or the deadline passes. */
  async finish(deadline, quietUs = QUIET_US) {
    const began = nowUs()
    while (!this.ended && this.unique < this.lines) {
      if (this.lastAt && nowUs() - Math.max(this.lastAt, began) > quietUs) break
      this.timedOut = nowUs() > deadline
      if (this.timedOut) break
      await sleep(25)
    }
    await sleep(25) // room for a trailing duplicate
    this.link.close()
    return this
  }
}

/** "missing" is lines lost, or with timedOut, lines that had not arrived yet. */
export function tally(clients) {
  const sum = (pick) => clients.reduce((total, client) => total + pick(client), 0)
  return {
    received: sum((c) => c.unique),
    missing: sum((c) => c.lines - c.unique),
    duplicated: sum((c) => c.duplicated),
    reordered: sum((c) => c.reordered),
    ...(clients.some((c) => c.timedOut) && { timedOut: true }),
  }
}

export async function runOnce(adapter, spec, deadline, inspect) {
  const client = await Client.attach(adapter, await adapter.submit(spec), spec.lines, { inspect })
  return client.finish(deadline)
}

/** One run that prints as fast as it can, from the request to the last line. */
export async function flood(adapter, spec, deadline) {
  const began = nowUs()
  const client = await runOnce(adapter, spec, deadline)
  const took = Math.max(client.lastAt, (await client.link.completeAt) ?? 0) - began
  await adapter.finished?.(client.id)
  return {
    id: client.id,
    lastLineMs: ms(took),
    linesPerS: Math.round((client.unique * 1e6) / took),
    ...tally([client]),
  }
}

/** Reads a finished run. */
export async function replay(adapter, id, lines, deadline, last) {
  const began = nowUs()
  const client = await (await Client.attach(adapter, id, lines, { last })).finish(deadline)
  return { firstLineMs: ms(client.firstAt - began), lastLineMs: ms(client.lastAt - began), ...tally([client]) }
}
