import { h } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { get, post, runPath } from '../api/http.js'
import { el } from '../lib/dom.js'
import { useAction, useLoad, useTitle } from '../lib/hooks.js'
import { link } from '../lib/route.js'
import { HARNESSES, newRunId, takesCommand, toDraft, toRequest } from '../model/draft.js'
import { loading, problem } from '../parts/basics.js'

/** A copy of a run's request: as its thread's next turn, or to run again by itself. */
async function draftAfter(runId, follows, signal) {
  const draft = toDraft(await get(`${runPath(runId)}/request`, signal))
  return follows ? { ...draft, prompt: '' } : { ...draft, threadId: '', keep: Boolean(draft.threadId) }
}

/** @param {{ parameters: URLSearchParams }} props */
export function NewRun({ parameters }) {
  const follows = parameters.has('follow')
  const earlier = parameters.get('follow') ?? parameters.get('again')
  const title = follows ? 'Follow up' : earlier ? 'Run again' : 'New run'
  useTitle(title)
  const { value, error, reload } = useLoad(
    async (signal) => (earlier ? draftAfter(earlier, follows, signal) : toDraft({ harness: HARNESSES[0] })),
    earlier,
  )
  return el(
    'div.page.narrow',
    el('h1', title),
    earlier &&
      el(
        'p.quiet',
        follows ? 'In the workspace and conversation of ' : 'In a fresh workspace, with the settings of ',
        h('a', { href: link(`runs/${earlier}`) }, earlier),
        '.',
      ),
    problem(error, reload),
    value ? h(Form, { initial: value }) : !error && loading(),
  )
}

/** @param {{ initial: import('../model/draft.js').Draft }} props */
function Form({ initial }) {
  const [draft, setDraft] = useState(initial)
  const [runId] = useState(newRunId)
  const { busy, error, start } = useAction()
  const isProgram = draft.harness === 'exec'
  const form = useRef(null)
  useEffect(() => form.current.elements[0].focus(), [])
  const set = (name, value) => setDraft((before) => ({ ...before, [name]: value }))

  const field = (tag, name, title, { hint, ...props } = {}, ...children) =>
    h(
      'div',
      { class: 'field', key: name },
      h('label', { for: name }, title),
      h(
        tag,
        {
          id: name,
          value: draft[name],
          onInput: ({ target }) => set(name, target.value),
          'aria-describedby': hint && `${name}-hint`,
          autocapitalize: 'off',
          spellcheck: false,
          ...props,
        },
        ...children,
      ),
      hint && h('small', { id: `${name}-hint` }, hint),
    )

  function onSubmit(event) {
    event.preventDefault()
    start(async () => {
      const run = await post('v1/runs', toRequest(draft, runId))
      location.hash = link(`runs/${run.runId}`)
    })
  }

  function onKeyDown(event) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit()
  }

  return h(
    'form',
    { class: 'stack', ref: form, onSubmit, onKeyDown },
    el(
      'section.card.stack',
      takesCommand(draft.harness) &&
        field('textarea', 'command', 'Command', {
          class: 'mono',
          rows: 2,
          placeholder: 'make test',
          hint: 'Run by sh in the workspace.',
        }),
      field('textarea', 'prompt', isProgram ? 'Standard input' : 'Prompt', {
        rows: isProgram ? 2 : 5,
        required: !isProgram,
        spellcheck: !isProgram,
        placeholder: isProgram ? '' : 'What should the agent do?',
      }),
      el(
        'div.pair',
        field(
          'select',
          'harness',
          'Harness',
          {},
          HARNESSES.map((name) => el('option', name)),
        ),
        !isProgram &&
          field('input', 'model', 'Model', {
            placeholder: 'The default',
            hint: '"scripted" needs no key, and obeys lines such as "RUN: ls".',
          }),
      ),
      el(
        'div.pair',
        field('input', 'url', 'Repository', { placeholder: 'URL or owner/repo' }),
        field('input', 'ref', 'Branch, tag or commit', { placeholder: 'The default branch' }),
      ),
    ),
    el(
      'section.card.stack',
      !isProgram &&
        el(
          'div.pair',
          field('textarea', 'ask', 'Ask before', {
            class: 'mono',
            rows: 2,
            placeholder: 'Nothing',
            hint: 'Patterns such as "git push *", one on each line.',
          }),
          field('textarea', 'deny', 'Never run', {
            class: 'mono',
            rows: 2,
            placeholder: 'Nothing',
            hint: 'Such as "sudo *".',
          }),
        ),
      el(
        'div.pair',
        field('textarea', 'labels', 'Labels', { class: 'mono', rows: 2, placeholder: 'key=value' }),
        el(
          'div.stack.tight',
          field('input', 'threadId', 'Thread', { placeholder: draft.keep ? 'A new one' : 'None' }),
          !draft.threadId &&
            el(
              'label.row',
              h('input', {
                type: 'checkbox',
                checked: draft.keep,
                onChange: ({ target }) => set('keep', target.checked),
              }),
              'Keep the workspace for follow-ups',
            ),
        ),
      ),
      field('textarea', 'more', 'More fields', {
        class: 'mono',
        rows: Math.min(12, draft.more.split('\n').length + 1),
        placeholder: '{}',
        hint: 'Any other fields of a request as JSON, such as {"workspace": {"setup": ["npm ci"]}}.',
      }),
    ),
    el(
      'div.stack.tight.send',
      problem(error),
      el(
        'div.row',
        h('button', { class: 'button primary', 'aria-disabled': busy }, busy ? 'Starting…' : 'Start run'),
        el('small', 'or Ctrl+Enter'),
      ),
    ),
  )
}
