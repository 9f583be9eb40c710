// The tab's tables, one at a time.
import { actionButton, make, setAria, showList, showText } from "fda-explorer/dom.js"

export function tablesDialog(send) {
  const titles = make("nav", { ariaLabel: "The tables" }), heading = make("h2"), about = make("p")
  const rows = make("div", { className: "rows", tabIndex: 0 }), extent = make("p", { className: "hint" })
  const download = actionButton("Download (CSV)", () => send({ kind: "export", form: "csv", part: heading.textContent }), "onward")
  const element = make("dialog", { className: "sheet tables", ariaLabel: "Tables" }, titles,
    make("section", {}, heading, about, rows,
      make("div", { className: "actions" }, extent, actionButton("Close", () => element.close()), download)))

  function show(table) {
    const line = (tag, texts) => make("tr", {}, ...texts.map((textContent, column) =>
      make(tag, { textContent, className: table.numeric[column] ? "number" : "" })))
    showList(titles, table.titles, (title) =>
      make("button", { className: "entry", textContent: title, onclick: () => send({ kind: "tables", part: title }) }))
    for (const button of titles.children) setAria(button, { current: button.textContent === table.title })
    showText(heading, table.title)
    showText(about, table.about)
    showText(extent, table.extent ? `${table.extent} The file has them all, with every digit.` : "The file has every digit.")
    rows.replaceChildren(make("table", {}, make("thead", {}, line("th", table.headers)),
      make("tbody", {}, ...table.rows.map((row) => line("td", row)))))
    if (!element.open) element.showModal()
    rows.scrollTo(0, 0)
  }
  return { element, show }
}
