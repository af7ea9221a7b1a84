// A request as the form holds it. What the form has no field for travels in `more`, so a copy loses nothing.

/**
 * @typedef {import('../api/types.js').RunRequest} RunRequest
 * @typedef {Record<'harness' | 'model' | 'prompt' | 'command' | 'url' | 'ref' | 'threadId' | 'labels' | 'ask' | 'deny' | 'more', string> & { keep: boolean }} Draft
 */

export const HARNESSES = ['codex', 'claude-code', 'grok', 'codex-acp', 'acp', 'exec']

/** @param {string} harness */
export const takesCommand = (harness) => harness === 'exec' || harness === 'acp'

const SHELL = ['sh', '-c']
const isObject = (value) => value?.constructor === Object
const lines = (text) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)

/** Those that mean nothing when empty, unlike `network`, which then allows no host. */
const MERE_SECTIONS = [
  'sandbox',
  'workspace',
  'source',
  'policy',
  'commands',
  'ask',
  'deny',
  'limits',
  'expect',
  'labels',
]

/** Without what is blank. */
function pruned(section) {
  const entries = Object.entries(section).flatMap(([name, value]) => {
    if (!value && value !== 0) return []
    if (!MERE_SECTIONS.includes(name)) return [[name, value]]
    const kept = isObject(value) && name !== 'labels' ? pruned(value) : value
    return Object.keys(kept).length ? [[name, kept]] : []
  })
  return Object.fromEntries(entries)
}

/** Neither side may replace the other, which could drop a rule of a policy unseen. */
function merged(more, fields, path = []) {
  if (more === undefined || more === fields) return fields
  if (!isObject(more) || !isObject(fields))
    throw new Error(`${path.join('.')} has a field of its own. Take it out of "More fields".`)
  const both = Object.entries(fields).map(([name, value]) => [
    name,
    merged(Object.hasOwn(more, name) ? more[name] : undefined, value, [...path, name]),
  ])
  return { ...more, ...Object.fromEntries(both) }
}

/** @param {string[]} command */
const isShellLine = (command) => command.length === 3 && SHELL.every((word, i) => command[i] === word)

/**
 * @param {RunRequest} request
 * @returns {Draft}
 */
export function toDraft(request) {
  const { runId: _, harness, model = '', prompt = '', threadId = '', ...rest } = structuredClone(request)
  const take = (section, name, fits = () => true) => {
    const value = section?.[name]
    if (value === undefined || !fits(value)) return undefined
    delete section[name]
    return value
  }
  const areLines = (texts) => texts.every((text) => lines(text)[0] === text)
  const labelLines = (labels) => Object.entries(labels).map((pair) => pair.join('='))
  const labelsFit = (labels) => areLines(labelLines(labels)) && !Object.keys(labels).some((key) => key.includes('='))
  take(rest, 'priority', (priority) => priority === 0)
  take(rest, 'pool', (pool) => pool === 'default')
  take(rest.policy, 'default', (otherwise) => otherwise === 'allow')
  const fields = {
    command: take(rest, 'command', (command) => takesCommand(harness) && isShellLine(command))?.[2] ?? '',
    url: take(rest.workspace?.source, 'url') ?? '',
    ref: take(rest.workspace?.source, 'ref') ?? '',
    labels: labelLines(take(rest, 'labels', labelsFit) ?? {}).join('\n'),
    ask: take(rest.policy?.commands, 'ask', areLines)?.join('\n') ?? '',
    deny: take(rest.policy?.commands, 'deny', areLines)?.join('\n') ?? '',
  }
  const more = pruned(rest)
  return {
    harness,
    model,
    prompt,
    threadId,
    keep: true,
    ...fields,
    more: Object.keys(more).length ? JSON.stringify(more, null, 2) : '',
  }
}

function parseLabel(line) {
  const [key, value] = line.split(/=(.*)/s)
  if (value === undefined) throw new Error(`The label "${line}" needs the form key=value.`)
  return [key, value]
}

function parseMore(text) {
  try {
    const more = JSON.parse(text.trim() || '{}')
    if (isObject(more)) return more
  } catch (error) {
    throw new Error(`"More fields" is not JSON: ${error.message}`)
  }
  throw new Error('"More fields" must be a JSON object, such as {"priority": 1}.')
}

/**
 * Throws what the user must mend.
 *
 * @param {Draft} draft
 * @param {string} newId for a request that names none
 * @returns {RunRequest}
 */
export function toRequest(draft, newId) {
  const more = parseMore(draft.more)
  const runId = more.runId ?? newId
  const isProgram = draft.harness === 'exec'
  const fields = pruned({
    runId,
    threadId: draft.threadId.trim() || (draft.keep && !more.threadId && runId),
    harness: draft.harness,
    model: !isProgram && draft.model.trim(),
    prompt: draft.prompt,
    command: takesCommand(draft.harness) && draft.command.trim() && [...SHELL, draft.command],
    workspace: { source: { url: draft.url.trim(), ref: draft.ref.trim() } },
    labels: Object.fromEntries(lines(draft.labels).map(parseLabel)),
    policy: !isProgram && { commands: { ask: lines(draft.ask), deny: lines(draft.deny) } },
  })
  return merged(more, fields)
}

/** The form names its run, so that sending it twice makes one run. */
export function newRunId() {
  const bytes = crypto.getRandomValues(new Uint8Array(6))
  return `run-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')}`
}
