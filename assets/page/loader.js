// The one way in for a visitor's files: its buttons, drops, progress, and a word on what was read.
import { make, showText } from "fda-explorer/dom.js"
import { dropped, picked, upload } from "fda-explorer/transfer.js"
import { workspaceDialog } from "fda-explorer/workspace_dialog.js"

const TOLD_MS = 9000

export function loader(server) {
  let setting = "data", transfer = null, timer, workspace = { entries: [] }
  const picker = (more) => make("input", { type: "file", multiple: true, hidden: true, ...more, onchange({ target }) { load(picked(target.files)); target.value = "" } })
  const filePicker = picker(), folderPicker = picker({ webkitdirectory: true })
  const dialog = workspaceDialog((message) => server().send(message), { pickFiles: () => filePicker.click(), pickFolder: () => folderPicker.click() })

  const words = make("span"), action = make("button", { className: "action" })
  const toast = make("div", { className: "toast", role: "status", popover: "manual" }, words, action)
  function tell(text, label, onclick, lasting) {
    clearTimeout(timer)
    showText(words, text)
    Object.assign(action, { textContent: label ?? "", hidden: !label, onclick })
    toast.togglePopover(true)
    if (!lasting) timer = setTimeout(() => toast.togglePopover(false), TOLD_MS)
  }

  async function load(files) {
    if (!files.length) return
    transfer?.abort()
    const own = (transfer = new AbortController()), name = files.length > 1 ? `${files.length} files` : files[0].file.name
    const abort = () => { own.abort(); toast.togglePopover(false); server().send({ kind: "abort" }) }
    const target = setting
    setting = "data"
    dialog.close()
    try {
      await upload(files, target, server(), (share) => tell(`Loading ${name}: ${Math.round(100 * share)}%`, "Cancel", abort, true), own.signal)
      if (transfer === own && !own.signal.aborted) tell(`Reading ${name}…`, null, null, true)
    } catch {
      abort()
      dialog.show({ problem: `${name} could not be opened: it may have been moved or changed.` })
    }
  }

  function onReply(reply) {
    if (!reply.told && !reply.problem && !reply.data) return
    transfer = null
    toast.togglePopover(false)
    if (!reply.told) return dialog.show(reply)
    dialog.accept()
    tell(reply.told, reply.data && "How it was read", () => { toast.togglePopover(false); dialog.open(reply.data, reply.name) })
  }

  function buttons({ name, label }) {
    const choose = make("button", { textContent: "Load…", title: "Load one file or several", onclick() { setting = name; filePicker.click() } })
    if (name !== "data") return make("span", { className: "loading" }, Object.assign(choose, { ariaLabel: `Load: ${label}` }))
    const manage = make("button", { textContent: "Your data…", title: "Reading options, the names of the axes, removing, and saving a project", onclick: () => dialog.open(workspace.shown, name) })
    return make("span", { className: "loading" }, choose, manage)
  }
  filePicker.oncancel = () => (setting = "data")

  function listenTo(target) {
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
    toast.parentNode.classList.toggle("lacking", Boolean(workspace.lacks))
    toast.parentNode.classList.toggle("nameable", Boolean(workspace.nameable))
  }
  return { elements: [filePicker, folderPicker, toast, dialog.element], buttons, show, onReply, listenTo, load }
}
