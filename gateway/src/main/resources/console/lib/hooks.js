import { useEffect, useLayoutEffect, useReducer, useState } from 'preact/hooks'
import { changes } from '../api/changes.js'

/** @returns {() => void} */
export const useRedraw = () => useReducer((count) => count + 1, 0)[1]

/**
 * @template T
 * @param {import('./store.js').Store<T>} store
 */
export function useStore(store) {
  const redraw = useRedraw()
  useLayoutEffect(() => store.listen(redraw), [store])
  return store.value
}

/** The time, drawn again every second while `ticking`. */
export function useNow(ticking = true) {
  const redraw = useRedraw()
  useEffect(() => {
    const timer = ticking ? setInterval(redraw, 1000) : 0
    return () => clearInterval(timer)
  }, [ticking])
  return Date.now()
}

/** @param {string} title */
export function useTitle(title) {
  useEffect(() => {
    document.title = `${title} · Reins`
  }, [title])
}

/**
 * Loads once for each `key`. A load that failed is tried again on a new connection, or by `reload`.
 *
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} load
 * @param {unknown} key
 * @returns {{ value?: T, error?: Error & { code?: string }, reload: () => void }}
 */
export function useLoad(load, key) {
  const [attempt, reload] = useReducer((count) => count + 1, 0)
  const [result, setResult] = useState({})
  useLayoutEffect(() => {
    const leaving = new AbortController()
    const settle = (outcome) => leaving.signal.aborted || setResult({ key, ...outcome })
    load(leaving.signal).then(
      (value) => settle({ value }),
      (error) => settle({ error }),
    )
    return () => leaving.abort()
  }, [key, attempt])
  useLayoutEffect(() => changes.listen((run) => !run && result.error && !result.error.code && reload()), [result])
  return { ...(result.key === key ? result : {}), reload }
}

/** Something that a button starts: whether it is under way, and why it failed. */
export function useAction() {
  const [state, setState] = useState({ busy: false, error: null })
  /** @param {() => Promise<unknown>} action */
  async function start(action) {
    if (state.busy) return
    setState({ busy: true, error: null })
    try {
      await action()
      setState({ busy: false, error: null })
    } catch (error) {
      setState({ busy: false, error })
    }
  }
  return { ...state, start }
}

/**
 * Keeps a scrolling box at its end while it grows, unless the reader has scrolled away.
 *
 * @param {{ current: HTMLElement | null }} box
 * @param {boolean} initially
 * @returns {[boolean, (following: boolean) => void]}
 */
export function useFollowing(box, initially) {
  const [state] = useState({ following: initially, top: 0 })
  const redraw = useRedraw()
  function setFollowing(following) {
    state.following = following
    state.top = box.current.scrollTop
    redraw()
  }
  function noticeScroll() {
    const { scrollTop, scrollHeight, clientHeight } = box.current
    const atEnd = scrollHeight - scrollTop - clientHeight < 8
    if (scrollTop < state.top ? !atEnd : scrollTop > state.top && atEnd) setFollowing(atEnd)
    state.top = scrollTop
  }
  useLayoutEffect(() => {
    const element = box.current
    element.addEventListener('scroll', noticeScroll)
    return () => element.removeEventListener('scroll', noticeScroll)
  }, [])
  useLayoutEffect(() => {
    // The scroll event may still be on its way.
    if (box.current.scrollTop < state.top) noticeScroll()
    if (state.following) box.current.scrollTop = box.current.scrollHeight
    state.top = box.current.scrollTop
  })
  return [state.following, setFollowing]
}
