"""vision, si, drop_references and scanned pages."""

import base64
import json

import pymupdf
import pytest

import chemprompt
from tests.study import row

REFERENCES = "References\n" + "".join(
    f"[{n}] A. Author, B. Author, J. Chem. 201{n}, 12, 345-350.\n" for n in range(1, 6)
)


def write_pdf(path, *pages):
    """A page that is None has only a picture."""
    with pymupdf.open() as document:
        for text in pages:
            page = document.new_page()
            if text:
                page.insert_text((72, 72), text)
            else:
                with pymupdf.open() as scan:
                    scan.new_page().insert_text((72, 72), "A scanned table", fontsize=30)
                    page.insert_image(page.rect, pixmap=scan[0].get_pixmap())
        document.save(path)


@pytest.fixture
def one_pdf(study):
    for number in range(1, 24):
        study.gold(number).unlink()
    write_pdf(study.folder / "main.pdf", "Manuscript 00 on binding.", "More results.", REFERENCES)
    write_pdf(study.folder / "si.pdf", "Titration curves.")
    study.gold(0).write_text(
        json.dumps({"pdf": "main.pdf", "si": "si.pdf", "experiments": [row(0)]})
    )

    def sent(**settings):
        report = chemprompt.evaluate(**study.settings(**settings))
        return study.server.requests[-1], report

    return sent


def images(request):
    urls = [part["image_url"] for part in request.parts if "image_url" in part]
    return [base64.b64decode((u["url"] if isinstance(u, dict) else u).split(",")[1]) for u in urls]


def test_supplements_are_sent_only_when_asked_for(study, one_pdf):
    main, si = ((study.folder / name).read_bytes() for name in ("main.pdf", "si.pdf"))

    assert one_pdf()[0].pdfs == [main]
    assert one_pdf(si=True)[0].pdfs == [main, si]
    assert "information 1:\nTitration curves." in one_pdf(si=True, send="text")[0].text
    (study.folder / "si.pdf").unlink()
    with pytest.raises(chemprompt.InputError, match=r"si\.pdf"):
        one_pdf(si=True)


@pytest.mark.parametrize("api", ["responses", "chat"])
@pytest.mark.parametrize(("vision", "pictures"), [(2, 2), (9, 3)])
def test_vision_attaches_the_first_pages(one_pdf, api, vision, pictures):
    request, _ = one_pdf(vision=vision, api=api)

    assert len(set(images(request))) == pictures
    assert all(image.startswith(b"\x89PNG") for image in images(request))
    assert len(request.pdfs) == 1


def test_vision_needs_a_model_that_sees(one_pdf):
    with pytest.raises(chemprompt.InputError, match="takes no images"):
        one_pdf(vision=1, model="openai/gpt-3.5-turbo")


def test_references_are_dropped_when_asked(study, one_pdf):
    request, _ = one_pdf(drop_references=True)

    assert ("More results." in request.text, "J. Chem." in request.text) == (True, False)
    assert request.pdfs == []
    assert "J. Chem." in chemprompt.text(study.folder / "main.pdf").text
    assert "J. Chem." not in chemprompt.text(study.folder / "main.pdf", drop_references=True).text


def test_without_ocr_a_scanned_page_is_reported_and_sent_as_an_image(study, one_pdf, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(study.folder))
    write_pdf(study.folder / "main.pdf", "Manuscript 00 on binding.", None)

    request, report = one_pdf(send="text")
    assert len(images(request)) == 1
    assert "are sent as images: 2" in report.warnings[0]

    request, report = one_pdf(model="hosted_vllm/blind")
    assert images(request) == []
    assert "are not read: 2" in report.warnings[0]
