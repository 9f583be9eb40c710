// The keys of a lecture: they turn the lesson, sweep the slider, and leave.
const STEP_KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }

// `target` hears the keys. Only Escape works unless `isLecturing()`.
export function listenToKeys(target, { isLecturing, step, play, escape }) {
  // A click leaves the focus on its button, but only someone who came there by Tab means Space for that button.
  let cameByTab = false
  target.addEventListener("pointerdown", () => (cameByTab = false), true)

  function needsSpace(focused) {
    if (focused.matches("button, summary")) return cameByTab
    return focused.matches("select, textarea, input:not([type=range])")
  }

  target.addEventListener("keydown", (event) => {
    const path = event.composedPath(), [focused] = path, { key } = event
    if (key === "Tab") cameByTab = true
    if (path.some((element) => element.localName === "dialog")) return
    if (key === "Escape") return escape()
    // The arrows belong to a focused input; a clicker's page keys always turn the lesson.
    const taken = key?.startsWith("Arrow") && focused.matches("input, select")
    if (event.altKey || event.ctrlKey || event.metaKey || taken || !isLecturing()) return
    if (STEP_KEYS[key]) step(STEP_KEYS[key])
    else if (key !== " " || needsSpace(focused)) return
    else if (!event.repeat) play()
    event.preventDefault()
  })
}
