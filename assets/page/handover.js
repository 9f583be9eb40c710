// Carries files from the gallery, which has no connection to the server, to the next page in the same tab.
const NAME = "fda-explorer-handover"

async function inStore(work) {
  const opening = indexedDB.open(NAME)
  opening.onupgradeneeded = () => opening.result.createObjectStore(NAME)
  await new Promise((onsuccess, onerror) => Object.assign(opening, { onsuccess, onerror }))
  const transaction = opening.result.transaction(NAME, "readwrite"), request = work(transaction.objectStore(NAME))
  await new Promise((oncomplete, onabort) => Object.assign(transaction, { oncomplete, onabort }))
  opening.result.close()
  return request.result
}

export async function handOver(files) {
  await inStore((store) => store.put(files, "files"))
  sessionStorage.setItem(NAME, "waiting")
}

// They are taken once, so that no copy stays in the browser.
export async function handedOver() {
  if (!sessionStorage.getItem(NAME)) return []
  sessionStorage.removeItem(NAME)
  const files = await inStore((store) => {
    const request = store.get("files")
    store.clear()
    return request
  })
  return files ?? []
}
