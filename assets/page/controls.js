// Builds an input for each control that the server describes. Values go back as text, as in a URL.
import { make, place, setAria, showList, showText, textBox } from "fda-explorer/dom.js"
import { slider } from "fda-explorer/slider.js"

const NONE = "(none)" // since empty text asks for the default

function choice(first, send) {
  const select = make("select", { className: "wide", onchange: () => send(select.value) })
  function show({ options, value }) {
    showList(select, options, ([key, text]) => new Option(text, key))
    select.value = value
  }
  return { parts: [select], input: select, show }
}

// Each kind returns its elements, the one that the label names, and a function that shows a new state.
const KINDS = {
  slider,
  choice,
  data: choice,
  tabs({ label }, send) {
    const group = make("div", { className: "tabs wide", role: "group", ariaLabel: label })
    function show({ options, value }) {
      showList(group, options, ([value, textContent]) => make("button", { value, textContent, onclick: () => send(value) }))
      for (const button of group.children) setAria(button, { pressed: button.value === value })
    }
    return { parts: [group], input: group, show }
  },
  several({ label }, send) {
    const group = make("div", { className: "several wide", role: "group", ariaLabel: label })
    const quoted = ({ value }) => `"${value.replaceAll('"', '""')}"`
    group.onchange = () => send([...group.querySelectorAll(":checked")].map(quoted).join(",") || NONE)
    function show({ options, value }) {
      showList(group, options, ([value, text]) => make("label", {}, make("input", { type: "checkbox", value }), text))
      for (const box of group.querySelectorAll("input")) box.checked = value.includes(box.value)
    }
    return { parts: [group], input: group, show, resets: true }
  },
  toggle(first, send) {
    const box = make("input", { type: "checkbox", onchange: () => send(box.checked) })
    return { parts: [box], input: box, show: ({ value }) => (box.checked = value) }
  },
  seed({ label }, send) {
    const box = textBox({ className: "value", ariaLabel: "Seed" }, send)
    const button = make("button", { className: "action", textContent: label })
    button.onclick = () => send((box.value = (Number(box.value) || 0) + 1))
    return { parts: [button, " seed", box], input: button, show: ({ text }) => box.show(text), labelled: true }
  },
  text(first, send) {
    const box = textBox({ className: "wide" }, send)
    let accepted
    // Text that was refused stays in the box to be corrected, until the visitor does something else.
    function show({ text, hint, hasProblem = false }) {
      const isRefused = hasProblem && text === accepted
      box.placeholder = hint
      setAria(box, { invalid: isRefused })
      if (!isRefused) box.show((accepted = text))
    }
    return { parts: [box], input: box, show, resets: true }
  },
}

export function build(control, send, explain, ...besideLabel) {
  const { parts, input, show, resets, labelled, ...abilities } = KINDS[control.kind](control, send)
  input.id = control.name
  setAria(input, { description: control.help })
  const reset = make("button", { className: "reset", textContent: "↺", ariaLabel: `Reset ${control.label}`, onclick() { abilities.stop?.(); send("") } })
  const label = labelled ? [] : [make("label", { htmlFor: control.name, textContent: control.label })]
  const element = make("div", { className: "control" }, ...label, ...besideLabel, reset, ...parts)
  element.dataset.setting = control.name
  element.classList.toggle("sliding", control.kind === "slider")
  element.onpointerenter = () => explain(control.help)
  element.addEventListener("focusin", element.onpointerenter)
  return { element, ...abilities, show(state) { reset.hidden = !(resets && state.changed); show(state) } }
}

// `loaderButtons` gives the buttons beside the label of a choice of data.
export function controls(send, explain, loaderButtons) {
  const inView = make("div", { className: "in-view" }), folded = make("div")
  const more = make("details", {}, make("summary", { textContent: "More settings" }), folded)
  const mainButtons = loaderButtons({ name: "data" }), alone = make("div", { className: "loading-alone" })
  const built = new Map(), lastSent = new Map()
  let shown = [], wasUnfolded = false

  function one(control, index, state) {
    const { name, kind } = control, key = `${kind} ${name} ${control.label}`
    const set = (text, isDrag = false) => lastSent.set(name, send({ kind: "set", name, text: String(text), isDrag }))
    const fresh = !built.has(key)
    if (fresh) built.set(key, build(control, set, explain, ...(kind === "data" && name !== "data" ? [loaderButtons(control)] : [])))
    const found = built.get(key)
    // A frame for an older value must not pull the slider back from under the pointer.
    if (fresh || (lastSent.get(name) ?? 0) <= state.serial) found.show({ ...control, hasProblem: lastSent.get(name) === state.serial && state.problems.length > 0 })
    found.element.classList.toggle("headline", index === 0 && kind === "slider")
    return found
  }

  // The first slider among `featured` takes the headline's place.
  function show(state, featured = []) {
    const lead = state.controls.find(({ name, kind }) => kind === "slider" && featured.includes(name))
    const listed = lead ? [{ ...lead, folded: false }, ...state.controls.filter((control) => control !== lead)] : state.controls
    const headline = shown[0]
    shown = listed.map((control, index) => one(control, index, state))
    if (shown[0] !== headline) headline?.stop?.()
    const where = (isFolded) => shown.filter((_, index) => listed[index].folded === isFolded).map(({ element }) => element)
    // The loader's buttons take no room of their own where the choice of data is in view.
    const label = shown[listed.findIndex(({ name, kind, folded }) => name === "data" && kind === "data" && !folded)]?.element.firstChild
    if (!label && !alone.firstChild) alone.append(mainButtons)
    if (label && label.nextSibling !== mainButtons) label.after(mainButtons)
    alone.hidden = Boolean(label)
    place(inView, where(false))
    place(folded, where(true))
    more.hidden = !folded.children.length
    const unfolds = state.controls.some((control) => control.unfolds)
    if (unfolds && !wasUnfolded) more.open = true
    wasUnfolded = unfolds
  }

  const ofHeadline = (ability) => () => shown[0]?.[ability]?.()
  return { elements: [alone, inView, more], show, advance: ofHeadline("advance"), play: ofHeadline("play"), stop: ofHeadline("stop") }
}
