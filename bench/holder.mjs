// What the key holder adds to a model call: the same streamed call to a mock, directly and through a run's holder.
//
//   node holder.mjs [ROUNDS]
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import http from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { benchFile, HOST, lineBatches, nowUs, request } from './lib.mjs'

const REINS = benchFile('../bin/reins')
const WARM_ROUNDS = 100
const DELTAS = 100
const BODIES = { '1 kB': 1e3, '1 MB': 1e6 }
const rounds = +(process.argv[2] ?? 300)

// In capitals, since the token itself would be masked.
const TELL_URL_AND_TOKEN = `echo $(grep -o 'http://[^"]*' ~/.codex/config.toml) $(echo $REINS_MODEL_KEY | tr a-z A-Z); sleep 600`

const event = (value) => `event: ${value.type}\ndata: ${JSON.stringify(value)}\n\n`
const REPLY = [
  event({ type: 'response.created', response: { usage: null } }),
  event({ type: 'response.output_text.delta', item_id: 'msg_1', delta: ' word' }).repeat(DELTAS),
  event({ type: 'response.completed', response: { usage: { input_tokens: 100, output_tokens: DELTAS } } }),
]

const model = http.createServer((call, reply) =>
  call.resume().on('end', () => {
    reply.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const part of REPLY) reply.write(part)
    reply.end()
  }),
)
await once(model.listen(0, HOST), 'listening')
const modelUrl = `http://${HOST}:${model.address().port}/v1`
const agent = new http.Agent({ keepAlive: true })

/** Microseconds from the start of the request to the first and the last byte of the reply's body. */
async function call(url, token, body) {
  const began = nowUs()
  const sent = http.request(`${url}/responses`, {
    method: 'POST',
    agent,
    headers: { authorization: `Bearer ${token}` },
  })
  const [reply] = await once(sent.end(body), 'response')
  if (reply.statusCode !== 200) throw new Error(`HTTP ${reply.statusCode}`)
  let first
  await once(
    reply.on('data', () => (first ??= nowUs() - began)),
    'end',
  )
  return { first, whole: nowUs() - began }
}

const dir = mkdtempSync(join(tmpdir(), 'bench-'))
const data = join(dir, 'data')
const reins = (...args) =>
  execFileSync(REINS, args, { env: { ...process.env, BENCH_KEY: 'dummy-key-of-the-benchmark' }, stdio: 'ignore' })
const percentile = (times, part, share) =>
  times.map((it) => it[part]).toSorted((a, b) => a - b)[Math.floor(times.length * share)]
const ms = (us) => +(us / 1000).toFixed(2)

async function startRun() {
  const { url, token } = JSON.parse(readFileSync(join(data, 'server.json'), 'utf8'))
  const headers = { authorization: `Bearer ${token}` }
  const run = {
    runId: 'bench',
    harness: 'codex',
    prompt: '-',
    command: ['sh', '-c', TELL_URL_AND_TOKEN],
    limits: { maxTokens: 1e9 },
  }
  ;(await request(`${url}/v1/runs`, { method: 'POST', headers, body: JSON.stringify(run) })).resume()
  for await (const [line] of lineBatches(await request(`${url}/v1/runs/bench/stdout?follow=true`, { headers }))) {
    return line.toString().trim().toLowerCase().split(' ')
  }
}

try {
  const config = join(dir, 'config.json')
  writeFileSync(
    config,
    JSON.stringify({
      secrets: { KEY: { env: 'BENCH_KEY' } },
      models: { codex: { baseUrl: modelUrl, keySecret: 'KEY' } },
    }),
  )
  reins('up', '--detach', '--port', '0', '--data', data, '--config', config)
  const [holderUrl, token] = await startRun()
  console.log(`A new holder's first call took ${ms((await call(holderUrl, token, '{}')).whole)} ms.`)
  const rows = {}
  for (const [size, bytes] of Object.entries(BODIES)) {
    const body = Buffer.from(JSON.stringify({ input: 'x'.repeat(bytes) }))
    const pairs = []
    for (let i = 0; i < WARM_ROUNDS + rounds; i++)
      pairs.push([await call(modelUrl, token, body), await call(holderUrl, token, body)])
    const [direct, held] = [0, 1].map((side) => pairs.slice(WARM_ROUNDS).map((pair) => pair[side]))
    for (const part of ['first', 'whole']) {
      const added = (share) => ms(percentile(held, part, share) - percentile(direct, part, share))
      rows[`${size}, ${part}`] = {
        directMs: ms(percentile(direct, part, 0.5)),
        addedP50Ms: added(0.5),
        addedP99Ms: added(0.99),
      }
    }
  }
  console.table(rows)
} finally {
  agent.destroy()
  model.close()
  reins('down', '--cancel', '--data', data)
  rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
}
