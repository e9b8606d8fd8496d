"""Plays the ChemWiki's AI import, its other jobs and its curators on the test MediaWiki.

    ai_import(mediawiki, "A paper", "10.1000/a", [{"catalyst": "Fe-1", "cat conc": "5"}])
    correct(mediawiki, "A paper", [{"catalyst": "Fe-1", "cat conc": "50"}])

A job saves as an account here, as it does on a wiki that runs jobs within web requests.
"""

import sqlite3
from contextlib import closing

from tests.mediawiki import SOURCE

PHOTO = "Photocatalytic CO2 conversion"
JOB, IN_THE_TABLE = "auto-generated", "auto-updated"


def table_text(rows, template=PHOTO):
    template = template.replace("_", " ")
    calls = ("".join(f"\n|{name}={cell}" for name, cell in row.items()) for row in rows)
    experiments = "".join(f"{{{{{template}{call}\n}}}}" for call in calls)
    return f"{{{{{template} experiments\n|experiments={experiments}\n}}}}"


def page_text(doi, template=PHOTO, category=None, prose="It works.", imported=True):
    notice = "Imported from: /store/paper.pdf\n\n" if imported else ""
    form = f"{template.replace(' ', '_')}_experiments"
    return (
        f"{notice}{{{{BaseTemplate}}}}\n{{{{DOI|doi={doi}}}}}\n== Abstract Summary ==\n{prose}\n"
        f"== Investigation ==\n{{{{#experimentlist:|form={form}|name=inv0}}}}\n"
        f"[[Category:{(category or template).replace('_', ' ')}]]"
    )


def ai_import(wiki, title, doi, rows, template=PHOTO, **page):
    """Saves `rows`, which are in the wiki's units, and then the page. Returns the table's edit."""
    saved = wiki.save(f"{title}/inv0", table_text(rows, template), JOB)
    wiki.save(title, page_text(doi, template, **page), JOB)
    return saved


def correct(wiki, title, rows, template=PHOTO, name="inv0"):
    """A curator's edit in the table, who also ticks `include`."""
    ticked = [row | {"include": "true"} for row in rows]
    return wiki.save(f"{title}/{name}", table_text(ticked, template), IN_THE_TABLE)


def hide(wiki, edit, *, text=False, comment=False, user=False):
    """As Special:RevisionDelete does."""
    with closing(sqlite3.connect(wiki.folder / "data" / "wiki.sqlite")) as database, database:
        bits = text + 2 * comment + 4 * user
        database.execute("UPDATE revision SET rev_deleted = ? WHERE rev_id = ?", (bits, edit.id))


def load_export(wiki, path):
    """Many revisions at once, with their own times and users."""
    wiki._php(SOURCE / "maintenance" / "importDump.php", "--no-updates", path)
