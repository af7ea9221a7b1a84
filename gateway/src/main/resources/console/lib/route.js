// Every view has an address in the fragment: #/, #/new, #/runs/ID/TAB, each with parameters.

export function currentRoute() {
  const [path, query] = location.hash.slice(1).split(/\?(.*)/s)
  return { parts: path.split('/').filter(Boolean), parameters: new URLSearchParams(query) }
}

/**
 * @param {string} path
 * @param {Record<string, string | number | null | undefined>} [parameters] those with no value are left out
 */
export function link(path, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)))
  return `#/${path}${query && `?${query}`}`
}
