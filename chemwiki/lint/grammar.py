"""The closed grammar of declarations and orders. No other sentence can have an error.

A form must match the whole of a clause's shape: its text, with § for each character that names
columns and ¤ for each of a unit. So one word that is not listed here is enough to leave it alone.
"""

import re


def _any(*forms: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{form})" for form in forms), re.I)


_VERB = (
    r"(?:give|report|write|express|state|record|enter|put|list|provide|output|return|specify|store)"
)
_PLEASE = r"(?:(?:always|please|also|in the (?:table|csv|investigation section),?) )*"
_COLUMNS = (
    r"(?:(?:all|every|each|both|the|other|remaining|reaction) )*"
    r'"?§++"?(?: \(§++\))?(?: (?:values?|columns?|unit))?'
)
_UNIT = r'"?¤++"?(?: or (?:in )?¤++| \(¤++\))?'
_NUMBER = r"(?:as )?(?:an? )?(?:(?:bare|plain|single|numeric) )*(?:numbers?|values?|numeric)"
_IN_UNIT = rf"(?:{_NUMBER},? )?(?:(?:always|only) )?(?:in (?:units of )?|as (?:a )?)?{_UNIT}"
_IS = r"(?: ?[:=|]+ ?| [-–—] )"
_AND = r"(?:,? (?:and|except) |, )"
_MUST = r"(?:must|should|shall|ha(?:s|ve) to|(?:is|are) to) (?:always )?be"
_GIVEN = r"(?: (?:given|reported|written|expressed|stated|entered|recorded))?"
_EXAMPLES = r",? \(?(?:e\.g\.|for example|such as)"
_PAIR = rf"{_COLUMNS}(?: ?[\[(](?:in )?{_UNIT}[\])]|(?:{_IS}| (?:is |are |go |goes )?){_IN_UNIT})"
_UNIT_FOR = rf"(?:the unit )?{_UNIT} (?:(?:units )?for|as the unit (?:of|for)) {_COLUMNS}"
_TAIL = (
    rf"(?:,? \(?(?:only|throughout|(?:in|for|throughout) (?:the|every|each) "
    r"(?:table|csv|row|cell|product)"
    rf"|{_NUMBER}|between 0 and 1|by (?:adding|subtracting|(?:multiplying|dividing) by) [\d.]+"
    r"|(?:and|but) (?:do not|don't|never) convert(?: it| them)?"
    rf"|without (?:the |a |any )?units?|(?:not|never|rather than) (?:in )?{_UNIT})\)?)*"
    rf"(?:{_EXAMPLES},? [\d.]+\)?)?"
)

ORDER = _any(
    rf"{_PLEASE}{_VERB} {_PAIR}(?:{_AND}{_PAIR})*{_TAIL}",
    rf"{_PLEASE}(?:convert|normali[sz]e) {_COLUMNS} (?:from ¤++ )?(?:in)?to {_UNIT}{_TAIL}",
    rf"(?:for {_COLUMNS}|(?:if|when) (?:the (?:paper|article) (?:gives|reports) {_COLUMNS}"
    rf"|{_COLUMNS} (?:is|are){_GIVEN}) (?:in )?{_UNIT}), convert (?:it |them |¤++ )?to {_UNIT}",
    rf"{_PLEASE}use {_UNIT_FOR}(?:{_AND}{_UNIT_FOR})*{_TAIL}",
    rf"(?:for {_COLUMNS},? |{_COLUMNS}: ){_PLEASE}(?:use|{_VERB}(?: it| them)?) {_IN_UNIT}{_TAIL}",
    rf"{_COLUMNS}(?: \[¤++\])? {_MUST}{_GIVEN} {_IN_UNIT}{_TAIL}",
)
DECLARATION = _any(
    rf"{_PAIR}(?:{_AND}{_PAIR})*{_TAIL}",
    rf"the units? (?:of|for) {_COLUMNS} (?:is|are|{_MUST}) {_UNIT}{_TAIL}",
)
ENTRY = _any(
    rf"{_COLUMNS}{_IS}(?:(?P<again>{_COLUMNS}),? |[^;]*; (?=a number))\(?{_IN_UNIT}\)?{_TAIL}"
)
"""A declaration with a description, as in "kd: dissociation constant in M"."""
LABEL = _any(rf"{_COLUMNS}: ")
REJECTED = _any(r"\b(?:not|never|than) (?:in |or |[¤\" ])*$")
"""What stands before a unit that an order turns away."""

_UNITS = r"(?:(?:the|its|their|an?|original|printed|paper's|§++) )*units?"
_VALUES = r"(?:(?:the|each|every|all) )?(?:number|value)s?"
_IN_CELLS = rf"(?:(?:with|after|next to) {_VALUES}|in \w+ cells?)"
_KEEP = rf"{_PLEASE}(?:keep|include|add|append|{_VERB})"
KEEPS_UNIT = _any(
    rf"{_KEEP} (?:{_COLUMNS}|{_VALUES}) (?:together )?with {_UNITS}(?:{_EXAMPLES}.*| \(¤++\))?",
    rf"{_KEEP} {_UNITS} (?:of|for|in|with|to) {_COLUMNS}(?: {_IN_CELLS})?(?:{_EXAMPLES}.*)?",
    rf"{_COLUMNS}: (?:.*(?:, |\())?{_KEEP} {_UNITS}(?:{_EXAMPLES}.*|\))?",
    rf"{_COLUMNS}: .* with {_UNITS}(?:{_EXAMPLES}.*)?",
    rf"{_KEEP} {_UNITS} {_IN_CELLS}(?:{_EXAMPLES}.*)?",
)
ADDS_UNIT = _any(r'(?:add|append) "¤++"(?: if (?:the )?unit (?:is )?(?:absent|missing))?')
"""In an entry, after its semicolon."""
SPEAKS_OF_KEEPING = _any(rf"\b(?:keep|include|append|retain|with) {_UNITS}\b(?! out| consis)")

_NOTHING = (
    r"not (?:reported|available|given|stated|specified|determined|applicable|mentioned|found)"
    r"|n/a|n\.[adr]\.?|(?-i:NA|NR|ND|NaN)|unknown|null"
)
_MARK = (
    rf"""["'](?:{_NOTHING}|none|missing|[-–—?]+)[.,]?["']?|{_NOTHING}|a (?:dash|hyphen)|[-–—?]"""
)
_WRITE = rf"{_PLEASE}(?:{_VERB}|use|insert)(?: the (?:words?|text|string))?:? (?:{_MARK})"
_ABSENT = (
    r"(?:(?:an?|the|any|all|every|each|it|they|is|are|was|has|does|do|can|cannot|be|not|no|or|and"
    r"|in|by|from|you|paper|article|requested|numeric|value|cell|field|entry|entries|data|datum"
    r"|number|missing|absent|unknown|unclear|ambiguous|inconsistent|unsupported|empty|blank"
    r"|explicitly|reliably|available|unavailable|reported|given|stated|found|determined|measured"
    r"|give|state|report|find|fill|column|table|that|§++)s?(?!\w),? ?)+"
)
_IF = r"(?:if|when|whenever|where|for|in)"
PLACEHOLDER_ORDER = _any(
    rf"(?:{_COLUMNS}: )?(?:{_IF} {_ABSENT})?(?P<order>{_WRITE})(?: {_IF} {_ABSENT}){{0,2}}"
    rf"(?:,? (?:instead of|rather than) leaving {_ABSENT})?",
    rf"{_PLEASE}(?:mark|indicate|fill|{_VERB}) {_ABSENT}(?:as|with) (?:{_MARK})",
    rf"(?P<declared>{_ABSENT})(?:: |(?:is|are|{_MUST})(?: marked|{_GIVEN}) (?:as|with) )"
    rf"(?:{_MARK})",
)
NEVER_EMPTY = _any(r"(?:never|do not|don't) leave (?:an?y? )?(?:cell|field)s? (?:empty|blank)")
PLACEHOLDER = _any(
    rf"(?:\b(?:{_VERB}|use|insert|as|with)(?: the (?:words?|text|string))?:?|:) (?P<mark>{_MARK})"
    r"(?= ?(?:$|[.,;)]|for |if |when|where|in |instead))"
)

_VALUE = (
    r'(?P<value>"[^"]+"|(?:[<>≤≥~≈]=? ?)?-?\d[\d.]*+(?:e[-+]?\d+)?+'
    r"(?: ?(?:±|\+/-|[-–]|to|[×x*·] ?10\^?) ?-?[\d.⁻⁰¹²³⁴-⁹]++)*+(?: ?(?:[×x] )?¤++)?+)"
)
_WHEN = r"(?:(?:if|when|where) [^,]+, |for [^,]+?,? )?"
_LIKE = rf"(?:,? \(?(?:as in|as|like)|{_EXAMPLES},?)"
VALUE_ORDERS = (
    _any(
        rf"{_WHEN}{_PLEASE}{_VERB} (?P<columns>{_COLUMNS})"
        rf"(?: (?:with (?:its|the)|as an?|in) [\w¤]+(?: notation| limit)?)?{_LIKE} {_VALUE}\)?"
    ),
    _any(
        rf"{_WHEN}{_PLEASE}(?:{_VERB}|use) {_VALUE} (?:in|into|for|as|under) "
        rf"(?P<columns>{_COLUMNS}(?:{_AND}{_COLUMNS})*)(?: (?:if|when|where|for) [^,]+)?"
    ),
)
"""Orders that spell out a cell."""
SHOWS_VALUE = _any(rf"\b(?:{_VERB}|use|as|as in|like|be|e\.g\.|example)[,:]? {_VALUE}")

# What stands around a clause can only take its force away.
INTRODUCTION = _any(
    rf"{_VERB} [^:]*\bin (?:exactly )?(?:these|the following) units\b[^:]*",
    r"(?:(?:the|these|following|are|is|use|give|unit|column|field|name|rule|note|on|for|of|csv"
    r"|table|extraction|format|output|exactly|as|follow|normali[sz]e|before|finalizing|silently"
    r"|verify|required|important|stored|wiki|fill|investigation|instruction)s?\b[ ,|!]*)+",
)
"""What may stand before the colon of a list of declarations."""
STEP = _any(r"\b(?:then|afterwards),? (?:divide|multiply|subtract)\b")
"""After an order, this makes it a first step."""
ASIDE = _any(
    r"\b(?:prose|summary|narrative|abstract|wrong|incorrect|bad|mistakes?|errors?|pitfalls?|traps?"
    r"|ignore|disregard|old|earlier|previous\w*|(?<!investigation )section)\b",
    r"\b(?:never|not|don't|avoid)\b[^.;]*:$",
    r"^(?:if|when|unless|only|for|in)\b[^.;]*:$",
)
NOT_THE_TABLE = _any(
    ASIDE.pattern, STEP.pattern, r"\b(?:formulas?|equations?|calculat\w+|comput\w+)\b"
)
"""Around a clause, these make it one about prose, a bad example, a step or a special case."""
DEPENDS = _any(
    r"(?<![\w^])\d++(?! [a-z]{3,}s\b)",
    r"[=/×] ?§|\b(?:divid|multipl[yi]|reciprocal|inverse|calculat|comput)",
)
"""A calculation, or a number that counts nothing. Either may hold in one unit only."""
NARROWS = _any(
    r"^(?:this|that|these|it|so|thus|hence)\b",
    r"\b(?:appl(?:y|ies)|paragraphs?|(?:running|the) text|conver\w+)\b",
)
"""A sentence that may say where or how its neighbour holds."""
HEARSAY = _any(
    r"\b(?:papers?|articles?|journals?|authors?|literature|publications?|sources?|figures?|SI"
    r"|inputs?|often|usually|sometimes|typical\w*|common\w*|may|might|watch|beware|careful|attention"
    r"|conver\w+|divid\w+|multipl[yi]\w*|subtract\w*)\b"
)
"""Around a declaration, these make it a remark on what papers print."""
NEGATION = _any(r"\b(?:never|avoid|without|no need|instead of|(?:do|must|should) not)\b|n't\b")
