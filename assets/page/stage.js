// The results: the heading above the figures.
import { board } from "fda-explorer/board.js"
import { make } from "fda-explorer/dom.js"
import { heading } from "fda-explorer/heading.js"

// Results that have waited this long for their successors fade, so that they do not pass for the new settings'.
const STALE_MS = 700

export function stage(model, view, send, update) {
  const top = heading(model, send), figures = board(model, view, send)
  const element = make("section", { className: "stage", ariaLabel: "Results" }, ...top.elements, figures.element)
  let timer = null
  // Panel 1.9 measures new plots before they have a layout.
  view.on_child_render("plots", () => view.update_layout())
  // Under Panel 1.12 a plot would miss a change of its card's size, as when a lesson opens.
  model.on("resize", () => view.compute_layout())
  model.on("plots", update)

  function show(state) {
    if (model.get_child("plots").includes(undefined)) return false // new plots are still being built
    timer = clearTimeout(timer)
    element.classList.remove("stale")
    top.show(state)
    figures.show(state)
  }
  function onBusy(busy, message) {
    if (busy && !["export", "ready", "report", "tables"].includes(message?.kind)) timer ??= setTimeout(() => element.classList.add("stale"), STALE_MS)
  }
  const { pager, pointTo, closeEnlarged } = figures
  return { element, show, onBusy, holdAnswer: top.holdAnswer, pager, pointTo, closeEnlarged }
}
