// Fits a table to its card, so that no column hides beyond the edge.
const FEW_ROWS = 5
const FITS = ["", "tight", "wrapped"] // the best first; a table that none of them fits scrolls sideways

export function fitTable(caption) {
  const table = caption.querySelector("table")
  if (!table) return
  const room = table.parentNode, rows = table.tBodies[0].rows.length
  table.classList.toggle("short", rows <= FEW_ROWS)
  table.style.setProperty("--rows", rows)
  // Measuring forces a layout, so it waits for the one that the next paint needs anyway.
  requestAnimationFrame(() => {
    for (const fit of FITS) {
      table.dataset.fit = fit
      if (room.scrollWidth <= room.clientWidth) return
    }
    table.dataset.fit = FITS[0]
  })
}
