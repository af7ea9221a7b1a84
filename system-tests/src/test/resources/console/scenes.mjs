// What a person does in the console. ConsoleIT starts this, and gives it:
//   LINK                    what `reins console` printed, for a gateway that it kills and starts when asked
//   OTHER_URL, OTHER_TOKEN  another gateway of the same cluster, which stays up
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as pause } from 'node:timers/promises'
import { LAUNCHER_NAMES, launch } from './chromium.mjs'

const { LINK, OTHER_URL, OTHER_TOKEN } = process.env
const [home, token] = LINK.split('#token=')
const MARKUP = '<img src=x onerror=alert(1)>'
const PATIENCE_MS = 60_000

const browser = await launch(LAUNCHER_NAMES)
const context = await browser.newContext()
context.setDefaultTimeout(PATIENCE_MS)
/** Whatever a page logs as an error, throws, or opens as a dialog. */
let errors = []
context.on('console', (message) => message.type() === 'error' && errors.push(message.text()))
context.on('weberror', (error) => errors.push(error.error().stack))
context.on('dialog', (dialog) => dialog.dismiss() && errors.push('A dialog opened'))
const page = await context.newPage()

const press = (name) => page.getByRole('button', { name, exact: true }).click()
const open = (name) => page.getByRole('link', { name }).first().click()
const see = (selector, hasText, where = page) => where.locator(selector, { hasText }).first().waitFor()
const texts = (selector, where = page) => where.locator(selector).allTextContents()

/** Chromium itself logs each request that fails, and no page can prevent that. */
function excuse(pattern) {
  errors = errors.filter((text) => !pattern.test(text))
}

async function gateway(verb) {
  console.log(`gateway: ${verb}`)
  await once(process.stdin, 'data')
}

async function api(path, body) {
  const response = await fetch(`${OTHER_URL}/v1/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${OTHER_TOKEN}` },
    body: JSON.stringify(body),
  })
  assert.ok(response.ok, `${path}: ${response.status}`)
  return response.text()
}

async function runOnce(runId, isSo) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(25)) {
    const run = JSON.parse(await api(`runs/${runId}`))
    if (isSo(run)) return run
  }
  assert.fail(`Run ${runId} never came to ${isSo}`)
}

const shownRun = () => page.locator('h1.id').textContent()

async function signIn() {
  await page.goto(`${home}#token=wrong`)
  await see('[role=alert]', 'refused that token')
  excuse(/status of 401/)
  await page.goto(LINK)
  await see('.connection', 'Live')
  assert.equal(page.url(), `${home}#/`)
}

async function submitFromTheForm() {
  await open('New run')
  const commands = [
    `echo '${MARKUP}' | tee '${MARKUP} é.txt'`,
    'touch first',
    'echo meanwhile',
    'touch second',
    'touch third',
  ]
  await page.getByLabel('Prompt').fill(commands.map((command) => `RUN: ${command}`).join('\n'))
  await page.getByLabel('Model').fill('scripted')
  await page.getByLabel('Ask before').fill('touch *')
  await page.getByLabel('Labels').fill('oops')
  await press('Start run')
  await see('[role=alert]', 'needs the form key=value')
  await page.getByLabel('Labels').fill(`note=${MARKUP}`)
  await page.keyboard.press('Control+Enter')
  await see('.approval', 'touch first')
  for (const place of ['.prompt', '.heading .chip', '.tool pre']) await see(place, MARKUP)
  assert.equal(await page.locator('main img').count(), 0)
}

async function watchAcrossARestart() {
  const runId = await shownRun()
  const journal = await context.newPage()
  await journal.setViewportSize({ width: 1000, height: 3000 })
  await journal.goto(`${home}#/runs/${runId}/journal`)
  await see('.entry', 'touch first', journal)
  await page.bringToFront()

  await gateway('kill')
  await see('.connection', 'Reconnecting')
  const { approvals } = await runOnce(runId, (run) => run.status === 'waiting')
  await api(`runs/${runId}/approvals/${approvals[0].id}`, { allow: true })
  await runOnce(runId, (run) => run.approvals?.[0]?.command.includes('second'))
  await gateway('start')

  await see('.approval', 'touch second')
  await press('Approve')
  await see('.approval', 'touch third')
  await press('Deny')
  await see('.heading .badge', 'succeeded')
  await see('.said', 'Done.')
  const entries = (await api(`runs/${runId}/journal`)).trim().split('\n')
  await see('.entry a', new RegExp(`^${entries.length}$`), journal)
  assert.deepEqual(
    await texts('.entry .kind', journal),
    entries.map((entry) => JSON.parse(entry).kind),
  )
  excuse(/^WebSocket connection to .* failed|ERR_CONNECTION_(REFUSED|RESET)/)

  const watched = await texts('.activity > *')
  assert.deepEqual(await texts('.ruling b'), ['Approved', 'Approved', 'Refused'])
  await journal.goto(`${home}#/runs/${runId}`)
  await journal.reload()
  await Promise.all([see('.said', 'Done.', journal), see('.prompt', MARKUP, journal)])
  await Promise.all([page, journal].map((each) => each.locator('.busy').waitFor({ state: 'detached' })))
  const isStep = (text) => text !== 'Loading'
  assert.deepEqual(watched.filter(isStep), await texts('.activity > *', journal), 'the same as a replay shows')
  await journal.close()
}

async function readTheDiff() {
  await open(/^Changes/)
  await see('.line.added', `+${MARKUP}`)
  assert.deepEqual(await texts('.file summary code'), [`${MARKUP} é.txt`, 'first', 'second'])
  assert.equal(await page.locator('main img').count(), 0)
  assert.ok(!page.url().includes(token))
}

async function followUpAndCancel() {
  const first = await shownRun()
  await open('Follow up')
  await page.getByLabel('Prompt').fill('RUN: ls\nRUN: touch again')
  await press('Start run')
  await see('.tool pre', 'second')
  await see('.approval', 'touch again')
  await press('Cancel run')
  await press('Yes, cancel it')
  await see('.heading .badge', 'cancelled')

  await page.locator('aside').getByRole('link', { name: first }).click()
  await see('.runs .chip', MARKUP)
  assert.deepEqual(await texts('.runs .badge'), ['cancelled', 'succeeded'])
  await api('runs', { threadId: first, harness: 'exec', command: ['false'] })
  await see('.runs .badge', 'failed')
  await page.locator('.runs .id').first().click()
  await see('.notice.failed', 'Read the end of the journal')
}

async function moveThroughALongJournal() {
  const script = String.raw`seq 20000; printf '\033[31mred\033[0m \033]0;title\007\n'`
  const { runId } = JSON.parse(await api('runs', { harness: 'exec', command: ['sh', '-c', script] }))
  await page.goto(`${home}#/runs/${runId}`)
  await see('.entry', String.raw`red \u001b]0;title\u0007`)
  await see('.heading .badge', 'succeeded')
  await page.getByLabel('Go to entry').fill('9000')
  await page.keyboard.press('Enter')
  const { text } = JSON.parse(await api(`runs/${runId}/journal?after=8999&until=9000`))
  await see('.entry[aria-current=true] .text', new RegExp(`^${text}$`))
  assert.ok((await page.locator('.entry').count()) < 100)
  await page.getByRole('region', { name: 'Journal' }).press('Home')
  await see('.entry', 'preparing')
}

async function pageThroughManySteps() {
  const script = `seq -f '{"type":"item.completed","item":{"id":"m","type":"agent_message","text":"**Step** %.0f"}}' 250`
  const request = { harness: 'codex', model: 'scripted', prompt: 'Talk.', command: ['sh', '-c', script] }
  const { runId } = JSON.parse(await api('runs', request))
  // Activity opens at its start only if this page knows that the run has ended, and its gateway may trail the other.
  await page.goto(`${home}#/runs/${runId}/request`)
  await page.locator('.heading', { hasText: runId }).locator('.badge.failed').waitFor()
  await open('Activity')
  await press('150 later steps')
  await press('50 later steps')
  await press('First')
  await page.locator('.said').nth(50).scrollIntoViewIfNeeded()
  await press('Jump to the end')
  await page.waitForFunction(
    () => document.querySelector('.said:last-of-type').getBoundingClientRect().bottom < innerHeight,
  )
  assert.deepEqual(
    await texts('.said'),
    Array.from({ length: 100 }, (_, i) => `Step ${151 + i}`),
  )
}

async function lookAtArtifacts() {
  const picture = (await page.screenshot({ clip: { x: 0, y: 0, width: 48, height: 48 } })).toString('base64')
  const { runId } = JSON.parse(
    await api('runs', {
      harness: 'exec',
      command: [
        'sh',
        '-c',
        'mkdir out; echo "$1" | base64 -d >"out/$2 #1.PNG"; echo "$2" >out/page.html',
        'sh',
        picture,
        MARKUP,
      ],
      artifacts: ['out/*'],
    }),
  )
  await page.goto(`${home}#/runs/${runId}/artifacts`)
  await page.waitForFunction(() => document.querySelector('figure img')?.naturalWidth === 48)
  assert.deepEqual(await texts('figcaption code'), [`out/${MARKUP} #1.PNG`, 'out/page.html'])
  assert.equal(await page.locator('main :is(img, iframe)').count(), 1)
  const [saved] = await Promise.all([page.waitForEvent('download'), press('Download out/page.html')])
  assert.equal(readFileSync(await saved.path(), 'utf8'), `${MARKUP}\n`)
}

async function browseFiles() {
  const name = `${MARKUP} #1?%41.html`
  const script = 'mkdir -p out.pdf/empty; echo "$1" >"out.pdf/$1"; echo made; sleep 600'
  const { runId } = JSON.parse(await api('runs', { harness: 'exec', command: ['sh', '-c', script, 'sh', name] }))
  await page.goto(`${home}#/runs/${runId}/journal`)
  await see('.entry[data-kind=stdout]', 'made')
  await open('Files')
  await open('out.pdf')
  await see('.listing', 'empty')
  assert.deepEqual(await texts('.listing .name'), ['empty', name])
  await open(name)
  await see('.empty', 'No preview')
  assert.equal(await page.locator('main :is(img, iframe)').count(), 0)
  const [saved] = await Promise.all([page.waitForEvent('download'), press(`Download ${name}`)])
  assert.equal(readFileSync(await saved.path(), 'utf8'), `${name}\n`)

  await open('Browser')
  await press('Show the browser')
  await see('.empty', 'Not in this sandbox')
  excuse(/status of 400/)
  await api(`runs/${runId}/cancel`, {})
  await see('.empty', 'The sandbox is gone')
}

try {
  for (const scene of [
    signIn,
    submitFromTheForm,
    watchAcrossARestart,
    readTheDiff,
    followUpAndCancel,
    moveThroughALongJournal,
    pageThroughManySteps,
    lookAtArtifacts,
    browseFiles,
  ]) {
    console.log(scene.name)
    await scene()
    assert.deepEqual(errors, [])
  }
} catch (failure) {
  console.log(errors, await page.locator('body').innerText())
  throw failure
} finally {
  await browser.close()
  process.stdin.destroy()
}
