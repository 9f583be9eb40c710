// The whole page: the side panel and the results, with a lesson, the address and the ways of viewing.
import { watchConnection } from "fda-explorer/connection.js"
import { makePage } from "fda-explorer/dom.js"
import { handedOver } from "fda-explorer/handover.js"
import { steps } from "fda-explorer/history.js"
import { listenToKeys } from "fda-explorer/keys.js"
import { lesson } from "fda-explorer/lesson.js"
import { link } from "fda-explorer/link.js"
import { phone } from "fda-explorer/phone.js"
import { sidePanel } from "fda-explorer/side_panel.js"
import { stage } from "fda-explorer/stage.js"
import { viewing } from "fda-explorer/viewing.js"

const VIEWING = ["lesson", "mode", "theme"]

export function render({ model, view, el }) {
  const page = makePage(el)
  const send = (message) => server.send(message)
  let restoring = 0 // the number of the last message that restored settings
  let scene, isAnswerHeld = false
  const restore = (query) => (restoring = send({ kind: "restore", query }))

  function describe() {
    const extras = Object.entries({ lesson: guide.name(), ...looks.parameters() }).filter(([, value]) => value)
    return [server.state().query, String(new URLSearchParams(extras))].filter(Boolean).join("&")
  }
  function reopen(asked) {
    guide.open(asked.get("lesson"))
    looks.open(asked)
    VIEWING.forEach((name) => asked.delete(name))
    restore(String(asked))
    changed()
  }
  function changed() {
    looks.show()
    page.classList.toggle("teaching", Boolean(guide.scene()))
    // After Reveal, the question's result must not pass for the answer's.
    isAnswerHeld = guide.asks() || (isAnswerHeld && server.state().serial < restoring)
    results.holdAnswer(isAnswerHeld)
    results.pointTo(guide.scene())
    side.feature(page.matches(".phone") ? guide.varied() : [])
    if (page.dataset.mode !== "full" || guide.scene() !== scene) small.closeSettings()
    scene = guide.scene()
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
  const side = sidePanel(() => server, [guide.button(), ...looks.buttons], trail.undo)
  const results = stage(model, view, send, () => server.update())
  const server = link(model, page, { show, onBusy, onPainted: side.onPainted, onLoader: side.onLoader })
  side.element.append(looks.leave)
  results.element.append(guide.element)
  page.append(side.element, results.element)
  side.listenTo(page)
  const small = phone(page, { lessonButton: guide.button(), pager: results.pager, leave: looks.exit }, changed)

  listenToKeys(model.owns_address ? window : page, {
    isLecturing: () => page.dataset.mode === "present" || guide.scene(),
    step: guide.step,
    play: side.play,
    escape: () => results.closeEnlarged() || small.closeSettings() || looks.exit(),
  })

  const asked = new URLSearchParams(model.owns_address ? location.search : "")
  looks.open(asked)
  guide.open(asked.get("lesson"))
  // A link that names a step and no settings means that step's settings.
  if (guide.scene()?.query && [...asked.keys()].every((name) => VIEWING.includes(name))) restore(guide.scene().query)
  if (model.owns_address) watchConnection(model, page)
  server.start()
  if (model.owns_address) handedOver().then((files) => {
    if (files.length) trail.skipFirst()
    side.load(files)
  })
  return page
}
