// Lets one card fill the board. It stays where it is in the page, so its plot stays live.
import { make, setAria, showText } from "fda-explorer/dom.js"

export function enlarging(board) {
  let enlarged = null // the figure's name
  const cards = () => [...board.querySelectorAll(".card")]

  function show() {
    const large = cards().find((card) => card.dataset.name === enlarged)
    for (const card of cards()) {
      const button = card.querySelector(".enlarge"), { name } = card.dataset
      card.classList.toggle("enlarged", card === large)
      card.inert = Boolean(large) && card !== large
      showText(button, card === large ? "✕" : "⤢")
      button.title = card === large ? "Show all the figures (Esc)" : "Enlarge"
      setAria(button, { label: card === large ? "Show all the figures" : `Enlarge the figure ${name}` })
    }
    board.classList.toggle("covered", Boolean(large))
    if (large) board.scrollTop = 0
  }
  function set(name) {
    enlarged = name
    show()
  }

  return {
    button: (name) => make("button", { className: "enlarge", onclick: () => set(enlarged === name ? null : name) }),
    // A lone message, such as a refusal, is usually passing, and the figure is large again after it.
    rearranged() {
      const isPassing = cards().length === 1 && board.querySelector(".message")
      set(isPassing || cards().some((card) => card.dataset.name === enlarged) ? enlarged : null)
    },
    // Whether there was a figure to close.
    close(butFor) {
      if (enlarged === null || enlarged === butFor) return false
      const large = board.querySelector(".enlarged")
      set(null)
      large?.scrollIntoView({ block: "nearest" })
      return Boolean(large)
    },
  }
}
