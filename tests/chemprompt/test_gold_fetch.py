import gzip
import hashlib
import json
import os
import time
from contextlib import closing
from dataclasses import replace
from ipaddress import ip_address
from pathlib import Path

import pymupdf
import pytest

from goldsets.fetching import unpaywall
from goldsets.fetching.download import Downloader, NotFetched, is_public
from tests.curator import Topic
from tests.unpaywall_server import UnpaywallServer, error

PDF = (Path(__file__).parents[2] / "datasets/Demo_host_guest/pdfs/demo-02.pdf").read_bytes()


@pytest.fixture
def service(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith(("_proxy", "_email"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(unpaywall, "_BACKOFF", replace(unpaywall._BACKOFF, first=0))
    monkeypatch.setattr(unpaywall, "_SECONDS_BETWEEN_CALLS", 0)
    with closing(UnpaywallServer()) as server:
        yield server


@pytest.fixture
def topic(tmp_path, cli):
    topic = Topic(tmp_path / "data", cli)
    topic.add("a", [{"ka": "1"}])
    return topic


@pytest.fixture
def fetch(topic, service):
    usual = {"unpaywall": service.url, "email": "curator@lab.example"}
    return lambda **settings: topic.gold("fetch", "--json", **usual | settings)


def test_it_passes_over_what_is_no_pdf_and_fetches_once(topic, service, fetch):
    links = [
        service.serve("/login.pdf", b"<html>%PDF- Sign in</html>", Content_Type="application/pdf"),
        service.serve("/closed.pdf", status=403),
        service.serve("/cut.pdf", PDF[: len(PDF) // 2]),
        service.serve("/moved", status=302, Location="/paper", Set_Cookie="seen=1"),
    ]
    service.serve("/paper", PDF, Content_Type="application/octet-stream")
    service.add("10.1000/a", *links, version="submittedVersion")
    done = fetch()
    assert done.status == 0 and "preprint" in done.err
    assert (topic.folder / "pdfs/10.1000_a.pdf").read_bytes() == PDF
    assert service.requests[0][0] == "/v2/10.1000/a?email=curator%40lab.example"
    assert "curator" not in str(service.requests[1:])
    assert service.requests[-1][1]["Cookie"] == "seen=1"
    asked = len(service.requests)
    assert fetch().json["present"] == 1 and len(service.requests) == asked


def test_it_lists_what_is_missing_with_its_name(topic, service, fetch):
    service.add("10.1000/a")
    topic.add("b", [], doi="10.1000/x?y#z", si="pdfs/b_si.pdf")
    topic.add("c", [], doi="")
    topic.add("d", [], pdf="../../outside.pdf")
    topic.add("e", [], pdf="../../made/../data/e.pdf")
    topic.add("f", [], doi="search")
    done = fetch()
    missing = {Path(each["save_as"]).name: each["why"] for each in done.json["missing"]}
    assert "allow_outside=true" in missing.pop("outside.pdf")
    assert done.status == 1 and missing == {
        "10.1000_a.pdf": "Unpaywall knows no open-access copy",
        "10.1000_x?y#z.pdf": "Unpaywall does not know this DOI. It has only Crossref's",
        "b_si.pdf": "Unpaywall has no supplements",
        "c.pdf": "its gold file has no DOI",
        "e.pdf": "its gold file names a way through a folder that does not exist",
        "search.pdf": "search is no DOI",
    }
    assert service.paths == ["/v2/10.1000/a", "/v2/10.1000/x%3Fy%23z"]


@pytest.mark.parametrize("announced", [{}, {"Content_Length": len(PDF)}])
def test_the_size_is_capped(topic, service, fetch, announced):
    service.add("10.1000/a", service.serve("/big.pdf", PDF, **announced))
    assert "is larger than 0.001 MB" in fetch(max_mb=0.001).json["missing"][0]["why"]
    assert not (topic.folder / "pdfs").exists()


def test_it_needs_an_address_that_unpaywall_takes(topic, service, fetch):
    assert topic.gold("fetch", unpaywall=service.url).status == 2 and not service.requests
    refused = fetch(email="me@example.com")
    assert refused.status == 2 and "your own email" in refused.err


def test_it_waits_as_long_as_it_is_told(service, fetch):
    service.add("10.1000/a", service.serve("/a.pdf", PDF))
    service.first = [error(429, "slow down", Retry_After=1), error(503, "busy", Retry_After=0)]
    started = time.monotonic()
    assert fetch().status == 0 and time.monotonic() - started >= 1
    assert service.paths.count("/v2/10.1000/a") == 3


@pytest.mark.parametrize(
    ("written", "doi"),
    [
        ("10.1002/(SICI)1-2<3::AID-4>5;2-#", "10.1002/(SICI)1-2<3::AID-4>5;2-#"),
        ("https://doi.org/10.1016%2FS0040-4020%2801%29", "10.1016/S0040-4020(01)"),
        ("10.1000/../../x", "10.1000/../../x"),
    ],
)
def test_a_doi_arrives_as_it_is_meant(topic, service, fetch, written, doi):
    topic.add("a", [], doi=written)
    service.add(doi, service.serve("/a.pdf", PDF))
    assert fetch().status == 0


def test_a_cut_connection_is_tried_again_and_a_fault_of_one_doi_stops_no_other(
    topic, service, fetch
):
    for name in "bc":
        topic.add(name, [])
    service.add("10.1000/c", service.serve("/c.pdf", PDF))
    cut = (200, {"Content_Length": 99}, b"{")
    service.first = [error(400, "bad"), *[error(500, "oops")] * 4, cut]
    done = fetch()
    assert done.status == 1 and [paper["id"] for paper in done.json["fetched"]] == ["c"]


def test_an_outage_ends_the_calls(topic, service, fetch):
    for name in "bcde":
        topic.add(name, [])
    service.first = [error(503, "down")] * 20
    assert fetch().status == 3 and len(service.requests) == 12


def test_a_download_that_is_unfit_is_named(service, fetch):
    with pymupdf.open(stream=PDF) as document:
        locked = document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x")
    packed = gzip.compress(gzip.compress(PDF))
    links = service.serve("/1", locked), service.serve("/2", packed, Content_Encoding="gzip, gzip")
    service.add("10.1000/a", *links)
    why = fetch().json["missing"][0]["why"]
    assert "/1 is refused: the PDF is encrypted" in why and "/2 is packed" in why


def test_it_writes_through_a_linked_pdfs_folder_and_outside_only_if_allowed(topic, service, fetch):
    Path("library").mkdir()
    (topic.folder / "pdfs").symlink_to(Path("library").absolute())
    topic.add("b", [], doi="10.1000/a", pdf="../../b.pdf")
    service.add("10.1000/a", service.serve("/a.pdf", PDF))
    assert fetch().status == 1 and Path("library/10.1000_a.pdf").exists()
    assert not Path("b.pdf").exists()
    assert fetch(allow_outside=True).status == 0 and Path("b.pdf").read_bytes() == PDF


@pytest.mark.parametrize("status", [429, 503])
def test_a_long_pause_ends_the_calls(topic, service, fetch, status):
    topic.add("b", [])
    service.first = [error(status, "too many requests today", Retry_After=40000)]
    done = fetch()
    assert done.status == 3 and len(done.json["missing"]) == 2 and len(service.requests) == 1


def test_the_calls_of_a_day_are_counted_across_commands(service, fetch, monkeypatch):
    monkeypatch.setattr(unpaywall, "CALLS_A_DAY", 2)
    assert [fetch().status for _ in range(3)] == [1, 1, 3] and len(service.requests) == 2


def test_only_web_links_are_followed(tmp_path, service, fetch):
    (tmp_path / "own.pdf").write_bytes(PDF)
    own = (tmp_path / "own.pdf").as_uri()
    loop = service.serve("/loop", status=302, Location="/loop")
    turned = service.serve("/turned", status=302, Location=service.url.replace("http", "ftp"))
    service.add("10.1000/a", own, turned, loop)
    why = fetch().json["missing"][0]["why"]
    assert why.count("is no http(s) link") == 2 and "redirects without end" in why


def test_a_private_address_is_not_reached_unless_it_is_trusted(service):
    link = service.serve("/a.pdf", PDF)
    with closing(Downloader()) as web:
        for spelling in ("127.0.0.1", "localhost"):
            with pytest.raises(NotFetched, match="private address"):
                web.pdf(link.replace("127.0.0.1", spelling), 10**7)
    assert not service.requests
    with closing(Downloader([ip_address("127.0.0.1")])) as web:
        assert web.pdf(link.replace("127.0.0.1", "localhost"), 10**7) == PDF
    assert service.requests[0][1]["Host"].startswith("localhost:")


def test_a_private_mirror_opens_no_other_private_address(service, fetch):
    try:
        neighbour = UnpaywallServer("127.0.0.2")
    except OSError:
        pytest.skip("this system has one loopback address")
    with closing(neighbour):
        inside = neighbour.serve("/a.pdf", PDF)
        service.add("10.1000/a", inside, service.serve("/moved", status=302, Location=inside))
        assert fetch().json["missing"][0]["why"].count("leads to a private address") == 2
    assert not neighbour.requests


def test_which_addresses_are_public():
    """Nothing is connected to."""
    private = (
        "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 224.0.0.1 :: ::1 "
        "fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 2002:a00:1:: 64:ff9b::a00:1 ::10.0.0.1"
    )
    public = "93.184.216.34 2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822"
    assert [a for a in f"{private} {public}".split() if is_public(ip_address(a))] == public.split()


def test_a_run_fetches_its_papers_when_asked(cli, study, service):
    gold = {"doi": "10.1000/new", "split": "train", "experiments": [{"ka": "4800"}]}
    study.gold(99).write_text(json.dumps(gold))
    service.add("10.1000/new", service.serve("/a.pdf", PDF))
    keys = study.settings(plan=True, unpaywall=service.url, email="curator@lab.example")
    assert cli("run", **keys).status == 2 and not service.requests
    assert cli("run", "--fetch-pdfs", **keys).status == 0
    assert (study.folder / "pdfs/10.1000_new.pdf").read_bytes() == PDF


def stored(name, files):
    """Puts PDFs with these texts into the wiki's store. `name` is a DOI, with any suffix."""
    doi, dot, suffix = name.partition(".pdf")
    entry = Path("store", hashlib.md5(doi.encode()).hexdigest() + dot + suffix)
    for file, text in files.items():
        with pymupdf.open() as document:
            document.new_page().insert_text((72, 72), f"{text} on the binding of guests to hosts")
            (entry / file).parent.mkdir(parents=True, exist_ok=True)
            document.save(entry / file)
    return entry


def test_the_wikis_store_gives_papers_and_supplements_without_the_web(topic, service):
    topic.add("B", [{"ka": "1"}])
    topic.add("c", [{"ka": "1"}])
    texts = {"1.pdf": "Supporting Information", "2.pdf": "A paper", "x_si_001.pdf": "Spectra"}
    upload, crawled = stored("10.1000/a", texts), stored("10.1000/b.pdf", {"": "Crawled"})
    (upload / "data.xlsx").write_text("no PDF")
    done = topic.gold("fetch", "--json", store="store", unpaywall=service.url)
    assert (done.status, service.requests, done.json["present"]) == (1, [], 0)
    assert [each["id"] for each in done.json["missing"]] == ["c"] and "data.xlsx" in done.err
    files = ["pdfs/10.1000_a.pdf", *topic.read("gold/a.json")["si"], "pdfs/10.1000_B.pdf"]
    sources = [upload / "2.pdf", upload / "1.pdf", upload / "x_si_001.pdf", crawled]
    assert [(topic.folder / f).read_bytes() for f in files] == [s.read_bytes() for s in sources]
    service.add("10.1000/c", service.serve("/c.pdf", PDF))
    again = topic.gold(
        "fetch", "--json", store="store", unpaywall=service.url, email="a@lab.example"
    )
    assert again.status == 0 and [each["id"] for each in again.json["fetched"]] == ["c"]
    assert topic.gold("undo").status == 0 and "si" not in topic.read("gold/a.json")


def test_the_paper_among_uploads_is_never_guessed(topic, service):
    upload = stored("10.1000/a", {"1.pdf": "Spectra", "2.pdf": "A paper"})
    done = topic.gold("fetch", store="store")
    assert done.status == 1 and "nothing tells" in done.err and not (topic.folder / "pdfs").exists()
    (topic.folder / "pdfs").mkdir()
    (topic.folder / "pdfs/10.1000_a.pdf").write_bytes((upload / "2.pdf").read_bytes())
    assert topic.gold("fetch", store="store").status == 0
    assert topic.read("gold/a.json")["si"] == ["pdfs/a_si_1.pdf"]
    assert topic.gold("fetch", store="nowhere").status == 2
