// What a long queue and a long history cost. Needs kcat.
//
//   node scale.mjs history [RUNS]   submit and list, on an empty server and with RUNS finished runs stored
//   node scale.mjs queue [RUNS]     queues RUNS real runs, lets them drain, and checks their order and every limit
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { benchFile, nowUs, readText, request } from './lib.mjs'

const SLOTS = 16
const MAX_RUNNING = 3
const dir = mkdtempSync(join(tmpdir(), 'bench-'))
const [data, worker, config] = ['data', 'worker', 'config.json'].map((name) => join(dir, name))
const reins = (...args) => execFileSync(benchFile('../bin/reins'), args, { stdio: 'ignore' })
const kcat = (args, input) =>
  execFileSync('kcat', ['-q', ...args], {
    env: { ...process.env, KCAT_CONFIG: join(data, 'kcat.conf') },
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  })
const send = (commands) =>
  kcat(['-P', '-t', 'reins.commands'], commands.map((command) => JSON.stringify(command)).join('\n'))
const job = (fields) => ({ harness: 'exec', command: ['true'], ...fields })

async function call(path, body) {
  const { url, token } = JSON.parse(readFileSync(join(data, 'server.json'), 'utf8'))
  const options = {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}` },
    body: body && JSON.stringify(body),
  }
  return JSON.parse(await readText(await request(`${url}/v1/${path}`, options)))
}

async function until(condition) {
  for (const deadline = Date.now() + 3600e3; !(await condition().catch(() => false)); await sleep(200)) {
    if (Date.now() > deadline) throw new Error('gave up after an hour')
  }
}

async function medianMs(action) {
  const times = []
  for (let i = 0; i < 301; i++) {
    const began = nowUs()
    await action()
    times.push(nowUs() - began)
  }
  return Math.round(times.sort((a, b) => a - b)[150] / 10) / 100
}

/** The submitted runs go to a pool with no launcher, so that only their admission is timed. */
const measure = async () => ({
  submit: await medianMs(() => call('runs', job({ pool: 'nobody', labels: { kind: 'probe' } }))),
  list: await medianMs(() => call('runs')),
  'list by status': await medianMs(() => call('runs?status=running,waiting')),
  'list by label': await medianMs(() => call('runs?label=kind=absent')),
})

async function history(runs = 100_000) {
  reins('up', '--detach', '--port', '0', '--data', data)
  for (let i = 0; i < 3; i++) await measure()
  const empty = await measure()
  const ids = Array.from({ length: runs }, (_, i) => `old-${i}`)
  send(
    ids.flatMap((runId) => [
      { op: 'submit', request: job({ runId, pool: 'nobody' }) },
      { op: 'cancel', runId },
    ]),
  )
  await until(async () => (await call(`runs/${ids.at(-1)}`)).status === 'cancelled')
  await measure()
  console.table({ 'empty (ms)': empty, [`${runs} stored (ms)`]: await measure() })
}

async function queue(runs = 10_000) {
  writeFileSync(config, JSON.stringify({ launcher: { slots: SLOTS }, tenants: { small: { maxRunning: MAX_RUNNING } } }))
  reins('up', '--detach', '--port', '0', '--data', data, '--config', config, '--roles', 'kafka,gateway,projector')
  const commands = Array.from({ length: runs }, (_, i) => ({
    op: 'submit',
    tenant: i % 10 === 1 ? 'small' : 'default',
    request: job({
      runId: `r-${i}`,
      priority: (i * 7919) % 13,
      concurrencyKey: i % 10 === 2 ? `k${i % 7}` : undefined,
    }),
  }))
  send([...commands, { op: 'submit', request: job({ runId: 'last', priority: -1 }) }])
  await until(async () => (await call('runs/last')).status === 'queued')
  reins(
    'up',
    '--detach',
    '--data',
    worker,
    '--config',
    config,
    '--roles',
    'launcher',
    '--kafka',
    join(data, 'kafka.properties'),
  )
  const began = nowUs()
  await until(async () => (await call('runs?status=queued,preparing,running&limit=1')).runs.length === 0)
  const seconds = (nowUs() - began) / 1e6

  // The assignments topic is the exact record of what was running when.
  const waiting = new Set(commands.toSorted((a, b) => b.request.priority - a.request.priority))
  const byKey = new Map(commands.map((command) => [`${command.tenant}/${command.request.runId}`, command]))
  const running = new Set()
  const mayStart = ({ tenant, request: { concurrencyKey } }) =>
    running.size < SLOTS &&
    (tenant !== 'small' || [...running].filter((other) => other.tenant === 'small').length < MAX_RUNNING) &&
    !(concurrencyKey && [...running].some((other) => other.request.concurrencyKey === concurrencyKey))
  let outOfTurnOrOverALimit = 0
  for (const line of kcat(['-C', '-t', 'reins.assignments', '-e', '-f', '%k %S\n']).trim().split('\n')) {
    const [key, size] = line.split(' ')
    const command = byKey.get(key)
    if (size === '-1') running.delete(command)
    else if (waiting.has(command)) {
      let due
      for (due of waiting) if (mayStart(due)) break
      if (due !== command || !mayStart(command)) outOfTurnOrOverALimit++
      waiting.delete(command)
      running.add(command)
    }
  }
  const failed = (await call('runs?status=failed&limit=1000')).runs.length
  console.table([
    {
      runs,
      neverStarted: waiting.size,
      failed,
      outOfTurnOrOverALimit,
      seconds: Math.round(seconds),
      runsPerS: Math.round(runs / seconds),
    },
  ])
}

const [name, count] = process.argv.slice(2)
try {
  await ({ history, queue }[name] ?? (() => console.error('usage: node scale.mjs history|queue [RUNS]')))(
    count && +count,
  )
} finally {
  for (const directory of [worker, data]) reins('down', '--data', directory)
  rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
}
