import pytest

from chembase.errors import InputError
from chembase.files import read_text

WESTERN = ["µ", "°", "±", "ü", "25 °C", "1±2", "“Müller” – 5 µM", "x,1\n" * 3000 + "µ,2", ""]
SAVED_AS = {
    "UTF-8": str.encode,
    "UTF-8 with a BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 LE": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "UTF-16 BE": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("encoding", SAVED_AS)
def test_a_few_signs_are_read_as_they_were_typed(tmp_path, encoding):
    others = [] if encoding == "Windows-1252" else ["−", "−5", "# coding: cp1252\nΔG"]
    for text in WESTERN + others:
        (tmp_path / "file").write_bytes(SAVED_AS[encoding](text))
        assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize("content", ["５ｍ".encode("shift_jis") + b"\x81\x8b", b"a\0b\0"])
def test_another_encoding_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match="file: this is not a text file in UTF-8"):
        read_text(tmp_path / "file")
