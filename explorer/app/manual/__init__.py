"""The manual as HTML, for the server and for the static site."""
