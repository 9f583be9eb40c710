// Tells what a finger on a plot means. A swipe scrolls, unless it takes a handle, turns a surface or draws a loop.
export const usesFingers = matchMedia("(pointer: coarse)").matches

const REACH = 24 // pixels; the server's is a little longer
const DRAGGED_ANYWHERE = ["turn", "lasso"]

function isOnHandle({ model, frame, el }, { clientX, clientY }) {
  const { left, top } = el.getBoundingClientRect()
  const across = (x) => left + frame.x_scale.compute(x) - clientX, up = (y) => top + frame.y_scale.compute(y) - clientY
  if (model.center.some(({ name, location }) => name === "grip" && Math.abs(across(location)) < REACH)) return true
  return model.renderers.some(({ name, visible, data_source: { data } }) => visible && name?.endsWith("handles") &&
    Array.from(data.x).some((x, at) => Math.hypot(across(x), name === "upright handles" ? 0 : up(data.y[at])) < REACH))
}

// `holder` is the element around the plot. Its view is made later, so `viewOfPlot` finds it.
export function readFingers(holder, plot, gesture, viewOfPlot) {
  if (DRAGGED_ANYWHERE.includes(gesture)) return void (holder.style.touchAction = "none")
  // A pinch zooms instead.
  if (usesFingers) plot.toolbar.setv({ active_drag: null }, { sync: false })
  if (gesture !== "edit" && gesture !== "crop") return

  let isSwipe = false
  holder.addEventListener("touchstart", (event) => {
    const isAlone = event.touches.length === 1
    isSwipe = isAlone && !isOnHandle(viewOfPlot(), event.touches[0])
    if (isAlone && !isSwipe) event.preventDefault()
  }, { passive: false })
  // Before the browser takes a swipe over, its first moves would add a point.
  holder.addEventListener("pointermove", (event) => isSwipe && event.pointerType === "touch" && event.stopPropagation(), true)
}
