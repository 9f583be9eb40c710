// The two halves of a page, each as a component of its own.
import { make, makePage, setAria, showText } from "fda-explorer/dom.js"
import { link } from "fda-explorer/link.js"
import { sidePanel } from "fda-explorer/side_panel.js"
import { stage } from "fda-explorer/stage.js"

export function renderControls({ model, el }) {
  const element = makePage(el), side = sidePanel(() => server)
  const server = link(model, element, side)
  element.append(side.element)
  side.listenTo(element)
  server.start()
  return element
}

export function renderBoard({ model, view, el }) {
  const element = makePage(el), problems = make("div", { className: "problems", role: "alert" })
  const results = stage(model, view, (message) => server.send(message), () => server.update())
  function show(state) {
    showText(problems, state.problems.join(" "))
    return results.show(state)
  }
  function onBusy(busy, message) {
    setAria(element, { busy })
    results.onBusy(busy, message)
  }
  const server = link(model, element, { show, onBusy })
  results.element.append(problems)
  results.element.onkeydown = ({ key }) => { if (key === "Escape") results.closeEnlarged() }
  element.append(results.element)
  server.start()
  return element
}
