// The gallery's search. It is a classic script, so that it also runs from a disk.
{
  const MOST_SHOWN = 10
  const form = document.querySelector("form[role=search]"), box = form.querySelector("input"), list = form.querySelector(".found")
  const wordsOf = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/iz(?=[aei])/g, "is").match(/[\p{L}\p{N}]+/gu) ?? []
  // "Outliers" should find "outlier", and "clustering" should find "clusters".
  const stem = (word) => (word.length > 4 ? word.replace(/(ing|s)$/, "") : word)
  const entries = JSON.parse(document.getElementById("search-index").textContent).map(([name, place, words, href]) =>
    ({ name, place, href, fields: [name, words, place].map(wordsOf) }))

  // The worst field in which a typed word begins a word. A name beats a synonym, and that beats the place.
  function rank({ fields }, typed) {
    const best = (start) => fields.findIndex((words) => words.some((word) => word.startsWith(start)))
    const places = typed.map(best)
    return places.includes(-1) ? Infinity : Math.max(...places)
  }

  function line({ name, place, href }) {
    const link = Object.assign(document.createElement("a"), { href, textContent: name })
    link.append(Object.assign(document.createElement("span"), { textContent: place }))
    return link
  }

  function show() {
    const typed = wordsOf(box.value).map(stem)
    const found = entries.map((entry) => [rank(entry, typed), entry]).filter(([own]) => own < Infinity).sort(([a], [b]) => a - b)
    const nothing = Object.assign(document.createElement("p"), { textContent: "No page, tab or method has those words." })
    list.replaceChildren(...(!typed.length ? [] : found.length ? found.slice(0, MOST_SHOWN).map(([, entry]) => line(entry)) : [nothing]))
  }

  box.oninput = show
  form.onsubmit = (event) => {
    event.preventDefault()
    list.querySelector("a")?.click()
  }
  form.onkeydown = (event) => {
    const stops = [box, ...list.querySelectorAll("a")], step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (event.key === "Escape") {
      box.value = ""
      box.focus()
      show()
    } else if (step) {
      event.preventDefault()
      stops[stops.indexOf(document.activeElement) + step]?.focus()
    }
  }
}
