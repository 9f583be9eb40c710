// Brings a figure into view on a board that scrolls. On a phone the figures stand in a line, and these buttons turn them.
import { make, setAria, showList } from "fda-explorer/dom.js"

export function paging(board, onTurn) {
  let current = null, owed = null // names of figures: the one in view, and one to show as soon as it is there
  const cards = () => [...board.querySelectorAll(".card")]
  const placeOf = (name) => cards().findIndex((card) => card.dataset.name === name)
  const arrow = (by, textContent, ariaLabel) => make("button", { textContent, ariaLabel, onclick: () => turn(by) })
  const previous = arrow(-1, "‹", "Previous figure"), next = arrow(1, "›", "Next figure")
  const dots = make("div", { className: "dots", role: "img" })
  const element = make("div", { className: "pager" }, previous, dots, next)

  function centre(card) {
    const left = card.offsetLeft + (card.offsetWidth - board.clientWidth) / 2
    board.scrollTo(left, card.offsetTop + (card.offsetHeight - board.clientHeight) / 2)
  }

  function mark() {
    const all = cards(), at = Math.max(placeOf(current), 0)
    showList(dots, all.map((card) => card.dataset.name), () => make("span"))
    all.forEach((card, index) => {
      dots.children[index].classList.toggle("current", index === at)
      dots.children[index].classList.toggle("meant", card.matches(".pointed"))
    })
    setAria(dots, { label: `Figure ${at + 1} of ${all.length}` })
    element.classList.toggle("single", all.length < 2)
  }

  // The ends join, so that neither button is ever dead.
  function turn(by) {
    onTurn()
    const card = cards().at((Math.max(placeOf(current), 0) + by) % cards().length)
    owed = null, current = card.dataset.name
    centre(card)
    mark()
  }

  function restore() {
    const owedCard = cards()[placeOf(owed)], isLine = board.scrollWidth > board.clientWidth
    if (owedCard && board.clientWidth) current = owed, owed = null
    const card = owedCard ?? (isLine && (cards()[placeOf(current)] ?? cards()[0]))
    if (card) centre(card)
    mark()
  }

  let width = 0
  board.addEventListener("scroll", () => {
    const share = board.scrollLeft / (board.scrollWidth - board.clientWidth)
    if (!Number.isFinite(share) || board.clientWidth !== width) return // no line, or one that is being turned on its side
    current = cards()[Math.round(share * (cards().length - 1))]?.dataset.name ?? current
    mark()
  }, { passive: true })
  new ResizeObserver(() => {
    if (board.clientWidth !== width) restore()
    width = board.clientWidth
  }).observe(board)

  function reveal(name) {
    owed = name ?? null
    restore()
  }
  return { element, reveal, restore }
}
