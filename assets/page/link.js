// A component's link to the server. Messages are numbered, and a frame tells the last one that it answers.
import { dialogs } from "fda-explorer/dialogs.js"
import { usesFingers } from "fda-explorer/fingers.js"
import { receiveDownload } from "fda-explorer/transfer.js"

const NO_FRAME = { frame: 0, serial: 0, controls: [], exports: [], problems: [], workspace: { entries: [] }, cards: [], heights: [], caption: "", query: "", answer: "Computing…" }

// `show` draws a frame, and may return false to put it off. `onBusy` hears whether a reply is still to come.
export function link(model, root, { show, onBusy, onPainted, onLoader }) {
  let state = model.state ? JSON.parse(model.state) : NO_FRAME
  let numbered = state.serial, sent = numbered, answered = numbered, held = null, onChunkTaken
  // By these the server puts the messages back in order.
  const view = String(Math.random())
  let posted = 0
  const awaits = () => state.serial < numbered
  const onDialog = dialogs(root, send, model.owns_address)

  function post(message) {
    sent = message.serial
    model.send_msg({ ...message, view, place: ++posted })
  }
  function flush() {
    if (held) post(held)
    held = null
  }

  // While a frame is on its way, only a dragged slider's newest value waits to go.
  function send(content) {
    const message = { ...content, serial: ++numbered }
    if (message.kind !== "set" || held?.name !== message.name) flush()
    if (message.kind === "set" && sent > answered) held = message
    else post(message)
    onBusy(true, message)
    return numbered
  }

  function update() {
    const shown = state
    if (show(shown) === false) return
    requestAnimationFrame(() => setTimeout(() => {
      answered = shown.serial
      if (shown.confirm) model.send_msg({ kind: "painted" })
      flush()
      onBusy(shown.serial < numbered)
      onPainted?.(shown)
    }))
  }

  function receive(text) {
    const arrived = JSON.parse(text)
    if (arrived.frame <= state.frame) return
    state = arrived
    queueMicrotask(update)
  }
  model.on("state", () => receive(model.state))
  model.on("msg:custom", (message) => {
    if (typeof message === "string") receive(message)
    else if ("wantsMore" in message) onChunkTaken?.(message.wantsMore)
    else if ("loader" in message) onLoader?.(JSON.parse(message.loader))
    else if ("dialog" in message) onDialog(JSON.parse(message.dialog))
    else receiveDownload(message, root)
  })

  // Resolves to whether the server wants a further chunk.
  function sendChunk(chunk) {
    onChunkTaken?.(false)
    return new Promise((resolve) => { onChunkTaken = resolve; send(chunk) })
  }

  function start() {
    send({ kind: "ready", usesFingers })
    update()
  }
  return { send, sendChunk, update, start, awaits, state: () => state }
}
