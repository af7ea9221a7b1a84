// One started adapter, on which workloads are measured.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { flood, ms } from './client.mjs'
import { EXTRAS } from './extras.mjs'
import { benchFile, nowUs } from './lib.mjs'
import { calm, meter, serverPids } from './proc.mjs'
import { WORKLOADS } from './workloads.mjs'

const HUNG_MS = 240_000
const live = new Set()

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, async () => {
    for (const system of live) await system.close()
    process.exit(130)
  })
}

/** The options that both commands take, for parseArgs. */
export const OPTIONS = {
  lines: { type: 'string', default: '200000' },
  rate: { type: 'string', default: '2' },
  timeout: { type: 'string', default: '18' },
  keep: { type: 'boolean' },
}

export class System {
  #kept = new Map()
  #started

  /** The target is "adapter[:key=value...]". Its server starts with the first measurement. */
  static async of(target, workload, flags) {
    const [name, ...pairs] = target.split(':')
    const file = name.endsWith('.mjs') ? resolve(name) : benchFile(`adapters/${name}.mjs`)
    const { default: create } = await import(pathToFileURL(file))
    const dir = mkdtempSync(join(tmpdir(), 'bench-'))
    const { settings, cold } = EXTRAS[workload] ?? {}
    const adapter = create({ ...settings, ...Object.fromEntries(pairs.map((pair) => pair.split('='))), dir })
    const system = Object.assign(new System(), { target, adapter, dir, flags, warmup: cold ? 0 : +flags.warmup })
    live.add(system)
    return system
  }

  can(workload) {
    const { extras = [], workloads = Object.keys(WORKLOADS) } = this.adapter
    return [...extras, ...workloads].includes(workload)
  }

  #deadline = () => nowUs() + this.flags.timeout * 1e6

  async #start() {
    await this.adapter.install?.()
    const began = nowUs()
    await this.adapter.start()
    this.readyMs = ms(nowUs() - began)
    if (this.warmup) await flood(this.adapter, { lines: this.warmup }, this.#deadline())
  }

  async #measure(workload, via) {
    this.#started ??= this.#start()
    await this.#started
    const adapter = via ? this.adapter.via[via] : this.adapter
    let read
    const resetMeter = async () => {
      await calm([...live].flatMap((system) => serverPids(system.adapter)))
      read = meter(adapter)
    }
    await resetMeter()
    const { dir, readyMs, flags } = this
    const context = { adapter, dir, readyMs, lines: +flags.lines, rate: +flags.rate, kept: this.#kept, resetMeter }
    const result = await (WORKLOADS[workload] ?? EXTRAS[workload].run)({ ...context, deadline: this.#deadline })
    return result.skipped ? result : { ...result, ...read() }
  }

  /** Gives the workload's figures, or an error. "via" names one of the adapter's interfaces. */
  measure(workload, via) {
    const hung = sleep(HUNG_MS, { error: 'hung' }, { ref: false })
    return Promise.race([this.#measure(workload, via), hung]).catch((error) => ({ error: error.message }))
  }

  async close() {
    if (this.#started) await this.adapter.stop()
    live.delete(this)
    if (this.flags.keep && this.#started) console.error(`kept ${this.dir}`)
    else rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 })
  }
}
