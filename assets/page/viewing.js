// How the page is shown: light or dark; in full, presented, or embedded in a slide.
import { make, showText } from "fda-explorer/dom.js"

export function viewing(model, page, send, changed) {
  let mode = null, dark = model.dark, drawn // the look that the server draws in
  const theme = make("button", { className: "action", onclick() { remember((dark = !dark)); changed() } })
  const present = make("button", { className: "action", textContent: "Present", onclick() { mode = "present"; changed() } })
  const leave = make("button", { className: "reset leave", textContent: "✕", ariaLabel: "Leave presenter mode", onclick: exit })

  function remember(isDark) {
    if (model.owns_address) document.cookie = `fda_explorer_theme=${isDark ? "dark" : "light"}; path=/; max-age=31536000; samesite=lax`
  }

  // A phone has no room for large type.
  function show() {
    const isPhone = page.matches(".phone"), large = mode === "present" && !isPhone
    const data = { theme: dark ? "dark" : "light", mode: mode ?? "full" }
    for (const { dataset } of model.owns_address ? [page, document.documentElement] : [page]) {
      if (dataset.theme !== data.theme || dataset.mode !== data.mode) Object.assign(dataset, data)
    }
    showText(theme, dark ? "Light" : "Dark")
    page.classList.toggle("large", large)
    page.classList.toggle("barred", Boolean(mode) && !isPhone)
    if (dark !== drawn.dark || large !== drawn.large) send({ kind: "look", ...(drawn = { dark, large }) })
  }

  function exit() {
    if (mode === "present") { mode = null; changed() }
  }

  function open(asked) {
    mode = ["present", "embed"].includes(asked.get("mode")) ? asked.get("mode") : null
    drawn ??= { dark, large: mode === "present" }
    show()
  }
  return { buttons: [present, theme], leave, exit, open, show, parameters: () => ({ mode, theme: dark ? "dark" : null }) }
}
