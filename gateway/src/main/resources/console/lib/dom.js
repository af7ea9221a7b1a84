import { h } from 'preact'

/**
 * An element that has only classes and children. Strings become text nodes.
 *
 * @param {string} selector such as `p.quiet.small`
 * @param {...import('preact').ComponentChildren} children
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split('.')
  return h(tag, { class: classes.join(' ') || undefined }, ...children)
}
