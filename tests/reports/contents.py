"""What a report.html holds, without a browser."""

import base64
import gzip
import re
from pathlib import Path


def cells_in(report):
    """The papers' cells, which the file keeps compressed, as JSON text."""
    [packed] = re.findall(r'data-papers="(.+?)"', Path(report).read_text(encoding="utf-8"))
    return gzip.decompress(base64.b64decode(packed)).decode()
