"""An input past each limit, for the tests and for benchmarks/limits.py."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from chembase import limits

TOPIC = "Host_Guest_interaction"
GOLD = f"datasets/{TOPIC}/gold/a.json"


def sparse(path, size, start=b""):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


def stream(content, keys=b"", times=1):
    packer = zlib.compressobj()
    packed = b"".join(packer.compress(content) for _ in range(times)) + packer.flush()
    head = b"<<%s/Filter/FlateDecode/Length %d>>" % (keys, len(packed))
    return head + b"stream\n" + packed + b"\nendstream"


def pdf(path, *objects, pages=1, side=600):
    """The first object is each page's content, and the second its XObject /X."""
    first = 3 + len(objects)
    kids = b" ".join(b"%d 0 R" % number for number in range(first, first + pages))
    font = b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 %d 600]/Contents 3 0 R" % side
    page += b"/Resources<<%s/XObject<</X 4 0 R>>>>>>" % font
    tree = (b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, kids))
    content, index = bytearray(b"%PDF-1.4\n"), [b"0000000000 65535 f \n"]
    for number, body in enumerate((*tree, *objects, *[page] * pages), 1):
        index.append(b"%010d 00000 n \n" % len(content))
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = b"trailer<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF" % (len(index), len(content))
    path.write_bytes(content + b"xref\n0 %d\n" % len(index) + b"".join(index) + end)


def printed(characters):
    return stream(b"BT /F 9 Tf 9 300 Td %s ET" % (b"(binding of) Tj " * (characters // 10)))


def forms(path, n):
    """Nine forms, each of which draws the next ten times."""
    keys = b"/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>"
    nested = [stream(b"/X Do " * 10, keys % number) for number in range(5, 14)]
    pdf(path, stream(b"/X Do"), *nested, stream(b"0 0 1 1 re f", keys % 4))


def picture(path, n):
    keys = b"/Subtype/Image/Width %d/Height 1000/ColorSpace/DeviceGray/BitsPerComponent 8"
    pdf(path, stream(b"/X Do"), stream(b"\0", keys % (n // 1000)))


def workbook(path, rows=(), after=""):
    """A sheet with a header and one experiment, and then `rows`, which are XML."""
    from openpyxl import Workbook

    book, saved = Workbook(), io.BytesIO()
    for row in (["host", "ka"], ["CB7", 1200]):
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            start, mark, end = old.read(name).partition(b"</sheetData>")
            with new.open(name, "w", force_zip64=True) as part:
                part.write(start)
                for row in rows if mark else ():
                    part.write(row.encode())
                part.write(mark + after.encode() * bool(mark) + end)


def empty_rows(path, n):
    row = '<row r="{0}" s="0" customFormat="1"><c r="A{0}" s="0"/><c r="B{0}" s="0"/></row>'
    workbook(path, map(row.format, range(3, n)))


def merged(path, n):
    workbook(path, after='<mergeCells><mergeCell ref="D1:XFD1048576"/></mergeCells>')


def gold(path, rows):
    path.write_text(json.dumps({"experiments": rows}))


def export(path, inside):
    path.write_text(f"<mediawiki><page><revision>{inside}</revision></page></mediawiki>")


@dataclass(frozen=True)
class Case:
    name: str
    limit: limits.Limit
    file: str
    write: Callable[[Path, int], object]
    """Is given the amount to reach."""
    small: int = 100
    """A limit that a test can pass cheaply."""

    def prepare(self, folder, times):
        """Returns the command that meets the file, from within `folder`."""
        for path in (folder / GOLD, folder / self.file):
            path.parent.mkdir(parents=True, exist_ok=True)
        gold(folder / GOLD, [{"host": "CB7", "ka": "1200"}])
        self.write(folder / self.file, self.limit.most * times)
        if self.file == GOLD or self.file.startswith("saved"):
            return ["score", TOPIC, "extracted=saved"]
        if self.file.startswith("paper"):
            return ["text", self.file]
        return ["gold", "import", self.file, f"topic={TOPIC}"]

    @property
    def is_reply(self):
        return self.file == "saved/a.txt"


def reply(name, limit, table):
    def write(path, n):
        path.write_text(f"```csv\nhost,ka\n{table(n)}\n```")

    return Case(name, limit, "saved/a.txt", write)


# fmt: off
CASES = [
    Case("A PDF's bytes", limits.PDF_BYTES, "paper.pdf", lambda p, n: sparse(p, n, b"%PDF-")),
    Case("A PDF's pages", limits.PDF_PAGES, "paper.pdf", lambda p, n: pdf(p, printed(10), pages=n)),
    Case("A PDF's objects", limits.PDF_OBJECTS, "paper.pdf",
         lambda p, n: pdf(p, printed(10), *[b"1"] * (n // 4))),  # Or its bytes would be too many.
    Case("A PDF that unpacks", limits.PDF_UNPACKED, "paper.pdf",
         lambda p, n: pdf(p, stream(b" " * 1000, times=n // 1000))),
    Case("A picture's pixels", limits.PICTURE_PIXELS, "paper.pdf", picture),
    Case("A page's side", limits.PAGE_SIDE, "paper.pdf", lambda p, n: pdf(p, printed(10), side=n)),
    Case("Forms that draw each other 10^9 times", limits.PAGE_MARKS, "paper.pdf", forms),
    Case("A page's characters", limits.PAGE_CHARACTERS, "paper.pdf",
         lambda p, n: pdf(p, printed(n))),
    Case("A PDF's characters", limits.PDF_CHARACTERS, "paper.pdf",
         lambda p, n: pdf(p, printed(n // 1000 + 10), pages=min(n // 10, 1000))),
    Case("A text's bytes", limits.TEXT_BYTES, "paper.txt", sparse),
    Case("A gold file's rows", limits.ROWS, GOLD, lambda p, n: gold(p, [{"ka": "1"}] * n)),
    Case("A gold file's columns", limits.COLUMNS, GOLD,
         lambda p, n: gold(p, [dict.fromkeys(range(n), "1")])),
    Case("A gold cell", limits.CELL_CHARACTERS, GOLD, lambda p, n: gold(p, [{"ka": "1" * n}])),
    Case("A saved table's rows", limits.ROWS, "saved/a.csv",
         lambda p, n: p.write_text("ka\n" + "1\n" * n)),
    reply("A reply's characters", limits.REPLY_CHARACTERS, lambda n: " " * n),
    reply("A reply's rows", limits.ROWS, lambda n: "CB7,1\n" * n),
    reply("A reply's columns", limits.COLUMNS, lambda n: "1," * n),
    reply("A reply's cell", limits.CELL_CHARACTERS, lambda n: "1" * n),
    Case("A CSV file's bytes", limits.SHEET_BYTES, "rows.csv", sparse),
    Case("A CSV file's rows", limits.SHEET_ROWS, "rows.csv",
         lambda p, n: p.write_text("host,ka\n" + "CB7,1\n" * n)),
    Case("An imported paper's rows", limits.ROWS, "rows.csv",
         lambda p, n: p.write_text("host,ka\n" + "CB7,1\n" * n)),
    Case("A workbook that unpacks", limits.WORKBOOK_UNPACKED, "rows.xlsx",
         lambda p, n: workbook(p, [" " * 100_000] * (n // 100_000))),
    Case("One merged cell over a whole sheet", limits.WORKBOOK_CELLS, "rows.xlsx", merged),
    Case("A workbook's elements", limits.WORKBOOK_ELEMENTS, "rows.xlsx",
         lambda p, n: workbook(p, ["<row/>" * n]), small=1000),
    Case("An export's bytes", limits.EXPORT_BYTES, "pages.xml", sparse),
    Case("A revision's bytes", limits.REVISION_BYTES, "pages.xml",
         lambda p, n: export(p, "x" * n), small=100_000),
    Case("An export's nesting", limits.EXPORT_LEVELS, "pages.xml",
         lambda p, n: export(p, "<a>" * n + "</a>" * n)),
]
# fmt: on
