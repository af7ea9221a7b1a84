import { h } from 'preact'
import { useState } from 'preact/hooks'
import { call, download, readLines, runPath } from '../api/http.js'
import { el } from '../lib/dom.js'
import { counted } from '../lib/format.js'
import { useLoad } from '../lib/hooks.js'
import { spelt } from '../lib/text.js'
import { parsePatch } from '../model/patch.js'
import { ActionButton, button, empty, loading, problem, tally } from '../parts/basics.js'

const MAX_CHARS = 16_000_000
const FILES_AT_ONCE = 100
const LINES_AT_ONCE = 400
const OPEN_FILES = 12
const LINE_CHARS = 5000

/** @param {{ run: import('../api/types.js').Run }} props */
export function Diff({ run }) {
  if (!run.finishedAt) return empty('No patch yet', el('p', 'What the run changed is saved as it ends.'))
  if (!run.changes) return empty('No patch', el('p', 'The agent never started, or its patch could not be saved whole.'))
  return run.changes.files
    ? h(Patch, { run })
    : empty('No changes', el('p', 'The run left its workspace as it found it.'))
}

function Patch({ run: { runId, changes } }) {
  const path = `${runPath(runId)}/patch`
  const [shown, setShown] = useState(FILES_AT_ONCE)
  const { value, error, reload } = useLoad(async (signal) => {
    const { lines, cut } = await readLines(await call(path, { signal }), MAX_CHARS)
    return { files: parsePatch(lines), cut }
  }, path)
  return [
    el(
      'div.toolbar',
      el('span', `${counted(changes.files, 'file')} changed `, tally(changes.insertions, changes.deletions)),
      h(ActionButton, { label: 'Download', kind: 'plain', action: () => download(path, `${runId}.patch`) }),
    ),
    h(
      'div',
      { class: 'scroll padded', tabIndex: 0, role: 'region', 'aria-label': 'Changes' },
      problem(error, reload) ?? (!value && loading()),
      value?.cut && el('p.notice.waiting', 'The patch is too long to show whole. Download it to see the rest.'),
      value?.files.slice(0, shown).map((file, i) => h(File, { file, startsOpen: i < OPEN_FILES })),
      value?.files.length > shown &&
        el(
          'div.paging',
          button(counted(value.files.length - shown, 'more file'), () => setShown(shown + FILES_AT_ONCE)),
        ),
    ),
  ]
}

/** @param {{ file: import('../model/patch.js').FileChange, startsOpen: boolean }} props */
function File({ file, startsOpen }) {
  const [open, setOpen] = useState(startsOpen)
  const [shown, setShown] = useState(LINES_AT_ONCE)
  return h(
    'details',
    { class: 'file', open, onToggle: ({ target }) => setOpen(target.open) },
    el(
      'summary',
      el('code', spelt(file.path)),
      file.notes.map((note) => el('span.chip', spelt(note))),
      file.lines.length > 0 && tally(file.added, file.removed),
    ),
    open && file.lines.slice(0, shown).map(line),
    open &&
      file.lines.length > shown &&
      el(
        'div.paging',
        button(counted(file.lines.length - shown, 'more line'), () => setShown(shown + 5 * LINES_AT_ONCE)),
      ),
  )
}

/** @param {import('../model/patch.js').Line} line */
const line = ({ kind, text, before, after }) =>
  el(
    `div.line.${kind}`,
    el('span', before),
    el('span', after),
    el(
      'code',
      spelt(text.slice(0, LINE_CHARS).replace(/\r$/, '')),
      text.length > LINE_CHARS && el('span.chip', 'cut short'),
    ),
  )
