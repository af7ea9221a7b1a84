// For ExamplesIT: opens the example page at an origin of its own, cancels the run that it shows, and prints the page.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { launch } from './chromium.mjs'

const [file, origin, run, token] = process.argv.slice(2)
const { REINS_URL: url, REINS_TOKEN } = process.env

const site = createServer((_, response) => response.end(readFileSync(file)))
await once(site.listen(0, '127.0.0.1').unref(), 'listening')
const browser = await launch({ [new URL(origin).hostname]: `127.0.0.1:${site.address().port}` })
const page = await browser.newPage()
page.on('console', (message) => console.log(message.text()))
page.on('pageerror', (error) => console.log(error.stack))

await page.goto(`${origin}/#${new URLSearchParams({ url, run, token })}`)
await page.getByText('Working').waitFor()
await fetch(`${url}/v1/runs/${run}/cancel`, { method: 'POST', headers: { authorization: `Bearer ${REINS_TOKEN}` } })
await page.getByText(`${run}: cancelled`).waitFor()
console.log(await page.locator('body').innerText())
await browser.close()
