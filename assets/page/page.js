// The whole page: the side panel and the results, with a lesson, the address and the ways of viewing.
import { watchConnection } from "fda-explorer/connection.js"
import { makePage } from "fda-explorer/dom.js"
import { handedOver } from "fda-explorer/handover.js"
import { steps } from "fda-explorer/history.js"
import { lesson } from "fda-explorer/lesson.js"
import { link } from "fda-explorer/link.js"
import { sidePanel } from "fda-explorer/side_panel.js"
import { stage } from "fda-explorer/stage.js"
import { viewing } from "fda-explorer/viewing.js"

const VIEWING = ["lesson", "mode", "theme"]
const STEP_KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }

export function render({ model, view, el }) {
  const page = makePage(el)
  const send = (message) => server.send(message)
  const restore = (query) => send({ kind: "restore", query })

  function describe() {
    const extras = Object.entries({ lesson: guide.name(), ...looks.parameters() }).filter(([, value]) => value)
    return [server.state().query, String(new URLSearchParams(extras))].filter(Boolean).join("&")
  }
  function reopen(asked) {
    guide.open(asked.get("lesson"))
    looks.open(asked)
    VIEWING.forEach((name) => asked.delete(name))
    restore(String(asked))
  }
  function changed() {
    results.pointTo(guide.scene()?.look)
    trail.changed(server.awaits())
    // A lesson's data are the lesson's own, and do not follow the visitor.
    if (model.owns_address) document.body.dataset.carry = JSON.stringify(guide.scene() ? null : server.state().carry ?? null)
  }
  function show(state) {
    if (results.show(state) === false) return false
    side.show(state)
    changed()
  }
  function onBusy(busy, message) {
    side.onBusy(busy, message)
    results.onBusy(busy, message)
  }

  const trail = steps(model.owns_address, describe, reopen)
  const guide = lesson(model.scenes, restore, changed, () => server.state()), looks = viewing(model, page, send, changed)
  const side = sidePanel(() => server, [guide.button, ...looks.buttons], trail.undo)
  const results = stage(model, view, send, () => server.update())
  const server = link(model, page, { show, onBusy, onPainted: side.onPainted, onLoader: side.onLoader })
  side.element.append(looks.leave)
  results.element.append(guide.element)
  page.append(side.element, results.element)
  side.listenTo(page)

  function onKey(event) {
    const target = event.composedPath()[0], presenting = page.dataset.mode === "present"
    if (event.composedPath().some((element) => element.localName === "dialog")) return
    if (event.key === "Escape") return results.closeEnlarged() || looks.exit()
    // The arrows belong to a focused input; a clicker's page keys always turn the lesson.
    const taken = event.key?.startsWith("Arrow") && target.matches("input, select")
    if (event.altKey || event.ctrlKey || event.metaKey || taken || !(presenting || guide.scene())) return
    if (STEP_KEYS[event.key]) guide.step(STEP_KEYS[event.key])
    else if (presenting && event.key === " " && !target.matches("button")) side.play()
    else return
    event.preventDefault()
  }
  (model.owns_address ? window : page).addEventListener("keydown", onKey)

  const asked = new URLSearchParams(model.owns_address ? location.search : "")
  looks.start(asked)
  guide.open(asked.get("lesson"))
  // A link that names a step and no settings means that step's settings.
  if (guide.scene()?.query && [...asked.keys()].every((name) => VIEWING.includes(name))) restore(guide.scene().query)
  if (model.owns_address) watchConnection(model, page)
  server.start()
  if (model.owns_address) handedOver().then(side.load)
  return page
}
