"""The words of titles, notes and answers: our own markup around users' text."""

import re

from markupsafe import Markup

from explorer.stats.words import number

_LOWERED = str.maketrans("0123456789ijkmnprst", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₘₙₚᵣₛₜ")


def rich(template: str, *values: object) -> Markup:
    """The template is our own HTML. The values are escaped, and floats among them are rounded."""
    return Markup(template).format(
        *(number(value) if isinstance(value, float) else value for value in values)
    )


def plain_text(text: str) -> str:
    """For a renderer that knows no HTML. Subscripts become Unicode's, where it has them."""
    if not isinstance(text, Markup):
        return text

    def lowered(found: re.Match[str]) -> str:
        inner = found.group(1)
        if all(ord(letter) in _LOWERED for letter in inner):
            return inner.translate(_LOWERED)
        return f"_{inner}" if len(inner) == 1 else f"_({inner})"

    return Markup(re.sub("<sub>(.*?)</sub>", lowered, str(text)).replace("<sup>", "^")).striptags()


def joined_notes(*notes: str) -> str:
    """Those that are not empty."""
    return "; ".join(filter(None, notes))


def drawn_note(drawn: int, total: int) -> str:
    """Empty if all are drawn."""
    return f"{drawn:,} of {total:,} drawn" if drawn < total else ""
