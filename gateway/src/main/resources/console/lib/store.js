/** @template T */
export class Store {
  /** @type {Set<(value: T) => void>} */
  #listeners = new Set()

  /** @param {T} value */
  constructor(value) {
    this.value = value
  }

  /** @param {T} value */
  set(value) {
    this.value = value
    for (const listener of [...this.#listeners]) listener(value)
  }

  /**
   * @param {(value: T) => void} listener
   * @returns {() => void} how to stop
   */
  listen(listener) {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }
}
