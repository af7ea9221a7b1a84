// A person looks into a sandbox. ConsoleSandboxIT starts this, and gives it GATEWAY, TOKEN and the id of a RUN under way.
// It leaves what it saw in screens/.
import assert from 'node:assert/strict'
import { setTimeout as pause } from 'node:timers/promises'
import { LAUNCHER_NAMES, launch } from './chromium.mjs'

const { GATEWAY, TOKEN, RUN } = process.env
const PATIENCE_MS = 90_000
const PAGE_COLOUR = [255, 0, 255]
const DOCUMENT_COLOUR = [0, 255, 0]

const browser = await launch(LAUNCHER_NAMES)
const context = await browser.newContext({ viewport: { width: 1360, height: 860 } })
context.setDefaultTimeout(PATIENCE_MS)
const page = await context.newPage()
const frame = page.locator('iframe.screen')
const started = []
page.on('request', (request) => request.method() === 'POST' && started.push(request.url()))

const press = (name) => page.getByRole('button', { name, exact: true }).click()
const open = (name) => page.getByRole('link', { name, exact: true }).click()

async function until(what, isSo) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await isSo()); await pause(250)) {
    assert.ok(Date.now() < deadline, `It never happened that ${what}`)
  }
}

/** How much of the console's window has this colour. */
async function shareOf(colour, screenName) {
  const picture = await page.screenshot({ path: `screens/${screenName}.png` })
  return page.evaluate(
    async ([base64, wanted]) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]))
      const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d')
      canvas.drawImage(image, 0, 0)
      const { data } = canvas.getImageData(0, 0, image.width, image.height)
      let count = 0
      for (let at = 0; at < data.length; at += 4) {
        if (wanted.every((level, channel) => Math.abs(data[at + channel] - level) < 24)) count++
      }
      return count / (data.length / 4)
    },
    [picture.toString('base64'), colour],
  )
}

/** With a cache of its own, so that it is the launcher that answers. */
async function assertRefused(url, why) {
  const visitor = await browser.newPage()
  assert.equal((await visitor.goto(url, { timeout: PATIENCE_MS })).status(), 403)
  assert.match(await visitor.locator('body').innerText(), why)
  await visitor.close()
}

const withOneLetterChanged = (url, at) => url.slice(0, at) + (url[at] === 'a' ? 'b' : 'a') + url.slice(at + 1)

let documentUrl

async function readADocument() {
  await page.goto(`${GATEWAY}/#token=${TOKEN}`)
  await page.goto(`${GATEWAY}/#/runs/${RUN}/files`)
  await page.locator('.listing').waitFor()
  await page.screenshot({ path: 'screens/listing.png' })
  await open('docs')
  await open('tides.docx')
  documentUrl = await frame.getAttribute('src')
  await until('the document was shown', async () => (await shareOf(DOCUMENT_COLOUR, 'document')) > 0.01)
  await assertRefused(withOneLetterChanged(documentUrl, documentUrl.lastIndexOf('/') - 5), /altered/)

  await open('docs')
  await open('damaged.docx')
  await page.getByRole('button', { name: 'Try again' }).waitFor()
  await page.screenshot({ path: 'screens/damaged.png' })
  assert.equal(await page.getByRole('button', { name: 'Download damaged.docx' }).count(), 1)
}

async function watchTheBrowser() {
  await open('Browser')
  await page.getByRole('button', { name: 'Show the browser' }).waitFor()
  assert.equal(await shareOf(PAGE_COLOUR, 'unasked'), 0)
  assert.deepEqual(started, [])

  const [answer] = await Promise.all([page.waitForResponse(/services\/browser/), press('Show the browser')])
  const { url: first, expiresAt } = await answer.json()
  const isOnScreen = async () => (await shareOf(PAGE_COLOUR, 'browser')) > 0.15
  await until("the run's page was shown", isOnScreen)
  await assertRefused(withOneLetterChanged(first, first.indexOf('.localhost') - 5), /altered/)

  await until('the first URL expired', () => Date.now() > Date.parse(expiresAt))
  await assertRefused(first, /expired/)
  await assertRefused(documentUrl, /expired/)
  await until('the URL was renewed', async () => (await frame.getAttribute('src')) !== first)
  await until("the run's page was shown by a renewed URL", isOnScreen)
}

async function openInNewTabs() {
  for (const [label, sign] of [
    ['web :8000', 'h1:text("Opened by the run")'],
    ['Editor', '#vscode-workbench-web-configuration'],
  ]) {
    const [tab] = await Promise.all([context.waitForEvent('page'), press(label)])
    await tab.locator(sign).waitFor({ state: 'attached' })
    assert.deepEqual(await tab.evaluate(() => [opener, localStorage.getItem('reins.token')]), [null, null])
    await tab.close()
  }
}

try {
  for (const scene of [readADocument, watchTheBrowser, openInNewTabs]) {
    console.log(scene.name)
    await scene()
  }
} catch (failure) {
  console.log(await page.locator('body').innerText())
  throw failure
} finally {
  await browser.close()
}
