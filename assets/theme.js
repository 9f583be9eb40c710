// The Dark and Light button of the manual and of the static site.
{
  const KEY = "fda_explorer_theme"
  // The server reads a cookie. A disk has none, and someone else's web host should not get ours.
  const isStatic = "static" in document.currentScript.dataset
  const buttons = document.querySelectorAll("nav .theme")

  function recall() {
    if (!isStatic) return document.cookie.includes(`${KEY}=dark`) ? "dark" : "light"
    return localStorage.getItem(KEY) ?? new URLSearchParams(location.search).get("theme")
  }
  function remember(theme) {
    if (isStatic) localStorage.setItem(KEY, theme)
    else document.cookie = `${KEY}=${theme}; path=/; max-age=31536000; samesite=lax`
  }
  // A learning platform's frame may forbid storage.
  function ifAllowed(action) {
    try { return action() } catch { return null }
  }

  function show(isDark) {
    const root = document.documentElement
    root.dataset.theme = isDark ? "dark" : "light"
    for (const button of buttons) {
      button.hidden = false
      button.textContent = isDark ? "Light" : "Dark"
      button.onclick = () => {
        show(!isDark)
        ifAllowed(() => remember(root.dataset.theme))
      }
    }
  }
  show(ifAllowed(recall) === "dark")
}
