// editor.mjs SOCKET PATH FILE: opens the editor behind a Unix socket, clicks on a file, and prints what else is shown.
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { pipeline } from 'node:stream'
import { launch } from './chromium.mjs'

const [socket, path, file] = process.argv.slice(2)
const relay = createServer((client) => pipeline(client, connect(socket), client, () => {})).listen(0, '127.0.0.1')
await once(relay, 'listening')
const origin = `http://127.0.0.1:${relay.address().port}`

const browser = await launch()
try {
  const page = await browser.newPage()
  page.setDefaultTimeout(90_000)
  const elsewhere = []
  page.on('request', (request) => {
    if (request.url().startsWith('http') && !request.url().startsWith(origin)) elsewhere.push(request.url())
  })
  await page.goto(origin + path)
  await page.getByRole('treeitem', { name: file }).dblclick()
  await page.locator('.monaco-editor .view-lines').first().waitFor()
  const shown = {
    tabs: await page.locator('.tabs-container .tab .label-name').allTextContents(),
    dialogs: await page.locator('.monaco-dialog-box').count(),
    restricted: await page.getByText('Restricted Mode').first().isVisible(),
    elsewhere,
  }
  console.log(JSON.stringify(shown))
} finally {
  await browser.close()
  relay.close()
}
