// Small helpers for building and updating elements.
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag)
  for (const [name, value] of Object.entries(properties)) {
    if (name === "role") element.setAttribute(name, value)
    else if (name.startsWith("aria")) setAria(element, { [name.slice(4)]: value })
    else element[name] = value
  }
  element.append(...children)
  return element
}

// As attributes, since Firefox before 119 has no such properties.
export function setAria(element, states) {
  for (const [name, value] of Object.entries(states)) element.setAttribute(`aria-${name.toLowerCase()}`, value ?? "")
}

// The outermost element of a component. Panel gives its container the component's name, which our styles also use.
export function makePage(container) {
  container.className = ""
  const page = make("div", { className: "page" })
  page.dataset.mode = "full"
  return page
}

// The server has escaped every user's text in `html`. Rewriting only what changed spares a layout.
export function showHtml(element, html) {
  if (element.source !== html) element.innerHTML = element.source = html
}

export function showText(element, text) {
  if (element.textContent !== text) element.textContent = text
}

// Rebuilds the children only when the items change, so that the focus stays where it is.
export function showList(parent, items, makeChild) {
  const listed = JSON.stringify(items)
  if (parent.listed !== listed) parent.replaceChildren(...items.map(makeChild))
  parent.listed = listed
}

// Moving an element would end a drag on it, so those that stay are left where they are.
export function place(parent, elements) {
  for (const child of [...parent.children]) if (!elements.includes(child)) child.remove()
  elements.forEach((element, index) => {
    if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index] ?? null)
  })
}

export const actionButton = (textContent, onclick, className = "") => make("button", { className: `action ${className}`, textContent, onclick })

export function textBox(properties, send, tag = "input") {
  const box = make(tag, { ...(tag === "input" && { type: "text" }), spellcheck: false, ...properties })
  box.oninput = () => (box.typing = true)
  box.onblur = () => (box.typing = false)
  box.onchange = () => { box.typing = false; send(box.value) }
  box.show = (text) => { if (!box.typing) box.value = text }
  return box
}
