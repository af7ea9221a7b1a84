// How long a viewer's output pauses when a run's launcher is lost and a second on the same host takes over.
//
//   node takeover.mjs [ROUNDS] [exec|codex-acp]
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { attachment, benchFile, nowUs, readText, request } from './lib.mjs'

const AGENT = 'word=$SRANDOM; for ((i = 1; ; i++)); do echo $word $i; sleep 0.02; done'
const rounds = +(process.argv[2] ?? 3)
const harness = process.argv[3] ?? 'exec'
// The ACP agent is in mid-turn, streaming the same loop's output. Under a policy Codex waits for a command of any length.
const TASK =
  harness === 'exec'
    ? { command: ['bash', '-c', AGENT] }
    : { model: 'scripted', prompt: `RUN: ${AGENT}`, policy: { commands: { deny: ['sudo *'] } } }
const dir = mkdtempSync(join(tmpdir(), 'bench-'))
const servers = new Map()

async function until(what, condition) {
  for (const deadline = Date.now() + 60_000; !condition(); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`)
  }
}

async function up(name, ...options) {
  const server = spawn(benchFile('../bin/reins'), ['up', '--data', join(dir, name), '--port', '0', ...options])
  servers.set(name, server)
  server.log = ''
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (server.log += text))
  server.exited = once(server, 'exit')
  const file = join(dir, name, 'server.json')
  const info = () => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {})
  await until(`${name} to start`, () => info().pid === server.pid)
  return info()
}

async function measure({ url, token, kafka }) {
  const launcher = (name) => up(name, '--roles', 'launcher', '--kafka', kafka)
  const call = (path, options) =>
    request(`${url}/v1/runs${path}`, { ...options, headers: { authorization: `Bearer ${token}` } })
  let [owner, heir] = ['a', 'b']
  await launcher(owner)
  const body = JSON.stringify({ runId: 'ticker', harness, ...TASK })
  await readText(await call('', { method: 'POST', body }))

  const lines = []
  let [lastUs, longestUs] = [0, 0]
  let printed = ''
  const viewer = attachment(await call('/ticker/stdout?follow=true'), (line) => {
    printed +=
      harness === 'exec' ? `${line}\n` : (JSON.parse(line).params?.update?._meta?.terminal_output_delta?.data ?? '')
    lines.push(...printed.split('\n'))
    printed = lines.pop()
    longestUs = Math.max(longestUs, nowUs() - lastUs)
    lastUs = nowUs()
  })
  try {
    await until('the first line', () => lines.length > 0)
    await launcher(heir)
    for (const signal of ['SIGKILL', 'SIGSTOP', 'SIGTERM']) {
      const pausesMs = []
      for (let round = 0; round < rounds; round++) {
        // At any point between two heartbeats.
        await sleep(1000 + Math.random() * 1000)
        const [lost, taker] = [servers.get(owner), servers.get(heir)]
        taker.log = ''
        longestUs = 0
        lost.kill(signal)
        await until('the takeover', () => taker.log.includes('Took over'))
        const seen = lines.length
        await until('more lines', () => lines.length > seen + 10)
        pausesMs.push(Math.round(longestUs / 1000))
        if (signal === 'SIGSTOP') lost.kill('SIGCONT')
        else await lost.exited.then(() => launcher(owner))
        ;[owner, heir] = [heir, owner]
      }
      console.log(`${signal}: output paused for ${pausesMs.join(', ')} ms`)
    }
    const prompts = (await readText(await call('/ticker/journal'))).split('session/prompt').length - 1
    if (prompts > 1) throw new Error('the prompt was sent again')
    const [word, number] = lines[0].split(' ')
    // Codex's adapter does not stream what a command prints in its first moments.
    const first = harness === 'exec' ? 1 : +number
    if (!lines.every((line, i) => line === `${word} ${first + i}`)) throw new Error('lines were lost or repeated')
    console.log(`All ${lines.length} lines came once, in order, from one process`)
  } finally {
    for (const server of servers.values()) server.kill('SIGCONT')
    await readText(await call('/ticker/cancel', { method: 'POST' }))
    await Promise.race([viewer.ended, sleep(30_000, null, { ref: false })])
  }
}

try {
  await measure(await up('hub', '--roles', 'kafka,gateway,projector'))
} finally {
  for (const server of [...servers.values()].reverse()) {
    server.kill()
    await server.exited
  }
  rmSync(dir, { recursive: true })
}
