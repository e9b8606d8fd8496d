"""Numbers that stand beside a glyph which the PDF reader could not identify.

The glyph may be a sign, a decimal point, a power of ten or a unit's prefix. So such a number
speaks neither for the gold nor against it.
"""

from goldsets.pdf.text import BESIDE_A_NUMBER


def has_doubtful_number(text: str) -> bool:
    return bool(BESIDE_A_NUMBER.search(text))
