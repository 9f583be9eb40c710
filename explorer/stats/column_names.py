"""What the usual names of columns say about their role."""

import re
import unicodedata

_VOCABULARY = {
    "ids": """id ids name names subject subjects subj sample samples curve curves series patient participant
        individual unit station specimen animal child person plant mouse spectrum code key identifier
        rownames probe volunteer donor athlete rat subjid usubjid pid patients participants mrn
        accession barcode""",
    "labels": """label labels class classes group groups category type target sex gender treatment condition
        diagnosis species status arm region variety outcome classe klasse gruppe groupe grupo clase""",
    "times": """t time times timestamp timepoint datetime age day days week weeks month months year years date
        hour hours minute minutes second seconds wavelength wavelengths wavenumber wavenumbers lambda wl nm
        frequency freq hz shift ppm x grid argvals position depth distance angle visit zeit wellenlänge
        temps tiempo""",
    "values": "value values val y measurement response signal reading wert valeur valor",
    "index": "index idx row obs no nr number unnamed",
    "summary": "total totals sum subtotal mean average avg median sd std stdev summe gesamt mittelwert",
}
_ROLES = {word: role for role, words in _VOCABULARY.items() for word in words.split()}
# What comes before the one number in a name such as nm_900 or 1650 cm-1, the number, and what follows.
NUMBERED = re.compile(r"(\D*?)(-?\d+(?:\.\d+)?)(\D*(?:-1)?)")
_SPLIT = re.compile(
    r"((?P<train>train(ing)?|cal(ibration)?)|(?P<validation>val(id|idation)?|tuning)|(?P<test>test(ing)?|hold.?out))(.?set)?"
)

_SPECTRAL = re.compile(
    r"wave.?(length|number)|wellen(länge|zahl)|longueur d.onde|raman|chemical.shift|frequency"
    r"|(?<![a-z])(wl|wave|freq|[nμ]m|ppm|[kmgt]?hz|k?ev|m/z|1/cm|cm\W*1)(?![a-z])"
)


def is_spectral(name: str) -> bool:
    """Whether an axis of this name is a spectrum's, by its quantity or its unit."""
    return bool(_SPECTRAL.search(unicodedata.normalize("NFKC", name).casefold()))


def split_part(entry: str) -> str:
    """ "train", "validation" or "test" for the usual words in a column that splits a sample; else empty text."""
    found = _SPLIT.fullmatch(unicodedata.normalize("NFKC", entry).casefold().strip())
    return next((part for part, word in found.groupdict().items() if word), "") if found else ""


def name_words(name: str) -> list[str]:
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:80])
    return re.findall(
        r"[^\W\d_]+|\d+", re.sub(r"[(\[].*", "", unicodedata.normalize("NFKC", apart).casefold())
    )


def role(name: str) -> str:
    """A key of the vocabulary, or empty text. `sample_id` has a role; `sample_1` and `sample_mass` have none."""
    if name[:1].isdigit():
        return ""
    words = name_words(name)
    if not words or words[0] == "unnamed":
        return "index" if words else ""
    if _ROLES.get(words[0]) == "times" and not any(word.isdigit() for word in words[:2]):
        if all(_ROLES.get(word, "times") == "times" for word in words):
            return "times"
    elif len(words) > 1 and words[-1] in ("no", "nr", "number", "index"):
        return _ROLES.get(words[-2], "index")
    if words[-1] in ("id", "name", "code") and len(words) > 1 and _ROLES.get(words[-2]) == "labels":
        return "labels"
    # "curve x" and "group y" are names of curves.
    return _ROLES.get(words[-1], "") if len(words) == 1 or len(words[-1]) > 1 else ""


def counts_trials(name: str) -> bool:
    """Such a column starts again for each subject, and so repeats without naming any."""
    return bool(
        {"trial", "rep", "replicate", "repeat", "repetition", "scan", "session"} & set(name_words(name))
    )


def counts_occasions(name: str) -> bool:
    """Trials, or visits and the like."""
    return counts_trials(name) or bool({"visit", "run", "batch", "order"} & set(name_words(name)))
