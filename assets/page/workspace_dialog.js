// The visitor's data sets, and how one of them is read. Nothing changes until its button is pressed.
import { build } from "fda-explorer/controls.js"
import { make, place, setAria, showHtml, showList, showText } from "fda-explorer/dom.js"

const INVITATION = "Drop files anywhere on a page: text, Excel, NumPy, JCAMP-DX, MATLAB or R; several at once, a folder or a zip; or a saved project."
const FEW_NAMES = 9 // more boxes are folded away

export function workspaceDialog(send, { pickFiles, pickFolder }) {
  let shown = {}, entries = [], turns = [], wantsNames = false
  const ask = (action, data, more) => send({ kind: "load", action, data, name: shown.name ?? "data", ...more })
  // Each request builds on the reply to the last. A press of Use can come before the reply to what was just typed.
  function askInTurn(action, more) {
    if (turns.push(() => ask(action, shown.data, more)) === 1) turns[0]()
  }
  const button = (textContent, onclick, className = "") => make("button", { className: `action ${className}`, textContent, onclick })

  const list = make("ul")
  const sets = make("section", { className: "sets", ariaLabel: "Data sets" }, make("h2", { textContent: "Your data" }), list,
    make("div", { className: "actions" }, button("Load files…", pickFiles), button("A folder…", pickFolder)),
    make("div", { className: "actions" }, button("Save project", () => { element.close(); send({ kind: "export", form: "project", part: "" }) })),
    make("p", { textContent: "Your data stay in the server's memory until it stops. A project keeps them in one file, with every page's settings." }))

  const title = make("h2"), problem = make("p", { className: "refusal", role: "alert" }), account = make("p", { className: "account", tabIndex: 0 })
  const offer = make("p", { className: "offer" })
  const options = make("div", { className: "options" }), help = make("p", { className: "hint" }), preview = make("div", { className: "preview" })
  const names = make("div", { className: "options" })
  const naming = make("details", { className: "naming" }, make("summary", { textContent: "Names and units on the axes" }), names)
  const use = button("", () => askInTurn("use"), "onward"), cancel = button("", () => element.close())
  const reading = make("section", { className: "reading", ariaLabel: "How it is read" }, title, problem, offer, account, options, naming, help, preview,
    make("div", { className: "actions" }, cancel, use))
  const element = make("dialog", { className: "workspace", ariaLabel: "Your data", onclose() { if (!element.open) leave() } }, sets, reading)
  const built = new Map()

  // A file that was never read is forgotten.
  function leave() {
    if (shown.isNew) ask("cancel", shown.data)
    shown = {}, turns = []
  }

  function option(control) {
    const key = `${control.kind} ${control.name}`, change = (text) => askInTurn("preview", { option: control.name, text })
    if (!built.has(key)) built.set(key, build({ ...control, name: `read-${control.name}` }, change, (text) => showText(help, text)))
    const one = built.get(key)
    one.show(control)
    one.element.classList.toggle("asked", control.asked)
    return one.element
  }

  function entry({ data, digest, title, about, here }) {
    const choose = make("button", { className: "entry", disabled: !here, onclick: () => open(data, shown.name) }, make("b", { textContent: title }), about)
    choose.dataset.digest = digest
    const remove = make("button", { className: "reset", textContent: "Remove", ariaLabel: `Remove ${title}`, onblur: () => showText(remove, "Remove") })
    remove.onclick = () => {
      if (remove.textContent === "Remove") return showText(remove, "Really?")
      ask("remove", data)
      if (shown.digest === digest) show({})
    }
    return make("li", {}, choose, remove)
  }

  function showEntries() {
    showList(list, entries, entry)
    for (const one of list.querySelectorAll(".entry")) setAria(one, { current: one.dataset.digest === shown.digest })
  }

  function show(reply) {
    if (reply.digest !== shown.digest) {
      leave()
      naming.open = wantsNames || reply.names?.length <= FEW_NAMES
    }
    shown = reply
    turns.shift()
    turns[0]?.()
    showText(title, reply.title ?? (reply.problem ? "That could not be done" : "Load your own data"))
    showText(problem, reply.problem ?? "")
    showText(offer, reply.offer ?? "")
    showText(account, (reply.account ?? (reply.problem ? [] : [INVITATION])).join(" "))
    place(options, (reply.controls ?? []).map(option))
    place(names, (reply.names ?? []).map(option))
    naming.hidden = !reply.names?.length
    showText(help, "")
    showHtml(preview, (element.closest("[data-theme=dark]") ? reply.darkPreview : reply.preview) ?? "")
    Object.assign(use, { textContent: reply.verb ?? (reply.isNew ? "Add" : "Use"), hidden: !reply.data, disabled: Boolean(reply.problem) })
    showText(cancel, reply.data ? "Cancel" : "Close")
    showEntries()
    if (element.open) return
    element.showModal()
    ;(options.querySelector(".asked :is(select, input)") ?? (wantsNames ? names.querySelector("input") : null) ?? (use.hidden || use.disabled ? cancel : use)).focus()
    wantsNames = false
  }

  function open(data, name, atNames = false) {
    wantsNames = atNames
    if (data) send({ kind: "load", action: "preview", data, name: name ?? "data" })
    else show({})
  }

  function listAll(workspace) {
    entries = workspace.entries
    if (element.open) showEntries()
  }
  return { element, open, show, list: listAll, close: () => element.close(), accept() { shown = {}, turns = []; element.close() } }
}
