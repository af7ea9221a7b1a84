// How soon the console shows a long run, and how evenly it scrolls. Needs `chromium` on the PATH.
//
//   node console.mjs [--lines 200000] [--rounds 5]
//
// Each round is a browser profile with an empty cache. Times run from the start of the navigation.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { chromium } from 'playwright-core'
import { benchFile } from './lib.mjs'

const { values: options } = parseArgs({
  options: { lines: { type: 'string', default: '200000' }, rounds: { type: 'string', default: '5' } },
})
const FRAMES = 240
const PIXELS_A_FRAME = 100
const PADDING = 'x'.repeat(230)
const RUNS = {
  lines: { harness: 'exec', command: ['seq', '-f', `%.0f ${PADDING.padEnd(290, 'x')}`, options.lines] },
  // Each line is a message, which makes three events.
  messages: {
    harness: 'codex',
    model: 'scripted',
    prompt: 'Talk.',
    command: [
      'sh',
      '-c',
      `echo '{"type":"thread.started","thread_id":"t"}'; echo '{"type":"turn.started"}'
       seq -f '{"type":"item.completed","item":{"id":"m","type":"agent_message","text":"%.0f ${PADDING}"}}' ${options.lines}
       echo '{"type":"turn.completed","usage":{"input_tokens":1,"output_tokens":1}}'`,
    ],
  },
}
const VIEWS = [
  { name: 'Journal, at its end', route: 'lines', shown: '.entry .text', scrolls: -1 },
  { name: 'Journal, in the middle', route: `lines/journal?entry=${options.lines >> 1}`, shown: '.whole', scrolls: 1 },
  { name: 'Activity, at its start', route: 'messages', shown: '.said', scrolls: 0.2 },
]

const data = mkdtempSync(join(tmpdir(), 'bench-'))
const reins = (command, ...args) =>
  execFileSync(benchFile('../bin/reins'), [command, '--data', data, ...args], { encoding: 'utf8' }).trim()
const quantile = (values, share) => Math.round(values.toSorted((a, b) => a - b)[Math.floor(values.length * share)])

/** In the page: the time of the first frame that has the element. */
function noteWhenShown(selector) {
  window.shownAt = new Promise((resolve) => {
    const look = () => (document.querySelector(selector) ? resolve(performance.now()) : requestAnimationFrame(look))
    look()
  })
}

/** In the page: the time that each frame took. */
async function scroll({ frames, pixels }) {
  const box = document.querySelector('.scroll')
  const times = []
  while (times.length <= frames) {
    times.push(await new Promise(requestAnimationFrame))
    box.scrollTop += pixels
  }
  return times.slice(1).map((time, i) => time - times[i])
}

async function measure(browser, home, token, { name, route, shown, scrolls }) {
  const opens = []
  let frames = []
  for (let round = 1; round <= options.rounds; round++) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
    await page.addInitScript((value) => localStorage.setItem('reins.token', value), token)
    await page.addInitScript(noteWhenShown, shown)
    await page.goto(`${home}#/runs/${route}`)
    opens.push(await page.evaluate(() => window.shownAt))
    if (round === Number(options.rounds))
      frames = await page.evaluate(scroll, { frames: FRAMES, pixels: scrolls * PIXELS_A_FRAME })
    await page.close()
  }
  return {
    name,
    openMs: quantile(opens, 0.5),
    slowestMs: Math.round(Math.max(...opens)),
    frameMs: quantile(frames, 0.5),
    frameP95Ms: quantile(frames, 0.95),
  }
}

const browser = await chromium.launch({
  executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
  args: [
    '--disable-background-networking',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ],
})
delete process.env.REINS_URL
try {
  reins('up', '--detach', '--port', '0')
  const [home, token] = reins('console').split('#token=')
  const call = async (path, body) =>
    (
      await fetch(`${home}v1/${path}`, {
        method: body ? 'POST' : 'GET',
        body,
        headers: { authorization: `Bearer ${token}` },
      })
    ).text()
  for (const [runId, request] of Object.entries(RUNS)) {
    await call('runs', JSON.stringify({ runId, ...request }))
    await call(`runs/${runId}/stdout?follow=true`)
    const run = await call(`runs/${runId}`)
    if (JSON.parse(run).status !== 'succeeded') throw new Error(run)
  }
  const rows = []
  for (const view of VIEWS) rows.push(await measure(browser, home, token, view))
  console.table(rows)
} finally {
  await browser.close()
  reins('down', '--cancel')
  rmSync(data, { recursive: true })
}
