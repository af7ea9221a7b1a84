/**
 * @typedef {{ kind: 'hunk' | 'added' | 'removed' | 'same', text: string, before?: number, after?: number }} Line
 * @typedef {{ path: string, notes: string[], added: number, removed: number, lines: Line[] }} FileChange
 */

const ESCAPES = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' }

/** Git quotes an unusual name as C does, with its UTF-8 bytes in octal. */
function unquoted(name) {
  if (!name.startsWith('"')) return name
  const octets = (run) => Uint8Array.from(run.split('\\').slice(1), (octal) => Number.parseInt(octal, 8))
  return name
    .slice(1, -1)
    .replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, run, char) =>
      run ? new TextDecoder().decode(octets(run)) : (ESCAPES[char] ?? char),
    )
}

/** @type {(file: FileChange, line: string) => void} */
function readHeader(file, line) {
  const [, field, value] =
    /^(new file|deleted file|new mode|(?:rename|copy) (?:from|to)|GIT binary|Binary) (.*)/s.exec(line) ?? []
  if (field?.endsWith(' to')) file.path = unquoted(value)
  else if (field?.endsWith(' from')) file.notes.push(`${field} ${unquoted(value)}`)
  else if (field === 'new mode') file.notes.push(`mode ${value}`)
  else if (field) file.notes.push(field.endsWith(' file') ? field.split(' ')[0] : 'binary')
}

/**
 * @param {string[]} lines of a patch as git writes it
 * @returns {FileChange[]}
 */
export function parsePatch(lines) {
  const files = []
  let before = 0
  let after = 0
  for (const line of lines) {
    const file = files.at(-1)
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line)
    if (line.startsWith('diff --git ')) {
      // Both names are the same, and may hold spaces. If they differ, a later line gives the new one.
      const names = line.slice('diff --git '.length)
      const path = unquoted(names.slice((names.length + 1) / 2)).slice('b/'.length)
      files.push({ path, notes: [], added: 0, removed: 0, lines: [] })
    } else if (hunk) {
      before = Number(hunk[1])
      after = Number(hunk[2])
      file.lines.push({ kind: 'hunk', text: line })
    } else if (file.lines.length === 0) {
      readHeader(file, line)
    } else if (line[0] === '+') {
      file.added++
      file.lines.push({ kind: 'added', text: line, after: after++ })
    } else if (line[0] === '-') {
      file.removed++
      file.lines.push({ kind: 'removed', text: line, before: before++ })
    } else {
      file.lines.push(
        line[0] === '\\'
          ? { kind: 'hunk', text: line }
          : { kind: 'same', text: line, before: before++, after: after++ },
      )
    }
  }
  return files
}
