"""Real PDFs: the demo's, and the published ones beside the repository."""

import html
import re
from pathlib import Path

import pymupdf
import pytest
import yaml

from goldsets.pdf import PdfText, read_pdf

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "datasets" / "Demo_host_guest"
SHARED = ROOT.parent / "shared"
SHEETS = "datasets/Host_guest_SAMPL/pdfs"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def as_plain_text(markup):
    markup = re.sub("<sup>(.*?)</sup>", lambda match: f"^{match[1].replace('−', '-')}", markup)
    markup = re.sub("</p>|</tr>", "\n", re.sub("</t[dh]><t[dh]>", " | ", markup))
    return html.unescape(re.sub("</?[a-z]+>", "", markup)).strip()


def test_the_demo_papers_come_out_exactly():
    for paper in yaml.safe_load((DEMO / "papers.yaml").read_text(encoding="utf-8")):
        source = as_plain_text(f"Invented example paper.\n{paper['title']}\n{paper['body']}")
        assert read_pdf(DEMO / "pdfs" / f"{paper['id']}.pdf") == PdfText((source,))


@pytest.mark.skipif(not SHARED.is_dir(), reason="the shared PDFs are not beside the repository")
@pytest.mark.parametrize(
    ("name", "page", "printed", "damaged"),
    [
        ("pdfs/frontiers_pillararene_caffeine", 3, ["Ka = (1.50 ± 0.06) × 10^4 M^-1"], "\ufffd"),
        ("pdfs/elsevier_calixarene_itc", 3, ["1.2 × 10^5 M^-1", "5.5 <"], "5.5 b"),
        ("pdfs/rsc_calixarene_accepted_ms", 3, ["(1.6±0.1) × 10^8 M^-1"], "× 108"),
        ("pdfs/rsc_calixarene_accepted_ms", 2, ["\u00b5M"], "\u03bc"),
        ("pdfs/mdpi_perrhenate_receptors", 2, ["°C"], "◦"),
        ("pdfs/mdpi_perrhenate_receptors", 6, ["10^3 M^-1"], "103 M"),
        ("pdfs/mdpi_perrhenate_receptors", 7, ["\nI^- | 1.46(1) | 2.94(1) | 2.56(1)\n"], "PEER"),
        ("pdfs/wiley_ag2o_photocatalysis", 2, ["MW = 327.33", "The "], "Te "),
        ("pdfs/wiley_ag2o_photocatalysis", 3, ["first"], "frst"),
        ("pdfs/wiley_ag2o_photocatalysis", 6, ["| Sn-doped TiO2 |"], "\ufffd"),
        ("datasets/Alloys_LitX/pdfs/10.1038_ncomms10602", 1, ["∼70%"], "B70%"),
        ("cases/pdfs/signs", 1, ["G1 | (3.1±0.2)×10^5 | −27.4±0.6"], "\ufffd"),
        ("cases/pdfs/units", 1, ["(40 µM)", "37°C", "20 mM", "ΔG"], "mm"),
        ("cases/pdfs/font-prefix", 1, ["2.5 µM", "6.2 × 10^4", "7.5 µM"], "lM"),
        ("cases/pdfs/fourfold-bold", 1, ["reached 230 after", "(12)"], "6 6"),
        ("cases/pdfs/line-numbers", 1, ["as high as 850"], "14"),
        ("cases/pdfs/stroke-dash", 1, ["0.10 | – | 900", "Co-3 | – | – | –"], "\u0336"),
        (f"{SHEETS}/SAMPL8_Isaacs_data", 1, ["\nC1 | (5.35 ± 0.22) × 10^6 | –9.18 |"], "´"),
        (f"{SHEETS}/SAMPL7_Gibb_data", 3, ["\nG3 | –33.9 ± 0.1 | –50.2 ± 0.0 |"], "\ufffd"),
        (f"{SHEETS}/SAMPL7_Gilson_data_rimantadine", 1, ["| 37.5 | bCDRrim1 |"], "\ufffd"),
    ],
)
def test_published_values_come_out_as_printed(tmp_path, capfd, name, page, printed, damaged):
    with pymupdf.open(SHARED / f"{name}.pdf") as document:
        document.select([page - 1])
        document.save(tmp_path / "page.pdf")
    (text,) = read_pdf(tmp_path / "page.pdf").pages
    assert [value for value in printed if value not in text] == []
    assert damaged not in text
    assert capfd.readouterr() == ("", "")
