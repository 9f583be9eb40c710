// A slider, with a box for an exact value and a button that plays it.
import { make, setAria, showText, textBox } from "fda-explorer/dom.js"

const STEPS = 200
const SWEEP_MS = 9000
const MS_PER_DAY = 86_400_000
const PLAY = "▶\uFE0E" // as text, or a phone shows an emoji
const KEY_STEPS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }

// A slider's positions are whole numbers; these map them to values and back.
function scale({ low, high, step, log, whole, dates }) {
  const steps = log || !step ? STEPS : Math.round((high - low) / step)
  const warp = log ? Math.log : (x) => x
  const position = (value) => Math.round((steps * (warp(value) - warp(low))) / (warp(high) - warp(low))) || 0
  function value(at) {
    if (at <= 0 || at >= steps) return at <= 0 ? low : high
    const exact = log ? low * (high / low) ** (at / steps) : low + ((high - low) * at) / steps
    if (whole) return Math.round(exact)
    if (dates) return Math.round(exact * MS_PER_DAY) / MS_PER_DAY
    const digits = log ? 3 : 4 + Math.max(0, Math.ceil(Math.log10(Math.abs(exact) / (high - low))))
    return Number(exact.toPrecision(Math.min(digits, 15)))
  }
  // An automatic value may differ from a position's by less than the box shows.
  return { steps, position, value, dates, unseen: log ? 1e-3 : 1e-9 }
}

// A date's value is days since 1970.
function dateText(days) {
  const text = new Date(Math.round(days * MS_PER_DAY)).toISOString().replace("T", " ")
  return text.replace(/(( 00:00)?:00)?\.000Z$|Z$/, "")
}

export function slider(first, send) {
  let current, latest // the scale, and the value last shown or sent
  let isPressed = false, movesHeld = 0, lastDragged
  const range = make("input", { type: "range", min: 0 })
  const box = textBox({ className: "value", ariaLabel: `${first.label}, exact value` }, set)
  const auto = make("button", { className: "auto", textContent: "auto", onclick: () => set("auto") })
  const stop = () => playing(null)
  function set(text) {
    stop()
    send(text)
  }
  function move() {
    const value = (latest = lastDragged = current.value(range.valueAsNumber))
    box.value = current.dates ? dateText(value) : value && Math.abs(value) < 1e-3 ? value.toExponential() : value
    send(value, isPressed && ++movesHeld > 1)
  }
  // During a drag the server may sketch crowds of curves, so the last value is sent once more at its end.
  range.onpointerdown = () => (isPressed = true)
  range.onpointerup = range.onpointercancel = range.onchange = () => {
    if (movesHeld > 1) send(lastDragged)
    isPressed = false
    movesHeld = 0
  }
  range.oninput = () => { stop(); move() }
  // Several positions may round to one value, so a key goes on to the first position that passes the present value.
  range.onkeydown = (event) => {
    const direction = KEY_STEPS[event.key]
    if (!direction || event.altKey || event.ctrlKey || event.metaKey) return
    event.preventDefault()
    for (let at = range.valueAsNumber; at >= 0 && at <= current.steps; at += direction) {
      if (direction * (current.value(at) - latest) <= current.unseen * Math.abs(latest)) continue
      range.value = at
      return range.oninput()
    }
  }

  // Playing follows the clock, and takes a step only when the last one has been painted.
  const button = make("button", { className: "play", textContent: PLAY, ariaLabel: `Play ${first.label}`, ariaPressed: false })
  let began = null, timer
  function playing(since) {
    clearTimeout(timer)
    began = since
    setAria(button, { pressed: since !== null })
    showText(button, since === null ? PLAY : "■")
  }
  function advance() {
    clearTimeout(timer)
    if (began === null) return
    const before = current.value(range.valueAsNumber), share = (performance.now() - began) / SWEEP_MS
    range.value = Math.round(share * current.steps)
    if (share >= 1) stop()
    if (current.value(range.valueAsNumber) !== before) move()
    else timer = setTimeout(advance, 30)
  }
  function play() {
    const from = (range.valueAsNumber / current.steps) % 1
    playing(began === null ? performance.now() - from * SWEEP_MS : null)
    advance()
  }
  button.onclick = play

  function show(control) {
    current = scale(control)
    latest = control.value
    range.max = current.steps
    if (current.value(range.valueAsNumber) !== control.value) range.value = current.position(control.value)
    setAria(range, { valueText: control.text })
    box.show(control.text)
    box.style.width = control.dates ? `${control.step < 1 || control.value % 1 ? 20 : 12}ch` : ""
    auto.hidden = control.automatic === null
    setAria(auto, { pressed: control.automatic })
  }
  return { parts: [auto, box, make("div", { className: "wide track" }, button, range)], input: range, show, play, advance, stop, resets: first.automatic === null }
}
