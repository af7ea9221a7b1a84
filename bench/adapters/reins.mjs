// Reins on its default settings, through its public interfaces, with the emitter in the `local` sandbox.
// Option: via=ws|stdout|ndjson|sse, how clients attach.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import WebSocket from 'ws'
import { Service, attachment, benchFile, readText, request } from '../lib.mjs'

const REINS = benchFile('../bin/reins')
const EMITTER = { path: 'emit.mjs', content: readFileSync(benchFile('emit.mjs'), 'utf8') }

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

export default ({ dir, via = 'ws' }) => {
  const data = join(dir, 'data')
  const config = join(dir, 'config.json')
  const { JAVA_HOME, REINS_JAVA_OPTS } = process.env
  const server = new Service('reins', dir, (port) => [REINS, 'up', '--data', data, '--port', port, '--config', config], {
    JAVA_HOME,
    REINS_JAVA_OPTS,
  })
  let authorization
  const call = (path, { headers, ...options } = {}) =>
    request(`${server.url}/v1/${path}`, { ...options, headers: { authorization, ...headers } })

  const listening = server.start.bind(server)
  server.start = async () => {
    await listening()
    for (let tries = 0; tries < 1500; tries++) {
      try {
        const { pid, token } = JSON.parse(readFileSync(join(data, 'server.json'), 'utf8'))
        if (pid === server.pid) return void (authorization = `Bearer ${token}`)
      } catch {} // not ready yet
      await sleep(20)
    }
    throw new Error('reins did not become ready')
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

  async function overSocket(runId, onLine) {
    const socket = new WebSocket(`${server.url.replace('http', 'ws')}/v1/ws`, { headers: { authorization } })
    const onEntry = stdoutLines(onLine)
    socket.on('error', () => {}).on('message', (bytes) => {
      const frame = JSON.parse(bytes.latin1Slice())
      if (frame.type === 'entries') frame.entries.forEach(onEntry)
      else socket.close()
    })
    await once(socket, 'open')
    socket.send(JSON.stringify({ op: 'attach', runId }))
    return {
      ended: new Promise((resolve) => socket.on('close', resolve)),
      pause: () => socket.pause(),
      resume: () => socket.resume(),
      close: () => socket.terminate(),
    }
  }

  const overHttp = (accept, prefix) => async (id, onLine) => {
    const onEntry = stdoutLines(onLine)
    const response = await call(`runs/${id}/journal?follow=true`, { headers: { accept } })
    return attachment(response, (line) => line.startsWith(`${prefix}{`) && onEntry(JSON.parse(line.slice(prefix.length))))
  }

  const attach = {
    ws: overSocket,
    stdout: async (id, onLine) => attachment(await call(`runs/${id}/stdout?follow=true`), onLine),
    ndjson: overHttp('application/x-ndjson', ''),
    sse: overHttp('text/event-stream', 'data: '),
  }[via]
  if (!attach) throw new Error('via must be ws, stdout, ndjson or sse')

  return {
    services: { server },
    async start() {
      execFileSync(REINS, ['--version'], { stdio: ['ignore', 'ignore', 'inherit'] }) // builds, if need be
      // The one setting: sandboxes see /usr, and a Node that lives elsewhere must be shown to them.
      const mounts = process.execPath.startsWith('/usr/') ? [] : [dirname(process.execPath)]
      writeFileSync(config, JSON.stringify({ providers: { local: { mounts } } }))
      await server.start()
    },
    async submit({ statusFile, ...spec }) {
      const argument = JSON.stringify({ ...spec, statusFile: statusFile && '/dev/stderr' })
      const run = { harness: 'exec', command: [process.execPath, EMITTER.path, 'ndjson', argument], workspace: { files: [EMITTER] } }
      const { runId } = JSON.parse(await readText(await call('runs', { method: 'POST', body: JSON.stringify(run) })))
      if (statusFile) relayStatus(runId, statusFile)
      return runId
    },
    attach,
    async stop() {
      try {
        execFileSync(REINS, ['down', '--cancel', '--data', data], { stdio: 'ignore', timeout: 60_000 })
      } catch {} // it is killed below
      await server.stop()
    },
  }
}
