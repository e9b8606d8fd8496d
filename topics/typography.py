"""One plain spelling for what papers and models print in many ways."""

import html
import re
import unicodedata

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_LOWER_RAISED = str.maketrans(_RAISED, "0123456789+-")
_RAISED_RUN = re.compile(f"[{_RAISED}]+")
_LOOKALIKES = str.maketrans(
    dict.fromkeys("‐‑‒–—―−﹣－⁃˗─⎯⸺\u0335\u0336", "-")
    | dict.fromkeys("º˚◦∘", "°")
    | dict.fromkeys("⋅∙•・･‧⸱", "·")
    | dict.fromkeys("∼˜≈≃", "~")
    | dict.fromkeys("’′´ʹʼ", "'")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff$", "")
    | {raised: f"^{letter}" for raised, letter in zip("ᵃᵇᶜᵈᵉᶠᵍʰ", "abcdefgh", strict=True)}
    | {"∶": ":", "∕": "/", "⁄": "/", "⩽": "≤", "⩾": "≥", "✕": "×", "⨯": "×", "ᴍ": "M", "ʟ": "L"}
)
_LATEX = {
    "times": "×", "cdot": "·", "pm": "±", "mu": "μ", "approx": "~", "sim": "~", "circ": "°",
    "leq": "≤", "le": "≤", "geq": "≥", "ge": "≥", "Omega": "Ω", "alpha": "α", "beta": "β",
    "gamma": "γ", "lambda": "λ", "upmu": "μ", "textmu": "μ", "degree": "°", "textdegree": "°",
    "prime": "'", "lt": "<", "gt": ">", "textsuperscript": "^", "%": "%", "[": "[", "]": "]",
    **dict.fromkeys((",", ";", ":", " ", "quad", "thinspace"), " "),
    **dict.fromkeys(("(", ")", "!", "left", "right", "ce", "pu", "num", "rm", "text"), ""),
    **dict.fromkeys(("mathrm", "mathbf", "mathit", "textrm", "textbf", "textit"), ""),
}  # fmt: skip
_LATEX_COMMAND = re.compile(r"\\([A-Za-z]+|[,;:! %()\[\]])")
_LATEX_DISPLAY = re.compile(r"^\s*\\\[((?:(?!\\\]).)*)\\\]\s*$")
_LATEX_TIE = re.compile(r"(?<=[\w}])~(?=[\\A-Za-z])")
_TAG = re.compile(r"</?(?:sup|sub|b|i|em|strong|span|math|chem|nowiki)\b[^<>]{0,80}>", re.I)
_ITALICS = re.compile(r"(?<!\w)\*([^*\s][^*]{0,40})\*(?!\w)")
_EMPHASIS = re.compile(r"(?<!\d)\*\*|\*\*(?![-+]?\d)")
# These are markup only where one opens a word. Otherwise they are primes, as in N,N'''.
_QUOTES = re.compile(r"'{3,}|`")
_OPENING_QUOTES = re.compile(r"(?<![\w'`])(?:'{3}|`)")


def plain(text: str) -> str:
    """`text` without markup, with ASCII dashes, single spaces, and a caret before exponents."""
    if "&" in text:
        text = html.unescape(text)
    if "\\" in text or "^{" in text or "_{" in text or "{,}" in text:
        text = _LATEX_TIE.sub(" ", _LATEX_DISPLAY.sub(r"\1", text))
        text = _LATEX_COMMAND.sub(lambda command: _LATEX.get(command[1], command[0]), text)
        text = text.replace("_{", "").replace("{", "").replace("}", "").replace("^°", "°")
    if "<" in text:
        text = _TAG.sub("", re.sub("<sup>", "^", text, flags=re.I))
    if ("'''" in text or "`" in text) and _OPENING_QUOTES.search(text):
        text = _QUOTES.sub("", text)
    if "*" in text:
        text = _ITALICS.sub(r"\1", _EMPHASIS.sub("", text))
    if not text.isascii():
        # Before NFKC, which would turn 10⁹ into 109.
        text = _RAISED_RUN.sub(lambda run: "^" + run[0].translate(_LOWER_RAISED), text)
        text = unicodedata.normalize("NFKC", text.translate(_LOOKALIKES)).translate(_LOOKALIKES)
    return " ".join(text.replace("$", "").split())
