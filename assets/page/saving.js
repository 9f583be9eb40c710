// Saving a figure: buttons that do it at once, and a dialog for its size, which this browser remembers.
import { make, setAria } from "fda-explorer/dom.js"

const FORMS = ["svg", "png", "pdf"], STORED = "fda-explorer-figure-size"
// In cm. The server has the same bounds and the same standard size.
const SHORTEST = 5, LONGEST = 40
const PRESETS = { Standard: [15.24, 10.67], "One column": [8.5, 6.5], "Two columns": [17.5, 10], "Slide (16:9)": [16, 9] }

// A page in a frame may be denied storage. The size then lasts as long as the page does.
let chosen = ""
function size() {
  try { return localStorage.getItem(STORED) ?? "" } catch { return chosen }
}
function remember(text) {
  chosen = text
  try { localStorage.setItem(STORED, text) } catch {}
}

export function saveButtons(name, send) {
  const save = (form) => send({ kind: "export", form, part: name, size: size() })
  const atOnce = FORMS.map((form) => make("button", {
    textContent: form.toUpperCase(),
    ariaLabel: `Save the figure ${name} as ${form.toUpperCase()}`,
    onclick: () => save(form),
    onpointerenter: ({ target }) => (target.title = `Save at ${size() ? `${size().replace("x", " × ")} cm` : "the standard size"}`),
  }))
  const more = make("button", { textContent: "Save…", ariaLabel: `Choose how to save the figure ${name}`, onclick: () => openDialog(more.closest(".page"), save) })
  return [...atOnce, more]
}

function openDialog(page, save) {
  const sides = (size() ? size().split("x") : PRESETS.Standard).map((value) =>
    make("input", { type: "number", min: SHORTEST, max: LONGEST, step: "any", required: true, value, oninput: markPreset }))
  const typed = () => sides.map((side) => side.valueAsNumber).join("x")
  const presets = Object.entries(PRESETS).map(([textContent, lengths]) => make("button", {
    type: "button", className: "action", textContent, value: lengths.join("x"),
    onclick() { sides.forEach((side, at) => (side.value = lengths[at])); markPreset() },
  }))
  function markPreset() {
    for (const preset of presets) setAria(preset, { pressed: preset.value === typed() })
  }
  function nameAxes() {
    dialog.close()
    page.dispatchEvent(new Event("nameaxes"))
  }
  function onsubmit({ submitter }) {
    remember(typed() === PRESETS.Standard.join("x") ? "" : typed())
    save(submitter.value)
  }

  const dialog = make("dialog", { className: "saving", ariaLabel: "Save the figure", onclose: () => dialog.remove() },
    make("form", { method: "dialog", onsubmit },
      make("h2", { textContent: "Save the figure" }),
      make("div", { className: "actions", role: "group", ariaLabel: "Sizes" }, ...presets),
      make("div", { className: "sides" }, make("label", {}, "Width (cm)", sides[0]), make("label", {}, "Height (cm)", sides[1])),
      make("p", { textContent: "Every figure is then saved at this size. One whose title and legend would fill over a third of it is made taller." }),
      make("button", { type: "button", className: "rename", textContent: "Name the axes and their units…", hidden: !page.querySelector(".nameable"), onclick: nameAxes }),
      make("div", { className: "actions" },
        make("button", { type: "button", className: "action", textContent: "Cancel", onclick: () => dialog.close() }),
        ...FORMS.map((value) => make("button", { className: "action onward", value, textContent: `Save ${value.toUpperCase()}` })))))
  markPreset()
  page.append(dialog)
  dialog.showModal()
}
