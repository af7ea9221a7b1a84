// The little Markdown that agents write, built as elements. Whatever is not recognised stays as it was typed.
import { h } from 'preact'
import { el } from '../lib/dom.js'

const INLINE = /(`[^`\n]{1,500}`|\*\*[^*\n]{1,500}\*\*|\[[^[\]\n]{1,200}\]\(https?:\/\/[^\s()]{1,2000}\))/
const BULLET = /^[-*] /

function inline(text) {
  return text.split(INLINE).map((part, i) => {
    if (i % 2 === 0) return part
    if (part[0] === '`') return el('code', part.slice(1, -1))
    if (part[0] === '*') return el('strong', part.slice(2, -2))
    const middle = part.indexOf('](')
    const href = part.slice(middle + 2, -1)
    return h('a', { href, title: href, target: '_blank', rel: 'noreferrer' }, part.slice(1, middle))
  })
}

function block(text) {
  const lines = text.split('\n')
  if (/^#{1,6} /.test(text)) {
    return [
      el('h3', inline(lines[0].replace(/^#+ /, ''))),
      lines.length > 1 && el('p', inline(lines.slice(1).join('\n'))),
    ]
  }
  return lines.every((line) => BULLET.test(line))
    ? el(
        'ul',
        lines.map((line) => el('li', inline(line.slice(2)))),
      )
    : el('p', inline(text))
}

/** @param {string} text */
export function markdown(text) {
  const parts = text.split(/^```[\w+-]*$/m).map((part) => part.replace(/^\n/, '').trimEnd())
  return el(
    'div.prose',
    parts.map((part, i) =>
      i % 2
        ? el('pre', part)
        : part
            .split(/\n{2,}/)
            .filter(Boolean)
            .map(block),
    ),
  )
}
