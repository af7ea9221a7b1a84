const WHOLE = new Intl.NumberFormat('en')
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' })
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' })

export const number = (value = 0) => WHOLE.format(value)

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`

/** @param {string | number} at */
export const time = (at) => TIME.format(new Date(at))

/** @param {string} at */
export const date = (at) => DATE.format(new Date(at))

/** @param {number} usd */
export const dollars = (usd) => `$${usd.toFixed(usd < 1 ? 4 : 2)}`

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.floor(ms / 1000)
  if (ms < 1000) return `${Math.max(0, ms)} ms`
  if (seconds < 10) return `${(ms / 1000).toFixed(1)} s`
  if (seconds < 60) return `${seconds} s`
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`
}

/** @type {(at: string, now: number) => string} */
export function ago(at, now) {
  const minutes = Math.floor((now - Date.parse(at)) / 60_000)
  if (minutes < 1) return 'just now'
  if (minutes < 60) return `${minutes} min ago`
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : date(at)
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10))
  return `${(bytes / 1024 ** power).toFixed(power && 1)} ${['bytes', 'KiB', 'MiB', 'GiB'][power]}`
}
