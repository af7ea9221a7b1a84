// From the submit to the agent's first line, for a cloned workspace whose setup takes 10 s: the first run, then later ones.
//
//   node warm.mjs [--provider local] [--rounds 11] [--config FILE] [--image NAME] [--host 127.0.0.1] [--sizes small,medium,large]
//
// The source is served by `git daemon` on --host, which the sandboxes must be able to reach.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import net from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import WebSocket from 'ws'
import { benchFile, HOST, nowUs } from './lib.mjs'

const REINS = benchFile('../bin/reins')
const SIZES = {
  small: { tracked: 50, installed: 100 },
  medium: { tracked: 300, installed: 30_000 },
  large: { tracked: 5000, installed: 30_000 },
}
const SETUP_SECONDS = 10
const { values: options } = parseArgs({
  options: {
    provider: { type: 'string', default: 'local' },
    rounds: { type: 'string', default: '11' },
    config: { type: 'string' },
    image: { type: 'string' },
    host: { type: 'string', default: HOST },
    sizes: { type: 'string', default: 'small,medium,large' },
  },
})

const dir = mkdtempSync(join(tmpdir(), 'bench-'))
const data = join(dir, 'data')
const reins = (...args) => execFileSync(REINS, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] })
const ms = (us) => Math.round(us / 1000)
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

function makeRepository(name, files) {
  const file = (path, text) => `M 100644 inline ${path}\ndata ${text.length}\n${text}\n`
  const tree = Array.from({ length: files }, (_, i) => file(`src/${i % 100}/${i}.js`, `// ${i}\n`.padEnd(2000, 'x')))
  const git = (args, input) => execFileSync('git', ['--git-dir', join(dir, name), ...args], { input })
  git(['init', '--quiet', '--bare', '--initial-branch=main'])
  git(
    ['fast-import', '--quiet'],
    `commit refs/heads/main\ncommitter <> 0 +0000\ndata 0\n${file('.gitignore', 'node_modules/\n')}${tree.join('')}`,
  )
}

/** A daemon for each connection, so that there is no port to guess and no start to wait for. */
async function serveRepositories() {
  const server = net.createServer({ pauseOnConnect: true }, (socket) =>
    spawn('git', ['daemon', '--inetd', '--export-all', '--log-destination=none', `--base-path=${dir}`], {
      stdio: [socket, socket, 'ignore'],
    }).on('exit', () => socket.destroy()),
  )
  await once(server.listen(0, options.host), 'listening')
  return server.unref()
}

async function run(workspace, isWarm) {
  const { url, token } = JSON.parse(readFileSync(join(data, 'server.json'), 'utf8'))
  const socket = new WebSocket(`${url.replace('http', 'ws')}/v1/ws`, { headers: { authorization: `Bearer ${token}` } })
  await once(socket, 'open')
  const sandbox = { provider: options.provider, image: options.image }
  const request = { harness: 'exec', command: ['sh', '-c', 'echo started; echo hello >hello.txt'], sandbox, workspace }
  const began = nowUs()
  socket.send(JSON.stringify({ op: 'submit', request }))
  let started
  let setUp = false
  const last = await new Promise((resolve) =>
    socket.on('message', (bytes) => {
      const frame = JSON.parse(bytes)
      for (const entry of frame.entries ?? [frame]) {
        if (entry.kind === 'stdout') started ??= nowUs() - began
        setUp ||= entry.kind === 'setup' && entry.text === 'set up'
      }
      if (frame.type === 'end' || frame.type === 'error') resolve(frame)
    }),
  )
  const ended = nowUs() - began
  socket.close()
  if (last.run?.changes?.files !== 1 || !started || setUp === isWarm)
    throw new Error(`setUp: ${setUp}, ${JSON.stringify(last)}`)
  return { started, ended }
}

try {
  const config = options.config ?? join(dir, 'config.yaml')
  if (!options.config) writeFileSync(config, `launcher: { providers: [${options.provider}] }`)
  mkdirSync(data, { mode: 0o700 })
  reins('up', '--detach', '--port', '0', '--data', data, '--config', config)
  const { port } = (await serveRepositories()).address()
  const workspaces = options.sizes.split(',').map((size) => {
    const { tracked, installed } = SIZES[size]
    makeRepository(size, tracked)
    const install = `mkdir node_modules && cd node_modules && head -c ${installed * 2000} /dev/urandom | split -b 2000 -a 5`
    return [
      size,
      {
        source: { url: `git://${options.host}:${port}/${size}` },
        setup: [`sleep ${SETUP_SECONDS} & ${install} && wait && echo set up`],
      },
    ]
  })
  const rows = {}
  // One at a time: removing a large sandbox would hold up another size's second run.
  for (const [size, workspace] of workspaces) {
    const cold = await run(workspace, false)
    const warm = []
    while (warm.length < +options.rounds) warm.push(await run(workspace, true))
    const starts = warm.map(({ started }) => started)
    rows[size] = {
      ...SIZES[size],
      firstMs: ms(cold.started),
      secondMs: ms(starts[0]),
      warmMedianMs: ms(median(starts)),
      warmMaxMs: ms(Math.max(...starts)),
      warmEndMedianMs: ms(median(warm.map(({ ended }) => ended))),
    }
  }
  console.table(rows)
} finally {
  reins('down', '--cancel', '--data', data)
  rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
}
