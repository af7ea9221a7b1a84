// What processes cost, from /proc.
import { readdirSync, readFileSync } from 'node:fs'
import { loadavg } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { nowUs } from './lib.mjs'

export const round = (value) => Math.round(value * 100) / 100
const sum = (pids, of) => pids.reduce((total, pid) => total + of(pid), 0)

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8')
  } catch {
    return '' // it has ended
  }
}

const field = (file, name) => (pid) => +(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(read(pid, file))?.[1] ?? 0)
const megabytes = (file, name) => (pids) => Math.round(sum(pids, field(file, name)) / 1024)

export const rssMb = megabytes('status', 'VmRSS')
export const peakRssMb = megabytes('status', 'VmHWM')
/** Counts a shared page once among its sharers. */
export const pssMb = megabytes('smaps_rollup', 'Pss')
export const threads = (pids) => sum(pids, field('status', 'Threads'))
export const descriptors = (pids) => sum(pids, (pid) => readdirSync(`/proc/${pid}/fd`).length)
export const allPids = () => readdirSync('/proc').map(Number).filter(Boolean)
export const programOf = (pid) => read(pid, 'cmdline').split('\0')
export const serverPids = (adapter) => Object.values(adapter.services ?? {}).map((service) => service.pid)

export const cpuSeconds = (pids) =>
  sum(pids, (pid) => {
    const fields = read(pid, 'stat').split(') ').at(-1).split(' ')
    return (+fields[11] + +fields[12]) / 100 || 0
  })

/** Starts measuring; the function returned gives the processes' use of one core since, in percent. */
export function cpuShare(pids) {
  const [before, began] = [cpuSeconds(pids), nowUs()]
  return () => round(((cpuSeconds(pids) - before) * 1e8) / (nowUs() - began))
}

/** Waits, for at most 5 s, until the processes have done the work that the last measurement left them. */
export async function calm(pids) {
  for (let tries = 0; tries < 25; tries++) {
    const share = cpuShare(pids)
    await sleep(200)
    if (share() < 20) return
  }
}

/** Starts measuring; the function returned reads the meter. Agents are not counted. */
export function meter(adapter) {
  const before = new Map(serverPids(adapter).map((pid) => [pid, cpuSeconds([pid])]))
  const used = (pid) => cpuSeconds([pid]) - (before.get(pid) ?? 0)
  const driverBefore = process.cpuUsage()
  const began = nowUs()
  return () => {
    const { user, system } = process.cpuUsage(driverBefore)
    return {
      wallS: round((nowUs() - began) / 1e6),
      serverCpuS: round(sum(serverPids(adapter), used)),
      ...(adapter.services?.store && { ofWhichStoreS: round(used(adapter.services.store.pid)) }),
      driverCpuS: round((user + system) / 1e6),
      peakRssMb: peakRssMb(serverPids(adapter)),
      load: round(loadavg()[0]),
    }
  }
}
