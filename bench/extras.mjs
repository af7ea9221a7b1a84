// The long workloads, each for a server of its own. An adapter lists those that it can run. README.md describes them.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client, flood, ms, percentiles, replay, runOnce, tally } from './client.mjs'
import { inTurn, nowUs, times } from './lib.mjs'
import * as proc from './proc.mjs'

const MINUTE_US = 60e6
const SHORT_RUN = { agent: 'echo', lines: 1 }

/** Adds up the lines that several results lacked, repeated or reordered. */
function faults(results) {
  const sum = (name) => [name, results.reduce((total, result) => total + result[name], 0)]
  return Object.fromEntries(['missing', 'duplicated', 'reordered'].map(sum))
}

/** Runs to the end, which for Reins is the final state. */
async function complete(adapter, spec, deadline) {
  const client = await runOnce(adapter, spec, deadline)
  await adapter.finished?.(client.id)
  return client
}

/** A short run and a long one that print side by side, at rates that make them end together. */
async function bury(adapter) {
  const seconds = 25
  const until = nowUs() + 2 * MINUTE_US
  const startAt = nowUs() + 0.5e6
  const follow = async (lines, burst) =>
    Client.attach(adapter, await adapter.submit({ lines, burst, rate: lines / seconds, startAt }), lines)
  const bytesBefore = adapter.storedBytes?.()
  const [short, long] = await Promise.all([follow(1000, 1), follow(2_000_000, 200)])
  await short.finish(until)
  const amongLines = long.unique
  await long.finish(until)
  for (const { id } of [short, long]) await adapter.finished?.(id)
  const bytesPerLine = bytesBefore && Math.round((adapter.storedBytes() - bytesBefore) / (short.lines + long.lines))
  return { short, long, amongLines, bytesPerLine }
}

async function buried({ adapter, deadline, kept, resetMeter }) {
  if (!kept.has(bury)) kept.set(bury, await bury(adapter))
  const { short, long, ...history } = kept.get(bury)
  await adapter.services.server.restart()
  await resetMeter()
  const whole = await replay(adapter, short.id, short.lines, deadline())
  const tail = await replay(adapter, long.id, long.lines, deadline(), 100)
  return { buriedMs: whole.lastLineMs, tailMs: tail.lastLineMs, ...history, ...faults([whole, tail]) }
}

async function breadth({ adapter, rate }) {
  const [runs, viewersPerRun, seconds] = [500, 10, 10]
  const spec = { agent: 'perl', lines: rate * 180, rate, tag: randomUUID() }
  const server = proc.serverPids(adapter)
  const others = new Set(proc.allPids())
  const holdings = async () => ({
    heapMb: await adapter.heapMb?.(),
    threads: proc.threads(server),
    descriptors: proc.descriptors(server),
  })
  const isLive = (client) => client.latencies.at(-1) < 1e6
  /** Attaches clients, and waits until each gets its lines within a second. */
  async function gather(count, width, idOf) {
    const began = nowUs()
    const clients = await inTurn(count, width, async (i) => Client.attach(adapter, await idOf(i), spec.lines))
    while (!clients.every(isLive) && nowUs() < began + MINUTE_US) await sleep(100)
    return [clients, proc.round((nowUs() - began) / 1e6)]
  }

  const empty = await holdings()
  const [first, startedS] = await gather(runs, 8, () => adapter.submit(spec))
  const narrow = await holdings()
  const [more, attachedS] = await gather(runs * (viewersPerRun - 1), 200, (i) => first[i % runs].id)
  const clients = [...first, ...more]
  const agents = proc.allPids().filter((pid) => !others.has(pid))
  const agentsCpu = proc.cpuShare(agents)
  await sleep(2000) // reading thousands of processes held the clients up

  const [serverCpu, driverCpu] = [server, [process.pid]].map(proc.cpuShare)
  for (const client of clients) client.latencies = []
  await sleep(seconds * 1000)
  // The runs are still printing. A line is missing if a later one came, or if it is over a second late.
  const lacks = ({ highest, unique, latencies }) =>
    highest + 1 - unique + Math.max(0, rate * (seconds - 1) - latencies.length)
  const result = {
    ...percentiles(clients.flatMap((client) => client.latencies)),
    ...tally(clients),
    missing: clients.reduce((total, client) => total + lacks(client), 0),
    startedS,
    attachedS,
    rssMb: proc.peakRssMb(server),
    cpuPercent: serverCpu(),
    driverCpuPercent: driverCpu(),
    agentsCpuPercent: agentsCpu(),
    agentProcesses: agents.length,
    agentsPssMb: proc.pssMb(agents),
  }
  const steps = [empty, narrow, await holdings()]
  for (const name of Object.keys(empty)) result[`${name}Steps`] = steps.map((step) => step[name] ?? '-').join(' / ')
  for (const client of clients) client.link.close()
  for (const pid of agents) {
    const words = proc.programOf(pid)
    if (words[0] === 'perl' && words.includes(spec.tag)) process.kill(pid, 'SIGUSR1')
  }
  return result
}

/** Submits on the clock, whether or not earlier runs have ended, and counts once the first seconds have passed. */
async function short({ adapter, deadline, resetMeter }) {
  const [rate, leadSeconds, seconds] = [50, 5, 20]
  await inTurn(200, 8, () => complete(adapter, SHORT_RUN, deadline()))
  await resetMeter()
  const began = nowUs()
  const done = []
  const waits = []
  let refused = 0
  let lead
  for (let n = 0; n < rate * (leadSeconds + seconds); n++) {
    await sleep(Math.max(0, (began + (n * 1e6) / rate - nowUs()) / 1000))
    if (n === rate * leadSeconds) lead = { at: nowUs(), done: done.length, backlog: n - done.length }
    const sent = nowUs()
    complete(adapter, SHORT_RUN, sent + MINUTE_US).then(
      (client) => {
        done.push(client)
        waits.push(client.firstAt - sent)
      },
      () => refused++,
    )
  }
  const backlog = rate * (leadSeconds + seconds) - done.length
  return {
    runsPerS: proc.round(((done.length - lead.done) * 1e6) / (nowUs() - lead.at)),
    backlogGrowth: backlog - lead.backlog,
    backlog,
    refused,
    ...percentiles(waits),
    ...tally(done),
  }
}

/** Names the ratios of time and heap between a job and one ten times its size. */
const compare = (name, [small, large]) => ({
  [`${name}Ms`]: `${small.tookMs} / ${large.tookMs}`,
  [`${name}Time`]: proc.round(large.tookMs / small.tookMs),
  ...(small.heapMb && {
    [`${name}HeapMb`]: `${small.heapMb} / ${large.heapMb}`,
    [`${name}Heap`]: proc.round(large.heapMb / small.heapMb),
  }),
})

async function growth({ adapter }) {
  const until = () => nowUs() + MINUTE_US
  const jobs = {
    lines: (factor) => times(1, () => complete(adapter, { lines: 50_000 * factor }, until())),
    size: (factor) => times(1, () => complete(adapter, { lines: 500, size: 30_000 * factor, burst: 1 }, until())),
    runs: (factor) => times(20 * factor, () => complete(adapter, SHORT_RUN, until())),
  }
  const result = {}
  const tallies = []
  for (const [name, job] of Object.entries(jobs)) {
    await job(1) // a cold small job would flatter the ratio
    await job(1)
    const sizes = []
    for (const factor of [1, 10]) {
      await proc.calm(proc.serverPids(adapter))
      const began = nowUs()
      const clients = await job(factor)
      tallies.push(tally(clients))
      const tookMs = ms(Math.max(...clients.map((client) => client.lastAt)) - began)
      sizes.push({ tookMs, heapMb: await adapter.heapMb?.() })
    }
    Object.assign(result, compare(name, sizes))
  }
  return { ...result, ...faults(tallies) }
}

/** Times a restart and a replay of the oldest run, with 10 runs of 10,000 lines stored and then with 100. */
async function history({ adapter, deadline }) {
  const lines = 10_000
  const stored = []
  const sizes = []
  for (const runs of [10, 100]) {
    stored.push(...(await inTurn(runs - stored.length, 4, () => complete(adapter, { lines }, deadline()))))
    const began = nowUs()
    await adapter.services.server.restart()
    const read = await replay(adapter, stored[0].id, lines, deadline())
    const tookMs = ms(nowUs() - began)
    await proc.calm(proc.serverPids(adapter))
    sizes.push({ ...read, tookMs, heapMb: await adapter.heapMb?.() })
  }
  return { ...compare('history', sizes), ...faults(sizes) }
}

async function rest({ adapter, lines, deadline, readyMs }) {
  const server = proc.serverPids(adapter)
  async function idle(name) {
    await sleep(5000)
    const share = proc.cpuShare(server)
    await sleep(10_000)
    return { [`${name}CpuPercent`]: share(), [`${name}RssMb`]: proc.rssMb(server) }
  }
  const unused = await idle('new')
  const floods = await inTurn(3, 1, () => flood(adapter, { lines }, deadline()))
  const [coldLinesPerS, , warmLinesPerS] = floods.map((result) => result.linesPerS)
  const coldShare = proc.round(coldLinesPerS / warmLinesPerS)
  return { readyMs, ...unused, ...(await idle('used')), coldShare, coldLinesPerS, warmLinesPerS, ...faults(floods) }
}

/** "cold" ones get no warm-up, and "settings" go to the adapter. */
export const EXTRAS = {
  buried: { run: buried, cold: true },
  breadth: { run: breadth, settings: { slots: 500 } },
  short: { run: short, settings: { slots: 500 } },
  growth: { run: growth },
  history: { run: history, cold: true },
  rest: { run: rest, cold: true },
}
