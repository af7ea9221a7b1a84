// Reins on its default settings, through its public interfaces, with the agent in the `local` sandbox and a secret to mask.
// Options: via=NAME, one of the interfaces; slots=N.
import { execFile, execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { readFileSync, readlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import WebSocket from 'ws'
import { agentOf, benchFile, readText, request, Service } from '../lib.mjs'
import { round } from '../proc.mjs'
import { interfaces } from './reins/interfaces.mjs'

const REINS = benchFile('../bin/reins')
const FINAL = ['succeeded', 'failed', 'cancelled']
const execute = promisify(execFile)

export default ({ dir, via = 'ws', slots }) => {
  const data = join(dir, 'data')
  const config = join(dir, 'config.json')
  const { JAVA_HOME, REINS_JAVA_OPTS } = process.env
  const env = { JAVA_HOME, REINS_JAVA_OPTS, BENCH_SECRET: randomBytes(30).toString('base64url') }
  const server = new Service('reins', dir, command, env)
  const submitted = new Map()
  const endings = new EventEmitter().setMaxListeners(0)
  let authorization
  let watch

  function command(port) {
    const settings = {
      secrets: { BENCH_SECRET: { env: 'BENCH_SECRET' } },
      // A `codex` run needs an endpoint, which the emitter never calls.
      models: { codex: { baseUrl: `${server.url}/no-model` } },
      // Sandboxes see /usr, and a Node that lives elsewhere must be shown to them.
      providers: { local: { mounts: process.execPath.startsWith('/usr/') ? [] : [dirname(process.execPath)] } },
      launcher: slots && { slots: +slots },
    }
    writeFileSync(config, JSON.stringify(settings))
    return [REINS, 'up', '--data', data, '--port', port, '--config', config]
  }

  const listening = server.start.bind(server)
  server.start = async () => {
    watch = undefined
    await listening()
    for (let tries = 0; tries < 1500; tries++) {
      try {
        const { pid, token } = JSON.parse(readFileSync(join(data, 'server.json'), 'utf8'))
        authorization = `Bearer ${token}`
        if (pid === server.pid) return
      } catch {} // not ready yet
      await sleep(20)
    }
    throw new Error('reins did not become ready')
  }

  const call = (path, { headers, ...options } = {}) =>
    request(`${server.url}/v1/${path}`, { ...options, headers: { authorization, ...headers } })
  const find = async (id) => JSON.parse(await readText(await call(`runs/${id}`)))

  async function connect(onFrame) {
    const socket = new WebSocket(`${server.url.replace('http', 'ws')}/v1/ws`, { headers: { authorization } })
    socket.on('error', () => {}).on('message', (bytes) => onFrame(JSON.parse(bytes.latin1Slice())))
    await once(socket, 'open')
    return socket
  }

  const announce = (run) => FINAL.includes(run.status) && endings.emit(run.runId, run)

  async function watchRuns() {
    const socket = await connect(({ run }) => run && announce(run))
    socket.send(JSON.stringify({ op: 'watch', labels: { awaited: 'yes' } }))
    await once(socket, 'message')
  }

  async function finished(id) {
    const ending = once(endings, id)
    watch ??= watchRuns()
    await watch
    announce(await find(id))
    const [run] = await ending
    if (run.status !== 'succeeded') throw new Error(`a run ended ${run.status}: ${run.error?.message}`)
  }

  /** The sandbox cannot write the workload's status file, so the emitter reports on stderr and this copies it. */
  async function relayStatus(id, statusFile) {
    for (let tries = 0; tries < 100; tries++) {
      try {
        const journal = await readText(await call(`runs/${id}/journal?follow=true`))
        const report = journal.split('\n').find((line) => line.includes('"kind":"stderr"'))
        return writeFileSync(statusFile, JSON.parse(report).text)
      } catch {
        await sleep(200) // the server is being restarted
      }
    }
  }

  async function submit(harness, { statusFile, ...spec }) {
    const turn = harness === 'codex'
    const { script, command } = agentOf({ ...spec, turn, statusFile: statusFile && '/dev/stderr' }, (name) => name)
    const run = {
      harness,
      command,
      prompt: turn ? 'Print.' : undefined,
      secrets: ['BENCH_SECRET'],
      workspace: script && { files: [{ path: script, content: readFileSync(benchFile(script), 'utf8') }] },
      // Breadth's runs are never waited for, and the watch would send their changes for nothing.
      labels: { awaited: spec.agent === 'perl' ? 'no' : 'yes' },
    }
    const at = Date.now()
    const { runId } = JSON.parse(await readText(await call('runs', { method: 'POST', body: JSON.stringify(run) })))
    submitted.set(runId, at)
    if (statusFile) relayStatus(runId, statusFile)
    return runId
  }

  const common = {
    extras: ['buried', 'breadth', 'short', 'growth', 'history', 'rest'],
    services: { server },
    install: () => execFileSync(REINS, ['--version'], { stdio: ['ignore', 'ignore', 'inherit'] }), // builds, if need be
    start: () => server.start(),
    finished,
    async heapMb() {
      const jcmd = join(dirname(readlinkSync(`/proc/${server.pid}/exe`)), 'jcmd')
      const { stdout } = await execute(jcmd, [server.pid, 'GC.class_histogram'], { maxBuffer: 1e8 }) // collects first
      // The collector leaves some dead space in place, and lists it as fillers.
      const [total, fillers] = [/^Total +\d+ +(\d+)/m, /(\d+) +\S+FillerElement/].map(
        (row) => row.exec(stdout)?.[1] ?? 0,
      )
      return round((total - fillers) / 2 ** 20)
    },
    storedBytes: () => Number.parseInt(execFileSync('du', ['-sB1', join(data, 'kafka')]), 10),
    async stop() {
      await execute(REINS, ['down', '--cancel', '--data', data], { timeout: 120_000 }).catch(() => {}) // it is killed below
      await server.stop()
    },
  }

  const ways = interfaces({
    program: REINS,
    data,
    call,
    connect,
    find,
    finished,
    submittedAt: (id) => submitted.get(id),
  })
  const adapters = Object.fromEntries(
    Object.entries(ways).map(([name, { harness = 'exec', attach }]) => [
      name,
      { ...common, attach, submit: (spec) => submit(harness, spec) },
    ]),
  )
  if (!adapters[via]) throw new Error(`via must be one of ${Object.keys(adapters).join(', ')}`)
  return { ...adapters[via], via: adapters }
}
