// The question, the formula, the answer, and the progress of background work.
import { make, showHtml, showText } from "fda-explorer/dom.js"

export function heading(model, send) {
  const answer = make("p", { className: "answer", role: "status", tabIndex: 0 })
  const bar = make("progress", { ariaLabel: "Progress" }), stop = make("button", { className: "action" })
  const working = make("div", { className: "working" }, bar, stop)
  const typeset = make("div", { className: "typeset" }, model.get_child("formula")), formula = make("div", { className: "formula" }, typeset)
  // A formula that is wider than its room is scaled down.
  const widths = new ResizeObserver(() => (typeset.style.transform = `scale(${Math.min(formula.offsetWidth / typeset.offsetWidth || 1, 1)})`))
  for (const element of [typeset, formula]) widths.observe(element)

  const verdict = make("div", { className: "verdict" }, answer, working)

  // A long answer is set smaller, and if that is not enough takes room from the figures.
  // It keeps that room while it stays long, so that the figures do not jump under a dragged slider.
  function fit() {
    const overflows = () => answer.scrollHeight > answer.clientHeight + 1, taken = verdict.style.minHeight
    answer.classList.remove("long")
    verdict.style.minHeight = ""
    if (!overflows()) return
    answer.classList.add("long")
    verdict.style.minHeight = taken
    if (overflows()) verdict.style.minHeight = `${answer.scrollHeight}px`
  }
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(answer)

  function show({ question, answer: html, work }) {
    showText(title.firstChild, question || model.question)
    showHtml(answer, html)
    working.hidden = !work
    verdict.classList.toggle("at-work", Boolean(work))
    // Measuring forces a layout, so it waits for the one that the next paint needs anyway.
    requestAnimationFrame(fit)
    if (!work) return
    bar.value = work.share
    showText(stop, work.running ? "Stop" : "Run again")
    stop.onclick = () => send({ kind: "work", run: !work.running })
  }
  const title = make("header", {}, make("h1", { textContent: model.question }), formula)
  return { elements: [title, verdict], show, holdAnswer: (isHeld) => verdict.classList.toggle("held", isHeld) }
}
