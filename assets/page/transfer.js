// Files going to the server, and exports coming back.
import { make, showList } from "fda-explorer/dom.js"

const CHUNK_BYTES = 1_500_000 // far below the size at which the server drops the connection

function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: reject })
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1))
    reader.readAsDataURL(blob)
  })
}

// Each of `files` has a `path` and a `file`. A chunk waits until the server has taken the last one.
export async function upload(files, name, server, onProgress, signal) {
  const whole = new Blob(files.map(({ file }) => file))
  const listing = { files: files.map(({ path }) => path), sizes: files.map(({ file }) => file.size) }
  for (let start = 0; ; start += CHUNK_BYTES) {
    onProgress(start / (whole.size || 1))
    const data = await base64(whole.slice(start, start + CHUNK_BYTES))
    if (signal.aborted) return
    if (!(await server.sendChunk({ kind: "upload", name, start, data, ...(start ? {} : listing) }))) return
  }
}

export const picked = (files) => [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }))

// The files of a drop, with those inside its folders.
export async function dropped({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry?.()).filter(Boolean)
  if (!entries.some((entry) => entry.isDirectory)) return picked(files)
  const found = []
  for (const entry of entries) {
    if (entry.isFile) {
      found.push({ path: entry.fullPath.slice(1), file: await new Promise((resolve, reject) => entry.file(resolve, reject)) })
      continue
    }
    const reader = entry.createReader(), next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject))
    for (let batch = await next(); batch.length; batch = await next()) entries.push(...batch)
  }
  return found
}

const bytesOf = ({ data }) => Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))

function save(download) {
  const href = URL.createObjectURL(new Blob([bytesOf(download)], { type: download.type }))
  make("a", { href, download: download.name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

const MENU_GROUPS = { "Numbers": ["tables", "csv"], "This page": ["html", "py", "ipynb"], "Your work": ["report", "project"] }

export function exportMenu(send) {
  const list = make("dialog", { className: "menu", ariaLabel: "Export" })
  const button = make("button", { className: "action", textContent: "Export ▾", ariaHasPopup: "dialog", onclick: open })
  list.onclick = ({ target }) => { if (target === list) list.close() } // its backdrop
  function open() {
    const { left, top } = button.getBoundingClientRect()
    list.style.maxHeight = `${Math.max(top - 8, 120)}px`
    list.showModal()
    list.style.inset = `auto auto ${innerHeight - top + 4}px ${Math.max(Math.min(left, innerWidth - list.offsetWidth - 8), 0)}px`
  }

  function entry([form, part, textContent]) {
    const kind = ["tables", "report"].includes(form) ? form : "export"
    return make("button", { textContent, onclick() { list.close(); send({ kind, form, part }) } })
  }

  function show({ exports }) {
    button.disabled = !exports.length
    const every = [...exports, ["project", "", "Save project"]]
    const groups = Object.entries(MENU_GROUPS).map(([name, forms]) => [name, every.filter(([form]) => forms.includes(form))])
    showList(list, groups, ([ariaLabel, entries]) =>
      make("div", { role: "group", ariaLabel }, make("p", { textContent: ariaLabel }), ...entries.map(entry)))
  }
  return { elements: [button, list], show }
}

// A page's script is shown in a dialog inside `root`, and anything else is saved.
export async function receiveDownload(download, root) {
  if (!download.name.endsWith("_page.py")) return save(download)
  const script = new TextDecoder().decode(bytesOf(download))
  const note = make("p", { role: "status", textContent: "This script gives the page's numbers." })
  const dialog = make("dialog", { ariaLabel: "Python script", onclose: () => dialog.remove() },
    note, make("pre", { tabIndex: 0, textContent: script }),
    make("button", { className: "action", textContent: "Save as a file", onclick: () => save(download) }), " ",
    make("button", { className: "action", textContent: "Close", onclick: () => dialog.close() }))
  root.append(dialog)
  dialog.showModal()
  await navigator.clipboard?.writeText(script).then(() => note.append(" It is on the clipboard."), () => {})
}
