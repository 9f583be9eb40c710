// Fits an axis's title to its plot: Bokeh would cut off both ends. Nothing of this goes to the server.
const SIZES = [1, 0.9, 0.8] // shares of the full size
// Pairs of a number of lines and a size, the best first. A further line takes room from the plot.
const SETTINGS = [[1, 1], [1, 0.9], ...[2, 3].flatMap((count) => SIZES.map((size) => [count, size]))]
const OVERHANG = 10 // pixels that a title may be longer than its axis

const pen = document.createElement("canvas").getContext("2d"), watched = new WeakSet()
const lengthOf = (line) => pen.measureText(line).width

function wrapped(title, room) {
  const lines = []
  for (const word of title.split(" ")) {
    const joined = `${lines.at(-1)} ${word}`
    if (lines.length && lengthOf(joined) <= room) lines[lines.length - 1] = joined
    else lines.push(word)
  }
  return lines
}

function shortened(line, room) {
  const letters = [...line]
  if (lengthOf(line) <= room) return line
  while (letters.length && lengthOf(`${letters.join("")}…`) > room) letters.pop()
  return `${letters.join("")}…`
}

// Lines of about one length read best, so the narrowest wrapping that has no more of them is taken.
function balanced(title, room) {
  let lines = wrapped(title, room)
  for (let narrower = room; lines.length > 1 && narrower > 0; narrower -= 8) {
    const tried = wrapped(title, narrower)
    if (tried.length > lines.length || tried.every((line) => !line.includes(" "))) break
    lines = tried
  }
  return lines
}

function fitted(title, room, pixels, font) {
  let lines
  for (const [count, size] of SETTINGS) {
    pen.font = `${pixels * size}px ${font}`
    lines = balanced(title, room)
    if (lines.length <= count && lines.every((line) => lengthOf(line) <= room)) return [lines, pixels * size]
  }
  const kept = [...lines.slice(0, 2), lines.slice(2).join(" ")].filter(Boolean)
  return [kept.map((line) => shortened(line, room)), pixels * SIZES.at(-1)]
}

function keepFitted(plot, axis, side, repaint) {
  const pixels = parseFloat(axis.axis_label_text_font_size)
  let title = axis.axis_label, shown = title
  function fit() {
    if (axis.axis_label !== shown) title = shown = axis.axis_label // the server's new one
    if (!title || !axis.visible || plot.properties[side].is_unset || !plot[side]) return
    const [lines, size] = fitted(title, plot[side] + OVERHANG, pixels, axis.axis_label_text_font)
    shown = lines.join("\n")
    axis.setv({ axis_label: shown, axis_label_text_font_size: `${size}px` }, { sync: false })
  }
  // Not while Bokeh lays the plot out, nor inside a patch from the server.
  const fitSoon = () => queueMicrotask(fit)
  plot.properties[side].change.connect(fitSoon)
  axis.properties.axis_label.change.connect(fitSoon)
  // Bokeh takes up a new title a moment late, so a paint within the same patch still shows the old one.
  axis.properties.axis_label.change.connect(() => setTimeout(repaint))
  fit()
}

export function fitAxisTitles(plot, repaint) {
  if (watched.has(plot)) return
  watched.add(plot)
  keepFitted(plot, plot.below[0], "inner_width", repaint)
  keepFitted(plot, plot.left[0], "inner_height", repaint)
}
