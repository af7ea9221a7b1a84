// How long a line takes from a container to a viewer, through the Daytona double and on docker, and how many calls a
// silent run makes to the double. It needs what the tests' containers need, which bin/test installs.
//
//   node remote.mjs [SECONDS]
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { attachment, benchFile, lineBatches, readText, request, Service } from './lib.mjs'

const seconds = +(process.argv[2] ?? 10)
const LOADS = [
  { runs: 1, rate: 20 },
  { runs: 1, rate: 200 },
  { runs: 5, rate: 20 },
]
const SILENT_SECONDS = 30
const LEAD_SECONDS = 2
const dir = mkdtempSync(join(tmpdir(), 'bench-'))

const DOUBLE = `root=$0; . "$root/bin/lib.sh"; find_jdk
maven -q -Dquick -pl sandboxes test-compile dependency:build-classpath "-Dmdep.outputFile=$1" >&2 </dev/null || exit
exec "$jdk/bin/java" --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow \\
  -cp "$root/sandboxes/target/test-classes:$root/sandboxes/target/classes:$(<"$1")" \\
  dev.reins.sandboxes.daytona.twin.DaytonaDouble`

// The stock image has no Node. A container shares this host's clock, and a timed read pauses without a process.
const emitter = (lines, rate) => `exec 3<> <(:); read -t ${LEAD_SECONDS} -u 3
for ((i = 0; i < ${lines}; i++)); do printf '%d %s %0280d\\n' $i $EPOCHREALTIME 0; read -t ${1 / rate} -u 3; done; true`

async function startDouble() {
  const child = spawn('bash', ['-c', DOUBLE, benchFile('..'), join(dir, 'classpath')], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const exited = once(child, 'exit')
  for await (const lines of lineBatches(child.stdout.iterator({ destroyOnReturn: false }))) {
    const addresses = lines.find((line) => line.includes('"apiUrl"'))
    if (!addresses) continue
    child.stdout.resume()
    return {
      ...JSON.parse(addresses),
      stop() {
        child.stdin.end()
        return exited
      },
    }
  }
  throw new Error('the double did not start')
}

function reins({ apiUrl, apiKey, dockerHost, image }) {
  const config = join(dir, 'config.json')
  const providers = { daytona: { apiUrl }, docker: { host: dockerHost, image, network: 'none' } }
  writeFileSync(config, JSON.stringify({ launcher: { providers: Object.keys(providers) }, providers }))
  const { JAVA_HOME, REINS_JAVA_OPTS } = process.env
  const command = (port) => [
    benchFile('../bin/reins'),
    'up',
    '--data',
    join(dir, 'data'),
    '--port',
    port,
    '--config',
    config,
  ]
  return new Service('reins', dir, command, { JAVA_HOME, REINS_JAVA_OPTS, DAYTONA_API_KEY: apiKey })
}

async function tokenOnceReady() {
  for (let tries = 0; tries < 3000; tries++, await sleep(20)) {
    try {
      return JSON.parse(readFileSync(join(dir, 'data', 'server.json'), 'utf8')).token
    } catch {} // not ready yet
  }
  throw new Error('reins did not become ready')
}

async function measure(url, token, callsUrl) {
  const call = (path, options) =>
    request(`${url}/v1/runs${path}`, { ...options, headers: { authorization: `Bearer ${token}` } })

  async function follow(provider, script, onLine) {
    const run = {
      harness: 'exec',
      command: ['bash', '-c', script],
      sandbox: { provider },
      limits: { timeoutSeconds: 120 + seconds },
    }
    const { runId } = JSON.parse(await readText(await call('', { method: 'POST', body: JSON.stringify(run) })))
    await attachment(await call(`/${runId}/stdout?follow=true`), onLine).ended
  }

  async function latencies(provider, lines, rate) {
    const all = []
    await follow(provider, emitter(lines, rate), (line) => {
      const [number, printedAt] = line.split(' ')
      if (+number !== all.length) throw new Error('lines were lost or repeated')
      all.push(performance.timeOrigin + performance.now() - printedAt * 1000)
    })
    if (all.length < lines) throw new Error(`only ${all.length} of ${lines} lines came from ${provider}`)
    return all
  }

  // First, while no other run is being cleared away.
  const calls = async () => JSON.parse(await readText(await request(callsUrl))).byLine
  let silent
  await new Promise((begun, failed) => {
    silent = follow('daytona', `echo begun; sleep ${SILENT_SECONDS + 2 * LEAD_SECONDS}`, begun)
    silent.then(() => failed(new Error('the silent run did not start')), failed)
  })
  await sleep(LEAD_SECONDS * 1000)
  const before = await calls()
  await sleep(SILENT_SECONDS * 1000)
  const made = {}
  for (const [line, count] of Object.entries(await calls())) {
    if (count > (before[line] ?? 0)) made[line] = count - (before[line] ?? 0)
  }
  console.log(`Calls to the double in ${SILENT_SECONDS} s of one silent run, the launcher's own included:`, made)
  await silent

  const rows = []
  for (const provider of ['daytona', 'docker']) {
    await latencies(provider, 1000, 1000) // warms the JVMs
    for (const { runs, rate } of LOADS) {
      const each = await Promise.all(Array.from({ length: runs }, () => latencies(provider, rate * seconds, rate)))
      const sorted = Float64Array.from(each.flat()).sort()
      const at = (share) => +sorted[Math.ceil(share * sorted.length) - 1].toFixed(1)
      rows.push({
        provider,
        runs,
        linesPerSecond: rate,
        lines: sorted.length,
        p50Ms: at(0.5),
        p99Ms: at(0.99),
        maxMs: at(1),
      })
    }
  }
  console.table(rows)
}

execFileSync(benchFile('../bin/reins'), ['--version'], { stdio: ['ignore', 'ignore', 'inherit'] }) // builds, if need be
const double = await startDouble()
const server = reins(double)
try {
  await server.start()
  await measure(server.url, await tokenOnceReady(), double.callsUrl)
} finally {
  await server.stop()
  await double.stop()
  rmSync(dir, { recursive: true })
}
