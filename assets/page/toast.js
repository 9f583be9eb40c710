// A passing word at the foot of the window, with one button.
import { make, showText } from "fda-explorer/dom.js"

export function toast(className = "") {
  let timer
  const words = make("span"), action = make("button", { className: "action" })
  const element = make("div", { className: `toast ${className}`, role: "status", hidden: true }, words, action)

  function hide() {
    clearTimeout(timer)
    element.hidden = true
  }
  // Without `ms` it stays.
  function show(text, { label, onclick, ms } = {}) {
    clearTimeout(timer)
    element.hidden = false
    showText(words, text)
    Object.assign(action, { textContent: label ?? "", hidden: !label, onclick: onclick && (() => { hide(); onclick() }) })
    if (ms) timer = setTimeout(hide, ms)
  }
  return { element, show, hide }
}
