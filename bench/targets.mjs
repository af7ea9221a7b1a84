// The rows of the table. Each reads one figure of one workload, through one of Reins's interfaces.
const atMost = (limit) => ({ text: `at most ${limit}`, met: ({ reins }) => reins <= limit })
const under = (limit) => ({ text: `under ${limit}`, met: ({ reins }) => reins < limit })
const atLeast = (limit) => ({ text: `at least ${limit}`, met: ({ reins }) => reins >= limit })
const ratioAtMost = (limit) => ({
  text: `ratio at most ${limit}`,
  against: 'relay',
  met: ({ reins, relay }) => reins <= limit * relay,
})
const ratioAtLeast = (limit) => ({
  text: `ratio at least ${limit}`,
  against: 'relay',
  met: ({ reins, relay }) => reins >= limit * relay,
})
const abovePipe = (limit) => ({
  text: `at most ${limit} above the pipe`,
  against: 'pipe',
  met: ({ reins, pipe }) => reins - pipe <= limit,
})

const INTERFACES = {
  stdout: 'raw stdout',
  ws: 'WebSocket entries',
  codex: 'read as `codex`, until `reins.events` has the last event',
  ndjson: 'NDJSON entries',
  sse: 'SSE entries',
  events: 'AG-UI events',
  journal: '`reins.journal` with kcat',
  topic: '`reins.events` with kcat',
  cli: '`reins attach`',
}

const row = (workload, via, figure, label, target) => ({ workload, via, figure, label, target })
const through = (workload, figure, label, unit) => (via, target) =>
  row(workload, via, figure, `${label}, ${INTERFACES[via]} (${unit})`, target)
const w1 = through('W1', 'linesPerS', 'W1: one flood', 'lines/s')
const w3 = through('W3', 'lastLineMs', 'W3: replay', 'ms')
const w4 = through('W4', 'p99Ms', 'W4: 200 viewers', 'p99, ms')
const buried = through('buried', 'buriedMs', 'Buried: 1,000 lines among 2,000,000', 'ms')
const tail = through('buried', 'tailMs', 'Buried: the last 100 of 2,000,000', 'ms')
const tenfold = (workload, name, what) => [
  row(workload, 'stdout', `${name}Time`, `Growth: ten times the ${what} (times the time)`, atMost(12)),
  // Two collections of the same heap differ by a few percent.
  row(workload, 'stdout', `${name}Heap`, `Growth: ten times the ${what} (times the heap)`, atMost(1.05)),
]

export const ROWS = [
  w1('stdout', ratioAtLeast(2)),
  w1('ws', ratioAtLeast(1.5)),
  w1('codex', ratioAtLeast(1)),
  row('W2', 'ws', 'p50Ms', 'W2: 20 runs at 50 lines/s, print to client (p50, ms)', atMost(2)),
  row('W2', 'ws', 'p99Ms', 'W2: 20 runs at 50 lines/s, print to client (p99, ms)', atMost(8)),
  w3('stdout', ratioAtMost(0.5)),
  w3('ws', ratioAtMost(1.5)),
  w4('stdout', ratioAtMost(0.5)),
  w4('ws', ratioAtMost(1)),
  row('W5', 'ws', 'p50Ms', 'W5: request to first line (ms)', abovePipe(60)),
  ...['stdout', 'ws'].flatMap((via) => [buried(via, atMost(100)), tail(via, atMost(50))]),
  row('breadth', 'ws', 'p99Ms', 'Breadth: 500 runs, 5,000 viewers (p99, ms)', atMost(100)),
  row('breadth', 'ws', 'rssMb', 'Breadth: 500 runs, 5,000 viewers (peak resident, MB)', atMost(1500)),
  // The count over 20 s is off by the runs under way at either end.
  row('short', 'ws', 'runsPerS', 'Short runs, 50 offered a second (ended a second)', atLeast(49)),
  row('short', 'ws', 'backlogGrowth', 'Short runs, 50 offered a second (growth of the backlog in 20 s)', atMost(20)),
  ...tenfold('growth', 'lines', 'lines'),
  ...tenfold('growth', 'size', 'line size'),
  ...tenfold('growth', 'runs', 'runs'),
  ...tenfold('history', 'history', 'stored history'),
  row('rest', 'stdout', 'readyMs', 'At rest: start to ready (ms)', atMost(6000)),
  ...[
    ['new', 'idle from 5 s after its start'],
    ['used', 'idle from 5 s after three floods'],
  ].flatMap(([age, label]) => [
    row('rest', 'stdout', `${age}CpuPercent`, `At rest: ${label} (% of a core)`, under(3)),
    row('rest', 'stdout', `${age}RssMb`, `At rest: ${label} (resident, MB)`, under(500)),
  ]),
  row('rest', 'stdout', 'coldShare', 'At rest: a first W1 (share of the warm rate)', atLeast(0.5)),
  ...['ndjson', 'sse', 'events', 'journal', 'topic', 'cli'].flatMap((via) => [w1(via), w3(via)]),
]
