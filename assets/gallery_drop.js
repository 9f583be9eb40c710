// Files that are dropped on the gallery, or chosen there, go on to the first look.
import { handOver } from "fda-explorer/handover.js"
import { dropped, picked } from "fda-explorer/transfer.js"

const zone = document.querySelector(".drop"), picker = zone.querySelector("input")

async function open(files) {
  if (!files.length) return
  try {
    await handOver(files)
    location.assign("overview")
  } catch {
    zone.querySelector("span").textContent = "This browser cannot pass a file on from here. Open “Get a first look” below, and drop it there."
  }
  picker.value = ""
}

picker.onchange = () => open(picked(picker.files))
ondragover = (event) => {
  event.preventDefault()
  zone.classList.add("over")
}
ondragleave = () => zone.classList.remove("over")
ondrop = async (event) => {
  event.preventDefault()
  zone.classList.remove("over")
  open(await dropped(event.dataTransfer))
}
