// Keeps the address in step with the page. A step ends when the page has rested, and can be undone.
import { make } from "fda-explorer/dom.js"

const REST_MS = 500

// `describe` gives the page's state as a query, and `reopen` takes one back.
export function steps(ownsAddress, describe, reopen) {
  const past = []
  let settled, resting, returning = false, isStandIn = false, timer
  const undo = make("button", { className: "action", textContent: "Undo", disabled: true })

  function settle() {
    timer = clearTimeout(timer)
    const latest = describe(), differs = settled !== undefined && latest !== settled && !returning, moved = differs && !isStandIn
    if (differs) isStandIn = false
    if (moved) past.push(settled)
    if (ownsAddress) history[moved ? "pushState" : "replaceState"](null, "", latest ? `?${latest}` : location.pathname)
    settled = latest, returning = false
    undo.disabled = !past.length
  }

  function goBackTo(query) {
    timer = clearTimeout(timer)
    returning = true
    reopen(new URLSearchParams(query))
  }

  undo.onclick = () => { settle(); if (past.length) goBackTo(past.pop()) }
  if (ownsAddress) addEventListener("popstate", () => goBackTo(location.search))

  function changed(busy) {
    if (!busy && timer && describe() === resting) return // a job's progress is no change
    timer = clearTimeout(timer)
    if (busy) return
    if (settled === undefined || returning) return settle()
    resting = describe()
    if (resting !== settled) undo.disabled = false
    timer = setTimeout(settle, REST_MS)
  }
  // The page's example only stands in for a file that is on its way, so Back should not return to it.
  return { undo, changed, skipFirst: () => (isStandIn = true) }
}
