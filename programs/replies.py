"""From a model's reply to an answer that can be scored."""

import json
import re
from dataclasses import replace

from chembase.limits import REPLY_CHARACTERS, REPLY_LEVELS, limit_passed_by
from chembase.nesting import is_deeper
from chemwiki.importing.reply import Extraction, oversized, read_reply
from goldsets.rows import cell_text
from metrics.scoring.scorer import Answer
from programs.gateway.calls import Reply
from topics.profile import Profile

CHEAP, CRITIC = ".cheap", ".critic"
"""In the ledger, these follow a page's id for the calls that the wiki would not make."""
_ENDINGS = {
    "length": "The reply was cut off at the limit on output tokens.",
    "refusal": "The model refused to answer.",
}


def read_answer(
    reply: Reply, profile: Profile, *, structured: bool = False, sample: int = 0
) -> Answer:
    extraction = (_read_json if structured else read_reply)(reply.text, profile)
    if reply.ending in _ENDINGS:
        extraction = replace(extraction, problems=(_ENDINGS[reply.ending], *extraction.problems))
    usage = (reply.input_tokens, reply.output_tokens, reply.usd)
    return Answer(extraction, "reply", *usage, sample, reply.text)


def read_as_meant(answer: Answer, profile: Profile) -> Answer:
    """The same reply, with each cell's commas left in it, and its header's unit added."""
    endings = [problem for problem in answer.extraction.problems if problem in _ENDINGS.values()]
    extraction = read_reply(answer.text, profile, as_meant=True)
    return replace(
        answer, extraction=replace(extraction, problems=(*endings, *extraction.problems))
    )


def no_answer(why: str) -> Answer:
    return Answer(Extraction((), {}, has_table=False, problems=(why,)))


def _read_json(text: str, profile: Profile) -> Extraction:
    if len(text) > REPLY_CHARACTERS.most:
        return oversized(REPLY_CHARACTERS)
    try:
        content = json.loads(re.sub(r"\A```(?:json)?|```\Z", "", text.strip()))
    except RecursionError:
        return oversized(REPLY_LEVELS)
    except ValueError:
        content = None
    if is_deeper(content, REPLY_LEVELS.most):
        return oversized(REPLY_LEVELS)
    if not isinstance(content, dict) or not isinstance(content.get("experiments"), list):
        problem = 'The reply is not a JSON object with a list of "experiments".'
        return Extraction((), {}, has_table=False, problems=(problem,))
    rows = tuple(
        {name: cell_text(value) for name, value in row.items() if name in profile.by_name}
        for row in content["experiments"]
        if isinstance(row, dict)
    )
    if limit := limit_passed_by(rows):
        return oversized(limit)
    sections = content["sections"] if isinstance(content.get("sections"), dict) else {}
    texts = {name: cell_text(prose) for name, prose in sections.items()}
    return Extraction(rows, texts, prose="\n".join(texts.values()))
