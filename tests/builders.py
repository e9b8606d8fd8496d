"""Short ways to make the objects that the scorer takes."""

from pathlib import Path

from chemwiki.importing.reply import Extraction, read_reply
from chemwiki.molecules import Molecule
from goldsets.gold import Publication
from goldsets.papers import Paper
from metrics.matching.cells import Rules
from metrics.scoring.scorer import Answer, Scorer
from topics.names import Lexicon, builtin_synonyms
from topics.resolve import resolve, topic_layers

LEXICON = Lexicon(builtin_synonyms())
MOLECULES = (
    Molecule("Molecule:11", ("2-propanol",)),
    Molecule("Molecule:10", ("ethanol",), ("EtOH", "ethyl alcohol")),
    Molecule("Molecule:9", ("methanol",), ("MeOH",)),
)


def builtin(topic):
    return resolve(topic, topic_layers(topic, None)).profile


PHOTO = builtin("Photocatalytic_CO2_conversion")
ELECTRO = builtin("Electrochemical_CO2_conversion")
HOST_GUEST = builtin("Host_Guest_interaction")


def publication(rows, name="p", doi="", paper=Path("absent.pdf"), **more):
    return Publication(name, doi, tuple(rows), Paper(paper), **more)


def score_rows(gold, extracted, profile=PHOTO, **rules):
    scorer = Scorer(Rules(profile, **{"lexicon": LEXICON} | rules))
    return scorer(publication(gold), Answer(Extraction(tuple(extracted)), "saved"))


def score_reply(gold, reply, profile=PHOTO):
    return Scorer(Rules(profile, LEXICON))(publication(gold), Answer(read_reply(reply, profile)))


def prose(profile):
    return "".join(
        f"== {name} ==\nThis is what the paper says about {name.lower()}.\n"
        for name in profile.prose_sections
    )
