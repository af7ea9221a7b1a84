import { execFileSync } from 'node:child_process'
import { chromium } from 'playwright-core'

/** The `aliases` by which a launcher's signed URLs work. */
export const LAUNCHER_NAMES = { localhost: '127.0.0.1', '*.localhost': '127.0.0.1' }

/** The machine's Chromium, which can reach only loopback. `aliases` gives host names a loopback address and port. */
export function launch(aliases = {}) {
  const rules = Object.entries(aliases).map(([host, address]) => `MAP ${host} ${address}, `)
  return chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-background-networking',
      '--no-proxy-server',
      `--host-resolver-rules=${rules.join('')}MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ],
  })
}
