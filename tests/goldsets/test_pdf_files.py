"""Bad files, scans, page images and the cache."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pymupdf
import pytest

from chembase.errors import InputError
from goldsets.pdf import PdfText, page_image, read_pdf
from goldsets.pdf.tesseract import language_folder

SENTENCE = "The binding constant is 4800 in water."
needs_ocr = pytest.mark.skipif(not language_folder(), reason="Tesseract is not installed")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def paper(text=SENTENCE):
    document = pymupdf.open()
    document.new_page(width=320, height=120).insert_text((30, 60), text, fontsize=13)
    return document


def scan_of(original):
    document = pymupdf.open()
    page = document.new_page(width=320, height=120)
    page.insert_image(page.rect, pixmap=original[0].get_pixmap(dpi=300))
    return document


@pytest.fixture
def save(tmp_path):
    def saved(document, name="paper.pdf"):
        document.save(tmp_path / name)
        return tmp_path / name

    return saved


@pytest.mark.parametrize("use", [read_pdf, lambda path: page_image(path, 1)])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"", "empty"),
        (b"<!DOCTYPE html><html>Sign in</html>", "web page"),
        (b"guest,ka", "not a PDF"),
        (b"%PDF-1.7\nrubbish", "damaged"),
        (paper().tobytes()[:-300], "damaged"),
        (paper().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x"), "encrypted"),
    ],
    ids=["missing", "empty", "html", "csv", "rubbish", "cut short", "encrypted"],
)
def test_a_bad_file_gets_a_cause_and_a_fix(tmp_path, capfd, use, content, cause):
    path = tmp_path / "bad.pdf"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError) as raised:
        use(path)
    assert str(path) in raised.value.cause and cause in raised.value.cause.replace(str(path), "")
    assert raised.value.fix
    assert capfd.readouterr() == ("", "")


def test_a_scan_is_reported_without_ocr_and_a_blank_page_is_not(save, tmp_path, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    document = paper()
    document.new_page()
    document.insert_pdf(scan_of(paper()))
    assert read_pdf(save(document)) == PdfText((SENTENCE, "", ""), scanned=(3,))


def test_a_stamp_on_a_scan_is_no_text_layer(save, tmp_path, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    document = scan_of(paper())
    document[0].insert_text((30, 110), "Library copy")
    assert read_pdf(save(document)) == PdfText(("Library copy",), scanned=(1,))


def test_a_scanners_own_text_is_flagged(save):
    document = scan_of(paper())
    document[0].insert_text((30, 60), SENTENCE, render_mode=3)
    text = read_pdf(save(document))
    assert text.pages == (SENTENCE,) and "OCR" in text.flags[0].message


def test_broken_ocr_is_reported_and_not_cached(save, tmp_path, monkeypatch, cache, capfd):
    (tmp_path / "eng.traineddata").write_text("rubbish")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    text = read_pdf(save(scan_of(paper())))
    assert text.scanned == (1,) and "OCR failed" in text.flags[0].message
    assert not cache.exists()
    assert capfd.readouterr() == ("", "")


@needs_ocr
def test_a_scan_is_read_once_ocr_is_installed(save, tmp_path, monkeypatch, capfd):
    path = save(scan_of(paper()))
    with monkeypatch.context() as earlier:
        earlier.setenv("TESSDATA_PREFIX", str(tmp_path))
        assert read_pdf(path).scanned == (1,)
    text = read_pdf(path)
    assert text.pages == (SENTENCE,) and not text.scanned
    assert [(flag.page, "OCR" in flag.message) for flag in text.flags] == [(1, True)]
    assert capfd.readouterr() == ("", "")


@needs_ocr
def test_a_scanned_table_keeps_its_cells(save):
    document = pymupdf.open()
    document.new_page(width=320, height=120).insert_htmlbox(
        (20, 20, 300, 110),
        "<table><tr><td>Guest</td><td>Constant</td></tr><tr><td>phenol</td><td>4800</td></tr>",
        css="table {border-collapse: collapse} td {border: 1pt solid black; padding: 9pt}",
    )
    assert read_pdf(save(scan_of(document))).pages == ("Guest | Constant\nphenol | 4800",)


def test_a_cached_text_needs_no_pymupdf(save):
    path = save(paper())
    read_pdf(path)
    script = (
        "import sys, pathlib; from goldsets.pdf import read_pdf;"
        "print(read_pdf(pathlib.Path(sys.argv[1])).pages[0], 'pymupdf' in sys.modules)"
    )
    command = [sys.executable, "-c", script, path.rename(path.with_name("renamed.pdf"))]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert printed == f"{SENTENCE} False\n"


def test_a_changed_file_is_read_again(save):
    read_pdf(save(paper()))
    assert read_pdf(save(paper("Corrected."))).pages == ("Corrected.",)


@pytest.mark.parametrize("damage", [b"", b"\xff{", b"[]", b'{"pages": [1]}', b'{"pages": "text"}'])
def test_a_damaged_cache_is_ignored(save, cache, damage):
    path = save(paper())
    read_pdf(path)
    (entry,) = cache.rglob("*.json")
    entry.write_bytes(damage)
    assert read_pdf(path).pages == (SENTENCE,)


def test_an_unwritable_cache_is_ignored(save, cache):
    cache.write_text("a file, where a folder should be")
    assert read_pdf(save(paper())).pages == (SENTENCE,)


def test_threads_can_read_at_once(save):
    paths = [save(paper(f"Paper {number}."), f"{number}.pdf") for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        pages = [text.pages for text in pool.map(read_pdf, paths)]
    assert pages == [(f"Paper {number}.",) for number in range(8)]


def test_page_images_are_bounded(save):
    document = paper()
    document.new_page(width=8000, height=4000)
    path = save(document)
    assert page_image(path, 1).startswith(b"\x89PNG")
    assert [pymupdf.Pixmap(page_image(path, page)).height for page in (1, 2)] == [250, 800]
    for page in (0, 3):
        with pytest.raises(InputError, match="from 1 to 2"):
            page_image(path, page)


def test_a_failing_layout_model_loses_no_text(save, monkeypatch, cache):
    document = paper("Table 1. Left")
    document[0].insert_text((200, 60), "Right", fontsize=13)
    monkeypatch.setattr("goldsets.pdf.layout._modelled", lambda page: 1 / 0)
    text = read_pdf(save(document))
    assert "Left" in text.pages[0] and "Right" in text.pages[0]
    assert "layout failed" in text.flags[0].message
    assert not cache.exists()
