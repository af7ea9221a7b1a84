// Prints a Markdown table of the targets, with Reins beside its peers. See README.md.
import { cpus, release, totalmem } from 'node:os'
import { parseArgs } from 'node:util'
import { EXTRAS } from './extras.mjs'
import { OPTIONS, System } from './system.mjs'
import { ROWS } from './targets.mjs'

const RELAY = 'redis:fsync=always'
const USAGE = `usage: bin/bench [ROWS...] [--repeat N] [--repeat-long N] [--peers ADAPTER,...|all|none]
                 [--lines N] [--rate N] [--warmup N] [--timeout SECONDS] [--keep]
ROWS are workloads, each perhaps with an interface, as in W1 or W1:stdout. "targets" is all rows that have one.
${[...new Set(ROWS.map(({ workload, via }) => `${workload}:${via}`))].join(' ')}`

function refuse(problem) {
  console.error(`${problem}\n${USAGE}`)
  process.exit(2)
}

function readArguments() {
  const options = {
    ...OPTIONS,
    repeat: { type: 'string', default: '3' },
    'repeat-long': { type: 'string', default: '1' },
    peers: { type: 'string', default: `${RELAY},pipe` },
    warmup: { type: 'string', default: '200000' },
  }
  try {
    return parseArgs({ options, allowPositionals: true })
  } catch (error) {
    return refuse(error.message)
  }
}

const { values: flags, positionals: filters } = readArguments()
for (const name of ['repeat', 'repeat-long', 'lines', 'rate', 'warmup', 'timeout']) {
  if (!/^[1-9]\d*$/.test(flags[name])) refuse(`--${name} needs a whole number above 0.`)
}
const matches = (filter, { workload, via, target }) =>
  [workload, `${workload}:${via}`, target ? 'targets' : ''].some((name) => name.toLowerCase() === filter.toLowerCase())
for (const filter of filters) if (!ROWS.some((row) => matches(filter, row))) refuse(`No row is called ${filter}.`)
const rows = ROWS.filter((row) => !filters.length || filters.some((filter) => matches(filter, row)))
const peers =
  { all: [RELAY, 'pipe', 'durable-streams', 'sandbox-agent'], none: [] }[flags.peers] ?? flags.peers.split(',')
const targets = ['reins', ...peers]

const samples = new Map()
const keyOf = (target, { workload, via }) => `${workload} ${target === 'reins' ? `reins:via=${via}` : target}`

/** Measures a workload once on a system, through each interface that the rows name. */
async function pass(system, wanted, counts) {
  for (const [key, { workload, via }] of new Map(wanted.map((row) => [keyOf(system.target, row), row]))) {
    if (!system.can(workload)) return
    const result = await system.measure(workload, system.target === 'reins' ? via : undefined)
    console.error(`${key}${counts ? '' : ' (rehearsal)'} ${JSON.stringify(result)}`)
    if (counts) samples.set(key, [...(samples.get(key) ?? []), result])
  }
}

const byWorkload = (some) =>
  [...new Set(some.map((row) => row.workload))].map((name) => some.filter((row) => row.workload === name))

/** The systems stay up and take turns, so that a change in the machine's speed reaches all alike. */
async function measureShort(some) {
  const systems = await Promise.all(targets.map((target) => System.of(target, undefined, flags)))
  for (const wanted of byWorkload(some.filter((row) => row.target))) {
    // Reins rehearses through each interface, and a peer as many times through its one.
    for (const row of new Map(wanted.map((row) => [row.via, row])).values()) {
      for (const system of systems) await pass(system, [row], false)
    }
    for (let round = 0; round < flags.repeat; round++) {
      for (const system of systems) await pass(system, wanted, true)
    }
  }
  for (const wanted of byWorkload(some.filter((row) => !row.target))) {
    for (let round = 0; round < flags['repeat-long']; round++) await pass(systems[0], wanted, true)
  }
  for (const system of systems) await system.close()
}

async function measureLong(wanted) {
  const [{ workload }] = wanted
  for (let round = 0; round < flags['repeat-long']; round++) {
    for (const target of targets) {
      const system = await System.of(target, workload, flags)
      // Storing the history is the long part of "buried", and every reading of it follows a restart.
      for (let i = 0; i < (workload === 'buried' ? flags.repeat : 1); i++) await pass(system, wanted, true)
      await system.close()
    }
  }
}

const isFaulty = (result) =>
  result.error || result.skipped || result.missing || result.duplicated || result.reordered || result.refused

function summarise(target, row) {
  const results = samples.get(keyOf(target, row)) ?? []
  const values = results
    .map((result) => result[row.figure])
    .filter(Number.isFinite)
    .sort((a, b) => a - b)
  const median = (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2
  return { median, count: values.length, faulty: results.some(isFaulty) }
}

const show = (value) => (Number.isFinite(value) ? value.toLocaleString('en', { maximumSignificantDigits: 3 }) : '')

function cells(row) {
  const [reins, relay, pipe] = ['reins', RELAY, 'pipe'].map((target) => summarise(target, row))
  const figures = targets
    .map((target) => summarise(target, row))
    .map(({ median, faulty }) => show(median) + (faulty ? ' †' : ''))
  const medians = { reins: reins.median, relay: relay.median, pipe: pipe.median }
  const rival = { relay, pipe }[row.target?.against]
  const judged = row.target && (!rival || (Number.isFinite(rival.median) && !rival.faulty))
  const verdict = judged ? (!reins.faulty && row.target.met(medians) ? 'met' : '**missed**') : ''
  const ratio = reins.median > 0 ? show(reins.median / relay.median) : ''
  return [row.label, ...figures, ratio, row.target?.text ?? '', verdict, reins.count]
}

const began = Date.now()
await measureShort(rows.filter((row) => !EXTRAS[row.workload]))
for (const wanted of byWorkload(rows.filter((row) => EXTRAS[row.workload]))) await measureLong(wanted)

const titles = { reins: 'Reins', [RELAY]: 'Redis relay', pipe: 'Pipe' }
const header = [
  'Workload',
  ...targets.map((target) => titles[target] ?? target),
  'Reins / relay',
  'Target',
  'Result',
  'Samples',
]
const body = rows.map(cells)
const report = [
  ...[header, header.map(() => '---'), ...body].map((line) => `| ${line.join(' | ')} |`),
  '',
  ...(body.flat().join().includes('†') ? ['† It failed, or lines were missing, repeated or out of order.', ''] : []),
  `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Linux ${release()}, Node ${process.version}.`,
  `Medians. A flood is ${show(+flags.lines)} lines, and each of breadth's runs prints ${flags.rate} lines/s. It took ${Math.round((Date.now() - began) / 1000)} s.`,
]
process.stdout.write(`${report.join('\n')}\n`, () => process.exit(0))
