// The controls, the messages about them, the data's caption, and a row of actions.
import { controls } from "fda-explorer/controls.js"
import { actionButton, make, setAria, showText } from "fda-explorer/dom.js"
import { usesFingers } from "fda-explorer/fingers.js"
import { loader } from "fda-explorer/loader.js"
import { exportMenu } from "fda-explorer/transfer.js"

const ZOOMING = usesFingers ? "Pinch a plot to zoom; tap twice to zoom out." : "Drag on a plot to zoom; double-click to zoom out."
const OPENING = `${usesFingers ? "Tap" : "Click"} a figure to open its own page.`

// `server` gives the link, which is made after the panel.
export function sidePanel(server, actions = [], ...besideExport) {
  const send = (message) => server().send(message), files = loader(server)
  const problems = make("div", { className: "problems", role: "alert" }), caption = make("p")
  const help = make("p", { className: "help", textContent: ZOOMING })
  const say = (text) => showText(problems, text)
  const inputs = controls(send, (text) => showText(help, text), files.buttons), exports = exportMenu(send)
  const report = actionButton("Report", () => send({ kind: "report", action: "open" }))
  const footer = make("div", { className: "footer" }, help, caption)
  const buttons = make("div", { className: "buttons" },
    make("div", { className: "actions" }, ...actions),
    make("div", { className: "actions" }, ...besideExport, report, ...exports.elements))
  const element = make("aside", { className: "panel", ariaLabel: "Settings" }, problems, ...inputs.elements, footer, buttons, ...files.elements)
  let isBusy, featured = []

  // Puts the first slider among these settings first.
  function feature(names) {
    if (String(names) !== String(featured)) inputs.show(server().state(), (featured = names))
  }
  function show(state) {
    inputs.show(state, featured)
    if ([ZOOMING, OPENING].includes(help.textContent)) showText(help, state.cards?.some((card) => card.linked) ? OPENING : ZOOMING)
    exports.show(state)
    files.show(state)
    say(state.problems.join(" "))
    showText(caption, state.caption)
  }
  function onBusy(busy, message) {
    setAria(element, { busy: (isBusy = busy) })
    // A sweep would undo the settings of the next step, of Undo, or of other data.
    if (["restore", "load", "upload"].includes(message?.kind)) inputs.stop()
    if (message?.kind === "export") say("Preparing the export…")
  }
  function onPainted({ frame, work }) {
    if (frame) Object.assign(element.dataset, { frame, working: Boolean(work?.running) })
    if (!isBusy) inputs.advance()
  }
  return { element, show, feature, onBusy, onPainted, listenTo: files.listenTo, load: files.load, onLoader: files.onReply, play: inputs.play }
}
