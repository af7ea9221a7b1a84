// What Reins adds to one scripted turn with one tool call: each pinned CLI by itself, then the same through Reins.
//
//   node turn.mjs [ROUNDS]
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import WebSocket from 'ws'
import { benchFile, nowUs } from './lib.mjs'

const REINS = benchFile('../bin/reins')
const PROMPT = 'RUN: echo hello > hello.txt'
const RUN_MODEL =
  'root=.; . bin/lib.sh; find_jdk; exec "$jdk/bin/java" -cp "cli/target/lib/*" bench/servers/ScriptedModel.java'
const WARM_ROUNDS = 20
const rounds = +(process.argv[2] ?? 21)

// Each on its fewest settings that keep it offline.
const BARE = {
  codex: (pin, url) => ({
    program: `${pin}/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex`,
    args: ['exec', '--json', '--skip-git-repo-check', '--sandbox', 'danger-full-access', '-'],
    env: { KEY: 'dummy' },
    files: {
      '.codex/config.toml': `model_provider = "m"
        check_for_update_on_startup = false
        analytics.enabled = false
        features = { apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, api_key_model_discovery = false }
        model_providers.m = { name = "m", base_url = "${url}/v1", env_key = "KEY" }`,
    },
  }),
  grok: (pin, url) => ({
    program: `${pin}/bin/grok`,
    args: [
      '--prompt-file',
      '../prompt',
      '--output-format',
      'streaming-json',
      '--always-approve',
      '--trust',
      '--no-auto-update',
    ],
    env: { XAI_API_KEY: 'dummy' },
    files: {
      prompt: PROMPT,
      '.grok/config.toml': `endpoints.xai_api_base_url = "${url}/v1"
        managed_mcps.enabled = false
        features = { remote_fetch = false, telemetry = false, managed_config = false, campaigns = false, feedback = false, turn_summary = false, title_refresh = false }
        models = { default = "m", session_summary = "m" }
        model.m = { model = "m", base_url = "${url}/v1", env_key = "XAI_API_KEY" }`,
    },
  }),
  'claude-code': (pin, url) => ({
    program: `${pin}/node_modules/@anthropic-ai/claude-code-linux-x64/claude`,
    args: ['-p', '--output-format', 'stream-json', '--verbose', '--permission-mode', 'bypassPermissions'],
    env: {
      ANTHROPIC_API_KEY: 'dummy',
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      IS_SANDBOX: '1',
    },
    files: {},
  }),
}

const dir = mkdtempSync(join(tmpdir(), 'bench-'))
const data = join(dir, 'data')
const reins = (...args) => execFileSync(REINS, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] })
const readJson = (file) => JSON.parse(readFileSync(join(data, file), 'utf8'))
const median = (values) => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1] / 1000)

/** From the start of the process to its exit, in a new HOME as in a sandbox. */
async function bare({ program, args, env, files }) {
  const home = mkdtempSync(join(dir, 'home-'))
  const cwd = join(home, 'work')
  mkdirSync(cwd)
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true })
    writeFileSync(join(home, path), text)
  }
  const began = nowUs()
  const agent = spawn(program, args, {
    cwd,
    env: { PATH: '/usr/bin:/bin', HOME: home, ...env },
    stdio: ['pipe', 'ignore', 'ignore'],
    timeout: 60_000,
  })
  agent.stdin.on('error', () => {}).end(PROMPT)
  await once(agent, 'exit')
  const took = nowUs() - began
  if (!existsSync(join(cwd, 'hello.txt'))) throw new Error(`${program} wrote no file`)
  rmSync(home, { recursive: true, maxRetries: 3 })
  return took
}

/** From the submit to the final state, with the patch saved. */
async function throughReins(harness) {
  const { url, token } = readJson('server.json')
  const socket = new WebSocket(`${url.replace('http', 'ws')}/v1/ws`, { headers: { authorization: `Bearer ${token}` } })
  await once(socket, 'open')
  const began = nowUs()
  socket.send(JSON.stringify({ op: 'submit', request: { harness, model: 'scripted', prompt: PROMPT } }))
  const last = await new Promise((resolve) =>
    socket.on('message', (bytes) => {
      const frame = JSON.parse(bytes)
      if (frame.type === 'end' || frame.type === 'error') resolve(frame)
    }),
  )
  const took = nowUs() - began
  socket.close()
  if (last.run?.changes?.files !== 1) throw new Error(JSON.stringify(last))
  return took
}

let model
try {
  const pins = Object.keys(BARE).map((harness) => [
    harness,
    reins('install', harness).trim().split(' is installed in ')[1],
  ])
  reins('up', '--detach', '--port', '0', '--data', data)
  for (let i = 0; i < WARM_ROUNDS; i++) await throughReins('codex')
  model = spawn('bash', ['-c', RUN_MODEL], { cwd: benchFile('..'), stdio: ['pipe', 'pipe', 'inherit'] })
  const modelUrl = `http://127.0.0.1:${parseInt(await once(model.stdout, 'data'), 10)}`
  const rows = {}
  for (const [harness, pin] of pins) {
    const times = { bare: [], reins: [] }
    for (let i = 0; i < rounds; i++) {
      times.reins.push(await throughReins(harness))
      times.bare.push(await bare(BARE[harness](pin, modelUrl)))
    }
    const [bareMs, reinsMs] = [median(times.bare), median(times.reins)]
    rows[harness] = { bareMs, reinsMs, addedMs: reinsMs - bareMs }
  }
  console.table(rows)
} finally {
  model?.stdin.end()
  reins('down', '--cancel', '--data', data)
  rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
}
