// The visitor's report: its title, its analyses in order, and the making of its file.
import { actionButton, make, place, setAria, showText, textBox } from "fda-explorer/dom.js"

const POLL_MS = 700
const INVITATION = "The report is empty. On any page, point at a figure and press “Add to report”, or add all of them from the Export menu."
const FORMS = { py: "Script (.py)", ipynb: "Notebook (.ipynb)", html: "Download the report" }

export const addButton = (name, send) => make("button", {
  className: "add", textContent: "Add to report", ariaLabel: `Add to report: the figure ${name}`, onclick: () => send({ kind: "report", part: name }),
})

export function reportDialog(send, isServed) {
  let timer
  const ask = (action, key = "", text = "") => send({ kind: "report", action, key, text })
  const title = textBox({ className: "wide", id: "report-title", placeholder: "Report of the analysis", spellcheck: true }, (text) => ask("title", "", text))
  const problem = make("p", { className: "refusal", role: "alert" }), list = make("ol"), empty = make("p", { className: "empty", textContent: INVITATION })
  const hint = make("p", { className: "hint" }), bar = make("progress", { ariaLabel: "Making the report" })
  const working = make("div", { className: "working" }, bar, actionButton("Stop", () => ask("stop")))
  const downloads = Object.entries(FORMS).map(([form, words]) => actionButton(words, () => ask("make", "", form), form === "html" ? "onward" : ""))
  const element = make("dialog", { className: "sheet report", ariaLabel: "Your report" }, make("section", {},
    make("h2", { textContent: "Your report" }),
    make("div", { className: "control" }, make("label", { htmlFor: title.id, textContent: "Title" }), title),
    problem, empty, list,
    make("div", { className: "actions" }, hint, working, actionButton("Close", () => element.close()), ...downloads)))
  // Another tab may have changed the report.
  addEventListener("focus", () => element.open && ask("refresh"))
  let items = new Map()

  function pageLink({ page, query, isThisPage }) {
    const textContent = "Open its page"
    if (isServed) return make("a", { className: "reset", textContent, href: `./${page}?${query}`, target: "_blank" })
    return make("button", { className: "reset", textContent, hidden: !isThisPage, onclick() { element.close(); send({ kind: "restore", query }) } })
  }

  function item(entry, limits) {
    const button = (textContent, action) => make("button", { className: "reset", textContent, onclick: () => ask(action, entry.key) })
    const up = button("Move up", "up"), down = button("Move down", "down"), remove = button("Remove")
    remove.onblur = () => showText(remove, "Remove")
    remove.onclick = () => (remove.textContent === "Remove" ? showText(remove, "Really?") : ask("remove", entry.key))
    const about = make("span", { className: "about" }), missing = make("p", { className: "refusal" })
    const heading = textBox({ className: "heading", maxLength: limits.title, spellcheck: true, ariaLabel: "Heading" }, (text) => ask("heading", entry.key, text))
    const comment = textBox({ rows: 1, maxLength: limits.comment, spellcheck: true, placeholder: "Your comment, if any", ariaLabel: "Your comment" },
      (text) => ask("comment", entry.key, text), "textarea")
    const element = make("li", {}, make("div", { className: "line" }, heading, about, pageLink(entry), up, down, remove),
      make("p", { textContent: entry.sentence }), missing, comment)
    function show(now, index, all) {
      showText(about, now.about)
      showText(missing, now.missing)
      heading.show(now.heading)
      comment.show(now.comment)
      setAria(up, { disabled: index === 0 })
      setAria(down, { disabled: index === all.length - 1 })
    }
    return { element, show }
  }

  function showEntries({ entries, limits }) {
    const focused = element.getRootNode().activeElement
    items = new Map(entries.map((entry) => [entry.key, items.get(entry.key) ?? item(entry, limits)]))
    entries.forEach((entry, index) => items.get(entry.key).show(entry, index, entries))
    place(list, [...items.values()].map((one) => one.element))
    if (list.contains(focused)) focused.focus({ preventScroll: true }) // a moved element loses it
  }

  function show(report) {
    const count = report.entries.length, isMaking = report.making !== null
    title.maxLength = report.limits.title
    title.show(report.title)
    showEntries(report)
    if (report.problems) showText(problem, report.problems.join(" "))
    showText(hint, isMaking ? "Every analysis is being computed afresh. You can close this and use the page, but leaving the page stops it."
      : `${count} of at most ${report.limits.entries} analyses. “Save project” keeps the report.`)
    empty.hidden = count > 0
    working.hidden = !isMaking
    bar.value = report.making ?? 0
    for (const button of downloads) Object.assign(button, { hidden: isMaking, disabled: !count })
    clearTimeout(timer)
    if (isMaking) timer = setTimeout(() => ask("refresh"), POLL_MS)
    if (!element.open && (report.opens || report.problems?.length)) element.showModal()
  }
  return { element, show }
}
