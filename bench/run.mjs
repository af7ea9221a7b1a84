// Runs workloads against adapters, each pair on a freshly started server. See README.md.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { cpus, loadavg, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { benchFile, nowUs } from './lib.mjs'
import { WORKLOADS, runOnce } from './workloads.mjs'

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    workloads: { type: 'string', short: 'w', default: Object.keys(WORKLOADS).join(',') },
    lines: { type: 'string', default: '200000' },
    warmup: { type: 'string', default: '500' },
    rehearse: { type: 'string', default: '0' },
    timeout: { type: 'string', default: '18' },
    repeat: { type: 'string', default: '1' },
    json: { type: 'boolean' },
    keep: { type: 'boolean' },
  },
})
const workloads = flags.workloads.toUpperCase().split(',')
if (!positionals.length || workloads.some((name) => !WORKLOADS[name])) {
  console.error(`usage: node run.mjs <adapter>[:key=value...]... [-w ${Object.keys(WORKLOADS)}]
       [--lines N] [--warmup N] [--rehearse N] [--timeout SECONDS] [--repeat N] [--json] [--keep]`)
  process.exit(2)
}

const round = (value) => Math.round(value * 100) / 100
function proc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8')
  } catch {
    return ''
  }
}
function cpuSeconds(pid) {
  const fields = proc(pid, 'stat').split(') ').at(-1).split(' ')
  return (+fields[11] + +fields[12]) / 100 || 0
}
const peakRssMb = (pid) => (/VmHWM:\s*(\d+)/.exec(proc(pid, 'status'))?.[1] ?? 0) / 1024

/** Starts measuring; the function returned reads the meter. Agents are not counted. */
function meter(adapter) {
  const pids = () => Object.values(adapter.services ?? {}).map((service) => service.pid)
  const cpuBefore = new Map(pids().map((pid) => [pid, cpuSeconds(pid)]))
  const cpuUsed = (pid) => cpuSeconds(pid) - (cpuBefore.get(pid) ?? 0)
  const driverBefore = process.cpuUsage()
  const began = nowUs()
  return () => {
    const { user, system } = process.cpuUsage(driverBefore)
    return {
      wallS: round((nowUs() - began) / 1e6),
      serverCpuS: round(pids().reduce((sum, pid) => sum + cpuUsed(pid), 0)),
      ...(adapter.services?.store && { ofWhichStoreS: round(cpuUsed(adapter.services.store.pid)) }),
      driverCpuS: round((user + system) / 1e6),
      peakRssMb: Math.round(pids().reduce((sum, pid) => sum + peakRssMb(pid), 0)),
      load: round(loadavg()[0]),
    }
  }
}

let current
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, async () => {
    await current?.stop()
    process.exit(130)
  })
}

async function measure(target, workload) {
  const [name, ...settings] = target.split(':')
  const file = name.endsWith('.mjs') ? resolve(name) : benchFile(`adapters/${name}.mjs`)
  const { default: create } = await import(pathToFileURL(file))
  const dir = mkdtempSync(join(tmpdir(), 'bench-'))
  const adapter = (current = create({ ...Object.fromEntries(settings.map((s) => s.split('='))), dir }))
  if (adapter.workloads?.includes(workload) === false) return rmSync(dir, { recursive: true })
  const deadline = () => nowUs() + flags.timeout * 1e6
  const body = async () => {
    await adapter.start()
    if (+flags.warmup) await runOnce(adapter, { lines: +flags.warmup }, deadline())
    let read, result
    const resetMeter = () => (read = meter(adapter))
    for (let pass = 0; pass <= +flags.rehearse; pass++) {
      resetMeter()
      result = await WORKLOADS[workload]({ adapter, dir, lines: +flags.lines, deadline, resetMeter })
    }
    return result.skipped ? result : { ...result, ...read() }
  }
  try {
    return await Promise.race([body(), sleep(flags.timeout * 4000 * (+flags.rehearse + 1), { error: 'hung' }, { ref: false })])
  } catch (error) {
    return { error: error.message }
  } finally {
    await adapter.stop()
    if (flags.keep) console.error(`kept ${dir}`)
    else rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
  }
}

function table(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))]
  const cells = [columns, ...rows.map((row) => columns.map((column) => String(row[column] ?? '')))]
  const widths = columns.map((_, i) => Math.max(...cells.map((line) => line[i].length)))
  return cells.map((line) => line.map((cell, i) => cell.padEnd(widths[i])).join('  ').trimEnd()).join('\n')
}

const results = []
for (const workload of workloads) {
  const rows = []
  for (let i = 0; i < +flags.repeat; i++) {
    for (const target of positionals) {
      const result = await measure(target, workload)
      if (result) rows.push({ workload, adapter: target.replace(/^[^:]*\/|\.mjs/g, ''), ...result })
    }
  }
  results.push(...rows)
  if (rows.length) (flags.json ? console.error : console.log)(`${table(rows)}\n`)
}
const report = { node: process.version, cores: cpus().length, lines: +flags.lines, results }
process.stdout.write(flags.json ? `${JSON.stringify(report, null, 2)}\n` : '', () => process.exit(0))
