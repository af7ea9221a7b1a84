// Other people's text, made unable to hide or reorder what is shown.

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it is for
const COLOURS = /\x1b\[[0-?]{0,64}[@-~]|\r(?=\n|$)/g
const UNSEEN = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu

/**
 * Spells out control characters and drops nothing, for text that someone is to judge.
 *
 * @param {string} text
 */
export const spelt = (text) => text.replace(UNSEEN, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)

/**
 * For output, in which a terminal's colours and cursor movements are common and mean nothing here.
 *
 * @param {string} text
 */
export const harmless = (text) => spelt(text.replace(COLOURS, '').replaceAll('\r', '\n'))

/** @param {string} text */
export function parsedOrNull(text) {
  try {
    return JSON.parse(text)
  } catch {
    return null
  }
}
