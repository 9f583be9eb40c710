// The one way in for a visitor's files: its buttons, drops, progress, and a word on what was read.
import { make } from "fda-explorer/dom.js"
import { toast } from "fda-explorer/toast.js"
import { dropped, picked, upload } from "fda-explorer/transfer.js"
import { workspaceDialog } from "fda-explorer/workspace_dialog.js"

const TOLD_MS = 9000

export function loader(server) {
  let setting = "data", transfer = null, workspace = { entries: [] }
  const picker = (more) => make("input", { type: "file", multiple: true, hidden: true, ...more, onchange({ target }) { load(picked(target.files)); target.value = "" } })
  const filePicker = picker(), folderPicker = picker({ webkitdirectory: true })
  const dialog = workspaceDialog((message) => server().send(message), { pickFiles: () => filePicker.click(), pickFolder: () => folderPicker.click() })
  const news = toast()

  async function load(files) {
    if (!files.length) return
    transfer?.abort()
    const own = (transfer = new AbortController()), name = files.length > 1 ? `${files.length} files` : files[0].file.name
    const abort = () => { own.abort(); news.hide(); server().send({ kind: "abort" }) }
    const target = setting
    setting = "data"
    dialog.close()
    try {
      await upload(files, target, server(), (share) => news.show(`Loading ${name}: ${Math.round(100 * share)}%`, { label: "Cancel", onclick: abort }), own.signal)
      if (transfer === own && !own.signal.aborted) news.show(`Reading ${name}…`)
    } catch {
      abort()
      dialog.show({ problem: `${name} could not be opened: it may have been moved or changed.` })
    }
  }

  function onReply(reply) {
    if (!reply.told && !reply.problem && !reply.data) return
    transfer = null
    news.hide()
    if (!reply.told) return dialog.show(reply)
    dialog.accept()
    news.show(reply.told, { label: reply.data && "How it was read", onclick: () => dialog.open(reply.data, reply.name), ms: TOLD_MS })
  }

  function buttons({ name, label }) {
    const choose = make("button", { textContent: "Load…", title: "Load one file or several", onclick() { setting = name; filePicker.click() } })
    if (name !== "data") return make("span", { className: "loading" }, Object.assign(choose, { ariaLabel: `Load: ${label}` }))
    const manage = make("button", { textContent: "Your data…", title: "Reading options, the names of the axes, removing, and saving a project", onclick: () => dialog.open(workspace.shown, name) })
    return make("span", { className: "loading" }, choose, manage)
  }
  filePicker.oncancel = () => (setting = "data")

  function listenTo(target) {
    target.append(news.element) // the side panel would clip it
    target.addEventListener("nameaxes", () => dialog.open(workspace.nameable, "data", true))
    takeDropsOn(target)
  }

  function takeDropsOn(target) {
    target.ondragover = (event) => event.preventDefault()
    target.ondrop = async (event) => {
      event.preventDefault()
      // A file that lands on the choice of a second data set is meant for that.
      const control = event.target.closest?.(".control")
      setting = (control?.querySelector(".loading") && control.querySelector("select").id) || "data"
      load(await dropped(event.dataTransfer))
    }
  }

  function show(state) {
    dialog.list((workspace = state.workspace))
    filePicker.parentNode.classList.toggle("lacking", Boolean(workspace.lacks))
    filePicker.parentNode.classList.toggle("nameable", Boolean(workspace.nameable))
  }
  return { elements: [filePicker, folderPicker, dialog.element], buttons, show, onReply, listenTo, load }
}
