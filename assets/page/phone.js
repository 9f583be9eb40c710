// On a phone the page shows one figure and one slider. The dock under the figure leads to the rest.
import { actionButton, make, setAria, showText } from "fda-explorer/dom.js"

const SMALL = matchMedia("(max-width: 640px), (max-height: 480px)")

// `changed` hears when the window becomes, or stops being, that small.
export function phone(page, { lessonButton, pager, leave }, changed) {
  const settings = actionButton("Settings", () => showSettings(!page.matches(".setting")), "settings")
  const dock = make("div", { className: "dock" }, lessonButton, pager, settings, actionButton("Leave", leave, "leaving"))

  function showSettings(isOpen) {
    const wasOpen = page.matches(".setting")
    page.classList.toggle("setting", isOpen)
    showText(settings, isOpen ? "Done" : "Settings")
    setAria(settings, { expanded: isOpen })
    if (isOpen !== wasOpen) page.querySelector(".panel").scrollTop = 0
    return wasOpen
  }

  function arrange() {
    page.classList.toggle("phone", SMALL.matches)
    if (SMALL.matches) page.querySelector(".board").after(dock)
    else dock.remove()
    showSettings(false)
  }
  SMALL.addEventListener("change", () => { arrange(); changed() })
  arrange()
  return { closeSettings: () => showSettings(false) }
}
