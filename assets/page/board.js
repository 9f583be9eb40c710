// Lays the plots out in rows of cards.
import { fitAxisTitles } from "fda-explorer/axis_titles.js"
import { make, showHtml } from "fda-explorer/dom.js"
import { enlarging } from "fda-explorer/enlarging.js"
import { readFingers } from "fda-explorer/fingers.js"
import { paging } from "fda-explorer/paging.js"
import { addButton } from "fda-explorer/report_dialog.js"
import { saveButtons } from "fda-explorer/saving.js"
import { fitTable } from "fda-explorer/tables.js"

const REST_MS = 700

export function board(model, view, send) {
  const element = make("div", { className: "board" }), large = enlarging(element), pages = paging(element, large.close)
  let arrangement, captions, pointed
  const everShown = new WeakSet() // plots

  const sizes = new ResizeObserver((changes) => {
    const isNewRoom = changes.some(({ target }) => target.matches(".plot") && target.knownHeight)
    for (const { target, borderBoxSize } of changes) {
      target.knownHeight = borderBoxSize[0].blockSize
      if (target.matches("figcaption")) fitTable(target)
      // Bokeh drops the paint of a plot that is off the page, and does not make up for it when the plot returns.
      if (target.returning) view.views.find_one(target.returning)?.request_repaint()
      target.returning = null
    }
    if (isNewRoom) view.compute_layout()
  })
  // A caption gives room back only once its words have rested, so that the plot does not jump under a dragged slider.
  function holdHeight(caption) {
    clearTimeout(caption.timer)
    caption.style.setProperty("--held", `${caption.knownHeight ?? 0}px`)
    caption.timer = setTimeout(() => caption.style.removeProperty("--held"), REST_MS)
  }

  function card({ name, width, kind, gesture, explained, plot, id }, plots, wasOnBoard) {
    const caption = make("figcaption"), save = make("div", { className: "save" })
    const figure = make("figure", { className: "card" }, caption)
    figure.style.setProperty("--width", width)
    figure.classList.toggle("explained", explained)
    Object.assign(figure.dataset, { name, kind, gesture })
    caption.classList.toggle("alone", !plots[plot])
    caption.onclick = ({ target }) => {
      const cell = target.closest("button")?.closest("td")
      if (cell) send({ kind: "cell", figure: name, row: cell.parentNode.sectionRowIndex, column: cell.cellIndex })
    }
    if (plots[plot]) {
      const drawn = view.model.document.get_model_by_id(id)
      const returning = everShown.has(drawn) && !wasOnBoard.has(plots[plot]) ? drawn : null
      everShown.add(drawn)
      figure.append(make("div", { className: "plot", returning }, plots[plot]))
      sizes.observe(figure.lastChild)
      fitAxisTitles(drawn, () => view.views.find_one(drawn)?.request_repaint())
      readFingers(figure.lastChild, drawn, gesture, () => view.views.find_one(drawn))
      save.append(...saveButtons(name, send))
    }
    save.append(addButton(name, send))
    figure.append(make("div", { className: "tools" }, save, large.button(name)))
    sizes.observe(caption)
    captions.push(caption)
    return figure
  }

  function show({ cards, heights }) {
    const wanted = JSON.stringify([heights, cards.map(({ caption, ...rest }) => rest)])
    if (wanted !== arrangement) {
      const plots = model.get_child("plots"), wasOnBoard = new Set(plots.filter((plot) => element.contains(plot)))
      captions = []
      sizes.disconnect()
      element.replaceChildren(...heights.map((height, row) => {
        const line = make("div", { className: "row" }, ...cards.filter((one) => one.row === row).map((one) => card(one, plots, wasOnBoard)))
        line.style.setProperty("--height", height)
        return line
      }))
    }
    cards.forEach(({ caption }, index) => {
      if (captions[index].source === caption) return
      const scrolled = captions[index].querySelector(".rows")?.scrollTop
      holdHeight(captions[index])
      showHtml(captions[index], caption)
      fitTable(captions[index])
      if (scrolled) captions[index].querySelector(".rows")?.scrollTo(0, scrolled)
    })
    if (wanted === arrangement) return
    arrangement = wanted
    large.rearranged()
    markPointed()
    pages.restore()
  }

  function markPointed() {
    for (const figure of element.querySelectorAll(".card")) figure.classList.toggle("pointed", figure.dataset.name === pointed?.look)
  }
  // Each scene of a lesson brings its figure into view once.
  function pointTo(scene) {
    if (scene === pointed) return
    pointed = scene
    if (scene?.look) large.close(scene.look)
    markPointed()
    pages.reveal(scene?.look)
  }
  return { element, pager: pages.element, show, pointTo, closeEnlarged: () => large.close() }
}
