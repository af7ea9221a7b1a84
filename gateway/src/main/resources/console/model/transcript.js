/**
 * @typedef {object} Item
 * @property {number} key its place in the run, from 0
 * @property {'message' | 'reasoning' | 'tool' | 'granted' | 'refused' | 'warning'} kind
 * @property {number} at
 * @property {string} text for a tool, its arguments as JSON
 * @property {string} [name] the tool's
 * @property {string} [result]
 * @property {string} [outcome]
 * @property {number} [endedAt]
 * @property {boolean} [cut] whether some of its text was left out
 *
 * @typedef {{ at: number, status: string, detail?: string }} Step
 */

const MAX_TEXT_CHARS = 100_000
const MAX_CHARS = 128_000_000
/** What an item costs beside its text. */
const ITEM_CHARS = 200
const MAX_STEPS = 40
const NOTICES = {
  'reins.approval_granted': 'granted',
  'reins.command_refused': 'refused',
  'reins.warning': 'warning',
}

/** A run's events, folded into what people read. When it is full, the oldest items go. */
export class Transcript {
  /** @type {Item[]} */
  items = []
  /** @type {Step[]} */
  steps = []
  ended = false
  /** @type {Map<string, Item>} */
  #open = new Map()
  #chars = 0
  #count = 0

  /** @param {import('../api/types.js').AgentEvent} event */
  add(event) {
    const id = event.toolCallId ?? event.messageId
    switch (event.type) {
      case 'TEXT_MESSAGE_START':
        this.#open.set(id, this.#begin('message', event))
        break
      case 'REASONING_MESSAGE_START':
        this.#open.set(id, this.#begin('reasoning', event))
        break
      case 'TOOL_CALL_START':
        this.#open.set(id, Object.assign(this.#begin('tool', event), { name: event.toolCallName, result: '' }))
        break
      case 'TEXT_MESSAGE_CONTENT':
      case 'REASONING_MESSAGE_CONTENT':
      case 'TOOL_CALL_ARGS':
        this.#append(this.#open.get(id), 'text', event.delta)
        break
      case 'TEXT_MESSAGE_END':
      case 'REASONING_MESSAGE_END':
        this.#open.delete(id)
        break
      case 'TOOL_CALL_RESULT':
        this.#append(this.#open.get(id), 'result', event.content)
        if (!event.metadata.more) {
          Object.assign(this.#open.get(id), { outcome: event.metadata.outcome, endedAt: event.timestamp })
          this.#open.delete(id)
        }
        break
      case 'CUSTOM':
        this.#addOwn(event)
        break
      case 'RUN_FINISHED':
      case 'RUN_ERROR':
        this.ended = true
    }
  }

  #addOwn(event) {
    const { name, value, timestamp } = event
    if (name === 'reins.status') {
      const last = this.steps.at(-1)
      if (last?.status !== value.status || last.detail !== value.detail) {
        this.steps = [...this.steps.slice(1 - MAX_STEPS), { at: timestamp, ...value }]
      }
    } else if (name in NOTICES) {
      this.#append(this.#begin(NOTICES[name], event), 'text', value.command ?? value.message)
    }
  }

  #begin(kind, event) {
    if (this.#chars > MAX_CHARS) {
      this.items = this.items.slice(this.items.length >> 2)
      this.#chars = this.items.reduce(
        (sum, item) => sum + ITEM_CHARS + item.text.length + (item.result?.length ?? 0),
        0,
      )
    }
    const item = { key: this.#count++, kind, at: event.timestamp, text: '' }
    this.items.push(item)
    this.#chars += ITEM_CHARS
    return item
  }

  #append(item, field, text = '') {
    const kept = text.slice(0, MAX_TEXT_CHARS - item[field].length)
    item[field] += kept
    item.cut ||= kept.length < text.length
    this.#chars += kept.length
  }
}
