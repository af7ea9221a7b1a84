import { call, runPath } from '../api/http.js'
import { follow } from '../api/socket.js'

/** @typedef {import('../api/types.js').Entry} Entry */

const PAGE = 250
const MAX_PAGES = 40
const MAX_FETCHES = 2

/** The parts of a run's journal that have been looked at lately. It fetches by range, and follows the live end. */
export class Journal {
  /** @type {Error | null} */
  error = null
  /** @type {Map<number, Entry[]>} least recently used first */
  #pages = new Map()
  /** @type {Set<number>} */
  #fetching = new Set()
  #closed = new AbortController()

  /**
   * @param {import('../api/types.js').Run} run
   * @param {() => void} onChange
   */
  constructor(run, onChange) {
    this.runId = run.runId
    this.length = run.lastSeq ?? 0
    this.onChange = onChange
    if (!run.finishedAt) {
      const stop = follow(
        () => ({ op: 'attach', runId: run.runId, after: this.length }),
        ({ entries = [] }) => this.#keep(entries),
      )
      this.#closed.signal.addEventListener('abort', stop)
    }
  }

  /**
   * @param {number} seq
   * @returns {Entry | undefined}
   */
  entry(seq) {
    return this.#pages.get(pageOf(seq))?.[(seq - 1) % PAGE]
  }

  /** Fetches what is missing from `first` to `last`. Few at a time, so that a long drag leaves no queue behind. */
  want(first, last) {
    for (let seq = Math.max(1, first); seq <= Math.min(last, this.length); seq++) {
      const page = pageOf(seq)
      if (this.entry(seq)) this.#touch(page)
      else if (!this.error && !this.#fetching.has(page) && this.#fetching.size < MAX_FETCHES) this.#fetch(page)
    }
  }

  retry() {
    this.error = null
    this.onChange()
  }

  close() {
    this.#closed.abort()
  }

  async #fetch(page) {
    this.#fetching.add(page)
    try {
      const until = Math.min(this.length, (page + 1) * PAGE)
      const range = `${runPath(this.runId)}/journal?after=${page * PAGE}&until=${until}`
      const text = await (await call(range, { signal: this.#closed.signal })).text()
      const lines = text.split('\n').slice(0, -1)
      if (lines.length < until - page * PAGE) throw new Error('The gateway sent only a part of these entries.')
      this.#keep(lines.map((line) => JSON.parse(line)))
    } catch (error) {
      this.error = error
    }
    this.#fetching.delete(page)
    this.onChange()
  }

  /** @param {Entry[]} entries */
  #keep(entries) {
    for (const entry of entries) {
      const page = pageOf(entry.seq)
      const kept = this.#pages.get(page) ?? this.#touch(page)
      kept[(entry.seq - 1) % PAGE] = entry
      this.length = Math.max(this.length, entry.seq)
    }
    this.onChange()
  }

  #touch(page) {
    const entries = this.#pages.get(page) ?? []
    this.#pages.delete(page)
    this.#pages.set(page, entries)
    if (this.#pages.size > MAX_PAGES) this.#pages.delete(this.#pages.keys().next().value)
    return entries
  }
}

const pageOf = (seq) => Math.floor((seq - 1) / PAGE)
