import { h } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { call, download, runPath } from '../api/http.js'
import { el } from '../lib/dom.js'
import { counted, size } from '../lib/format.js'
import { useLoad } from '../lib/hooks.js'
import { spelt } from '../lib/text.js'
import { ActionButton, button, empty, loading, problem } from '../parts/basics.js'

/** A blob has the console's origin, so it only ever gets a type that cannot hold a script: never HTML or SVG. */
const TYPES = new Map([
  ...['png', 'jpeg', 'gif', 'webp', 'avif'].map((ending) => [ending, `image/${ending}`]),
  ['jpg', 'image/jpeg'],
  ['mp4', 'video/mp4'],
  ['mov', 'video/mp4'],
  ['webm', 'video/webm'],
  ['pdf', 'application/pdf'],
])
const AT_ONCE = 12
const UNASKED_BYTES = 16 * 1024 * 1024

/** @param {{ run: import('../api/types.js').Run }} props */
export function Artifacts({ run: { runId, artifacts = [], finishedAt } }) {
  const [shown, setShown] = useState(AT_ONCE)
  if (artifacts.length === 0) {
    return empty(
      finishedAt ? 'No artifacts' : 'No artifacts yet',
      el('p', "Files that match the request's ", el('code', 'artifacts'), ' are kept as the run ends.'),
    )
  }
  return h(
    'div',
    { class: 'scroll padded', tabIndex: 0, role: 'region', 'aria-label': 'Artifacts' },
    artifacts.slice(0, shown).map((artifact) => h(Artifact, { key: artifact.path, runId, artifact })),
    artifacts.length > shown &&
      el(
        'div.paging',
        button(counted(artifacts.length - shown, 'more file'), () => setShown(shown + AT_ONCE)),
      ),
  )
}

function Artifact({ runId, artifact: { path, size: bytes = 0 } }) {
  const [wanted, setWanted] = useState(bytes <= UNASKED_BYTES)
  const address = `${runPath(runId)}/artifacts/${path.split('/').map(encodeURIComponent).join('/')}`
  const type = TYPES.get(path.split('.').at(-1).toLowerCase())
  const name = spelt(path)
  return el(
    'figure.file',
    el(
      'figcaption',
      el('code', name),
      el('span.quiet', size(bytes)),
      type && !wanted && button('Show', () => setWanted(true), 'plain'),
      h(ActionButton, {
        label: 'Download',
        name: `Download ${name}`,
        kind: 'plain',
        action: () => download(address, path.split('/').at(-1)),
      }),
    ),
    type && wanted && h(Preview, { address, type, name }),
  )
}

function Preview({ address, type, name }) {
  const {
    value: src,
    error,
    reload,
  } = useLoad(
    async (signal) => URL.createObjectURL(new Blob([await (await call(address, { signal })).blob()], { type })),
    address,
  )
  useEffect(() => () => src && URL.revokeObjectURL(src), [src])
  if (!src) return problem(error, reload) ?? loading()
  if (type.startsWith('image/')) return h('img', { src, alt: name })
  return type.startsWith('video/')
    ? h('video', { src, controls: true, 'aria-label': name })
    : h('iframe', { src, title: name })
}
