// A page of the static site: it shows frames that were drawn in advance, and steps through the lesson.
// It is a classic script and fetches nothing, since a page that is opened from a disk may do no more.
{
  const STEP_KEYS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }
  const find = (selector) => document.querySelector(selector)
  const { scenes, views, sweeps, cards, formulas } = JSON.parse(find("#recorded").textContent)
  const board = find("#board"), pager = find("#pager"), range = find("#slider input"), tabs = find("#tabs")
  const settingNames = find("main").dataset.settings.split(" ")

  let at = null // the lesson's scene, if it is open
  let sweep
  let preloaded = [] // held, so that the browser keeps them

  const nameOf = (scene) => `${scene.step}${scene.reveals ? "a" : ""}`
  const awaitsReveal = () => at !== null && Boolean(scenes[at + 1]?.reveals)
  const inOrder = (settings) => JSON.stringify([...new URLSearchParams(settings)].sort())
  const viewOf = (settings) => views.find((view) => inOrder(view.settings) === inOrder(settings))

  function resize(parent, count, make) {
    while (parent.children.length > count) parent.lastChild.remove()
    while (parent.children.length < count) parent.append(make(parent.children.length))
  }

  function emptyCard() {
    const element = document.createElement("figure")
    element.tabIndex = 0
    element.onclick = () => feature(element)
    element.onkeydown = (event) => event.key === "Enter" && feature(element)
    element.append(document.createElement("figcaption"), new Image())
    return element
  }

  function pagerButton(index) {
    const button = document.createElement("button")
    button.textContent = index + 1
    button.onclick = () => bringIntoView(board.children[index])
    return button
  }

  // The elements stay from frame to frame, so that nothing blinks or scrolls under a dragged slider.
  function showCards(shown) {
    resize(board, shown.length, emptyCard)
    resize(pager, shown.length, pagerButton)
    board.dataset.count = shown.length
    board.classList.toggle("crowded", shown.length > 3)
    if (!board.querySelector(".featured")) feature(board.firstChild)
    shown.forEach((card, index) => {
      const element = board.children[index], [words, image] = element.children
      element.classList.toggle("pointed", card.name === scenes[at]?.look)
      words.classList.toggle("alone", !card.picture)
      words.innerHTML = card.words
      if (card.picture) image.src = card.picture
      image.alt = card.title
      pager.children[index].setAttribute("aria-label", `Figure ${index + 1}: ${card.title}`)
    })
    markPager()
  }

  function showFrame() {
    const frame = sweep.frames[range.value], answer = find("#answer")
    find("#slider output").textContent = frame.text
    range.setAttribute("aria-valuetext", frame.text)
    // With no figures, the sentence is the method's reason for refusing.
    const isHeldBack = awaitsReveal() && frame.cards.length > 0
    answer.classList.toggle("held", isHeldBack)
    answer.innerHTML = isHeldBack ? "Make your prediction, and then press Reveal." : frame.answer
    find("#caption").innerHTML = frame.caption
    find("#formula").innerHTML = formulas[frame.formula]
    showCards(frame.cards.map((number) => cards[number]))
  }

  function showSweep(number, isLocked) {
    sweep = sweeps[number]
    find("h1").textContent = sweep.question
    find("#slider").hidden = !sweep.label
    find("#slider span").textContent = sweep.label
    range.max = sweep.frames.length - 1
    range.value = sweep.start
    // A track with one stop would only look broken.
    find("#slider").classList.toggle("fixed", isLocked || sweep.frames.length < 2)
    showFrame()
    bringIntoView(board.querySelector(".pointed") ?? board.firstChild)
    const coming = at === null || !scenes[at + 1] ? [] : sweeps[scenes[at + 1].sweep].frames
    const numbers = new Set([...sweep.frames, ...coming].flatMap((frame) => frame.cards))
    preloaded = [...numbers].map((one) => cards[one].picture).filter(Boolean).map((src) => Object.assign(new Image(), { src }))
  }

  function feature(card) {
    for (const other of board.children) other.classList.toggle("featured", other === card)
  }

  // Only the board scrolls: on a phone it is a strip that shows one figure at a time.
  function bringIntoView(card) {
    feature(card)
    if (card) board.scrollTo(card.offsetLeft, card.offsetTop)
    markPager()
  }

  function markPager() {
    const inView = Math.round((board.scrollLeft / board.scrollWidth) * board.children.length)
    Array.from(pager.children).forEach((button, index) => button.setAttribute("aria-current", index === inView))
  }

  function enter(index, settings) {
    at = index
    find("#lesson").hidden = find("#begin").hidden = false
    find(at === null ? "#lesson" : "#begin").hidden = true
    if (tabs) tabs.hidden = at !== null
    find("#missing").hidden = true
    // The rest of the address may be a learning platform's own.
    const address = new URL(location.href)
    for (const name of [...settingNames, "lesson"]) address.searchParams.delete(name)
    for (const [name, text] of Object.entries(settings)) address.searchParams.set(name, text)
    try {
      history.replaceState(null, "", address)
    } catch {} // a learning platform's frame may forbid it
  }

  function showView(view) {
    enter(null, view.settings)
    showSweep(view.sweep, false)
    if (tabs) tabs.value = sweep.tab
  }

  function showScene(index) {
    const scene = scenes[index]
    enter(index, { lesson: nameOf(scene) })
    find("#lesson h2").textContent = `${scene.step} of ${scenes.at(-1).step}: ${scene.title}`
    find("#words").innerHTML = scene.html
    if (at === 0 && find("#back").matches(":focus")) find("#next").focus() // a disabled button would swallow the keys
    find("#back").disabled = at === 0
    find("#next").textContent = at === scenes.length - 1 ? "Finish" : awaitsReveal() ? "Reveal" : "Next"
    showSweep(scene.sweep, awaitsReveal())
    if (board.getBoundingClientRect().top < 0) board.scrollIntoView()
  }

  // One press too many on a clicker leaves the last step on show.
  function step(by) {
    const index = at === null ? by - 1 : at + by
    if (scenes[index]) showScene(index)
  }

  function leaveLesson() {
    showView(views[0])
    find("#begin").focus({ preventScroll: true })
  }

  function open(address) {
    const index = scenes.findIndex((scene) => nameOf(scene) === address.get("lesson"))
    if (index >= 0) return showScene(index)
    const asked = [...address].filter(([name]) => name === "lesson" || settingNames.includes(name))
    const view = viewOf(asked), query = asked.map((pair) => pair.join("=")).join(", ")
    showView(view ?? views[0])
    if (view) return
    find("#missing").hidden = false
    find("#missing").textContent =
      `This link asks for ${query}, which was not drawn in advance and needs the full FDA Explorer. Here is the page's opening example.`
  }

  range.oninput = showFrame
  board.onscroll = markPager
  find("#begin").onclick = () => {
    showScene(0)
    find("#next").focus({ preventScroll: true })
  }
  find("#back").onclick = () => step(-1)
  find("#next").onclick = () => (at === scenes.length - 1 ? leaveLesson() : step(1))
  find("#close").onclick = leaveLesson
  if (tabs) tabs.onchange = () => showView(viewOf({ view: tabs.value }))
  addEventListener("keydown", (event) => {
    // The arrows belong to a focused input; a clicker's page keys always turn the lesson.
    const taken = event.key?.startsWith("Arrow") && event.target.matches("input, select, .rows")
    if (!STEP_KEYS[event.key] || taken || event.altKey || event.ctrlKey || event.metaKey) return
    event.preventDefault()
    step(STEP_KEYS[event.key])
  })
  open(new URLSearchParams(location.search))
}
