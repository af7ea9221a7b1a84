// Runs workloads against adapters, each pair on a freshly started server, and prints every figure. See README.md.
import { cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { EXTRAS } from './extras.mjs'
import { OPTIONS, System } from './system.mjs'
import { WORKLOADS } from './workloads.mjs'

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ...OPTIONS,
    workloads: { type: 'string', short: 'w', default: Object.keys(WORKLOADS).join(',') },
    warmup: { type: 'string', default: '500' },
    rehearse: { type: 'string', default: '0' },
    repeat: { type: 'string', default: '1' },
    json: { type: 'boolean' },
  },
})
const known = Object.keys({ ...WORKLOADS, ...EXTRAS })
const workloads = flags.workloads
  .split(',')
  .map((word) => known.find((name) => name.toLowerCase() === word.toLowerCase()))
if (!positionals.length || workloads.includes(undefined)) {
  console.error(`usage: node run.mjs <adapter>[:key=value...]... [-w ${known}]
       [--lines N] [--rate N] [--warmup N] [--rehearse N] [--timeout SECONDS] [--repeat N] [--json] [--keep]`)
  process.exit(2)
}

async function measure(target, workload) {
  const system = await System.of(target, workload, flags)
  let result
  for (let pass = 0; pass <= +flags.rehearse && system.can(workload); pass++) result = await system.measure(workload)
  await system.close()
  return result
}

function table(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))]
  const cells = [columns, ...rows.map((row) => columns.map((column) => String(row[column] ?? '')))]
  const widths = columns.map((_, i) => Math.max(...cells.map((line) => line[i].length)))
  return cells
    .map((line) =>
      line
        .map((cell, i) => cell.padEnd(widths[i]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n')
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
