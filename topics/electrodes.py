"""The reference electrode that a potential is given against."""

import re

_SPELLINGS = {
    "RHE": r"RHE|reversible hydrogen",
    "SHE": r"[SN]HE|(?:standard|normal) hydrogen",
    "SCE": r"SCE|(?:saturated )?calomel|Hg/Hg2Cl2",
    "Ag/AgCl": r"Ag/AgCl|AgCl/Ag|silver[/ -]silver chloride",
    "Ag/Ag+": r"Ag/Ag(?:\+|NO3)|Ag(?:\+|NO3)/Ag",
    "Hg/HgO": r"Hg/HgO|HgO/Hg|MMO",
    "Hg/Hg2SO4": r"Hg/Hg2SO4|Hg2SO4/Hg|MSE",
    "Fc*+/Fc*": r"Fc\*|Me10Fc|decamethylferrocen\w+",
    "Fc+/Fc": r"FcH?0?|ferrocen\w+|Cp2Fe|FeCp2",
}
_KNOWN = {name: re.compile(rf"(?:{each})(?![a-z])", re.I) for name, each in _SPELLINGS.items()}
_AGAINST = re.compile(r"(?i:\b(?:vs\.?|versus|against|relative to) ?(?:the |an? )?(?:sat\w*\.? )?)")
_AFTER_VOLT = re.compile(r"V ?[_/(\[,]? ?|\d ?[(\[]")
# Any other couple, such as Li/Li+, or abbreviation.
_OTHER = re.compile(r"[A-Z][\w+]*(?:/[\w+]+)+|[A-Z]{3,}\b")
_SECOND_POTENTIAL = re.compile(r"(?<=.)(?:[(\[;]|, )[^\d()]*\d[\d.]* ?m?V")
_COUPLE_LINK = re.compile(r" ?[/|] ?")


def reference_electrode(text: str) -> str | None:
    """One name for the electrode of the first potential in `typography.plain` text.

    >>> reference_electrode("-0.6 V vs. NHE (-0.84 V vs SCE)")
    'SHE'
    """
    text = _COUPLE_LINK.sub("/", _SECOND_POTENTIAL.split(text)[0].replace("^", ""))
    against = _AGAINST.search(text)
    openings = (*_AFTER_VOLT.finditer(text), *([against] if against else []))
    for start in sorted(opening.end() for opening in openings):
        for name, spelling in _KNOWN.items():
            if spelling.match(text, start):
                return name
    other = _OTHER.match(text, against.end()) if against else None
    return "/".join(sorted(other[0].split("/"))) if other else None
