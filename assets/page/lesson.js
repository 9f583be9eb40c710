// Steps through a lesson: each scene sets the controls and points to a figure.
import { make, setAria, showHtml, showText } from "fda-explorer/dom.js"

export function lesson(scenes, restore, changed, state) {
  let at = null, ownWork = null, leftAt = null
  const last = scenes.length - 1, buttons = []
  // The step's other half is laid out unseen, so that Reveal moves nothing.
  const title = make("h2"), text = make("div", { className: "words" }), otherHalf = make("div", { className: "other-half" })
  const back = make("button", { className: "action", textContent: "Back", onclick: () => step(-1) })
  const next = make("button", { className: "action onward", onclick: () => go(at === last ? null : at + 1) })
  const close = make("button", { className: "reset", textContent: "✕", ariaLabel: "Close the lesson", onclick: () => go(null) })
  const element = make("section", { className: "lesson", ariaLabel: "Lesson", hidden: true },
    make("div", { className: "telling", ariaLive: "polite", tabIndex: 0 }, title, text, otherHalf), back, next, close)
  const nameOf = (scene) => (scene ? `${scene.step}${scene.reveals ? "a" : ""}` : null)
  const halves = () => (at === null ? [] : scenes.filter(({ step }) => step === scenes[at].step))
  const asks = () => at !== null && Boolean(scenes[at + 1]?.reveals)

  function turnTo(index) {
    const scene = scenes[index]
    if (!scene) leftAt = at ?? leftAt
    at = scene ? index : null
    element.hidden = !scene
    for (const button of buttons) setAria(button, { expanded: Boolean(scene) })
    if (!scene) return
    showText(title, `${scene.step} of ${scenes[last].step}: ${scene.title}`)
    showHtml(text, scene.html)
    showHtml(otherHalf, halves().find((half) => half !== scene)?.html ?? "")
    element.classList.toggle("revealed", scene.reveals)
    if (at === 0 && back.matches(":focus")) next.focus() // a disabled button would swallow the keys
    back.disabled = at === 0
    showText(next, at === last ? "Finish" : asks() ? "Reveal" : "Next")
  }

  function go(index) {
    if (at === null) ownWork = state().workspace.shown ? state().query : null
    turnTo(index)
    if (at !== null) restore(scenes[at].query)
    else if (ownWork) restore(ownWork) // the visitor is back where the lesson found them
    changed()
  }
  // A lesson goes on where it was closed, and a finished one begins again.
  const resume = () => go(leftAt === last ? 0 : leftAt ?? 0)

  // A key never closes the lesson, and going back reopens a closed one.
  function step(by) {
    if (at !== null) return scenes[at + by] && go(at + by)
    if (by > 0) resume()
    else if (leftAt !== null) go(leftAt)
  }

  function button() {
    const onclick = () => (at === null ? resume() : go(null))
    buttons.push(make("button", { className: "action", textContent: "Lesson", hidden: !scenes.length, ariaExpanded: at !== null, onclick }))
    return buttons.at(-1)
  }

  // The names of the settings that the step's answer changes.
  function varied() {
    const [question, answer] = halves().map(({ query }) => new URLSearchParams(query))
    return [...(answer ?? [])].filter(([name, value]) => question.get(name) !== value).map(([name]) => name)
  }

  return {
    element, step, button, asks, varied,
    open: (name) => turnTo(scenes.findIndex((scene) => nameOf(scene) === name)),
    scene: () => scenes[at],
    name: () => nameOf(scenes[at]),
  }
}
