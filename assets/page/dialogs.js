// What the server's replies about the report and the tables open. Each part is built when it is first needed.
import { reportDialog } from "fda-explorer/report_dialog.js"
import { tablesDialog } from "fda-explorer/tables_dialog.js"
import { toast } from "fda-explorer/toast.js"

const TOLD_MS = 5000

function addedToast(send) {
  const { element, show } = toast("added"), onclick = () => send({ kind: "report", action: "open" })
  return { element, show: (text) => show(text, { label: "Open the report", onclick, ms: TOLD_MS }) }
}

// With `isServed`, the other pages can be reached by links.
export function dialogs(root, send, isServed) {
  const makers = { added: addedToast, report: reportDialog, tables: tablesDialog }, built = {}
  return (reply) => {
    const [[name, content]] = Object.entries(reply)
    if (!built[name]) root.append((built[name] = makers[name](send, isServed)).element)
    built[name].show(content)
  }
}
