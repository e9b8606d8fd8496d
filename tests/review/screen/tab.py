"""A browser's tab with the review screen, used as a curator uses it."""

PATIENCE = 60_000
"""In ms. A paper's first doubts wait for its layout."""


class Tab:
    def __init__(self, page, address, route):
        self.page, self.faults = page, []
        server = "/".join(address.split("/")[:3])
        page.on("pageerror", self.faults.append)
        page.on("request", lambda r: r.url.startswith(server) or self.faults.append(r.url))
        page.on("response", lambda r: r.status >= 500 and self.faults.append(r.url))
        page.goto(f"{address}#{route}" if route else address)
        self.wait()

    def wait(self, name=""):
        """Until an item's screen is whole."""
        self.page.wait_for_selector(f"main[data-shown='{name}']" if name else "main[data-shown]")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text, end="Enter"):
        self.page.keyboard.insert_text(text)
        self.press(*filter(None, [end]))

    def expect(self, selector):
        from playwright.sync_api import expect

        expect.set_options(timeout=PATIENCE)
        return expect(self.page.locator(selector))

    def says(self, text):
        self.expect("#status").to_contain_text(text)

    def is_saved(self):
        self.expect(".saving").to_have_text("Edits saved, not confirmed")

    def choose(self, row, column):
        """Rows count from 1, as on the screen."""
        place = self._columns().index(column) + 2
        self.page.locator(f".grid tbody tr:nth-child({row}) > :nth-child({place})").click()

    def column(self, name):
        place = self._columns().index(name) + 2
        return self.page.locator(f".grid tbody td:nth-child({place})").all_text_contents()[:-1]

    def find(self, words):
        """The centre of where they stand on the screen."""
        self.press("Control+f")
        with self.page.expect_response("**/search"):
            self.type(words, end="")
        self.expect(".mark.company, .mark.unsure").to_have_count(0)
        self.expect(".where").to_contain_text("1 of")
        self.expect(".mark.chosen >> nth=0").to_be_in_viewport()
        self.press("Escape")
        box = self.page.locator(".mark.chosen").first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def marked(self, pdf, style="chosen"):
        """What PyMuPDF reads under the marks of this style."""
        import pymupdf

        self.expect(f".mark.{style} >> nth=0").to_be_in_viewport()
        shares = self.page.locator(f".mark.{style}").evaluate_all(
            """marks => marks.map(({offsetLeft: x, offsetTop: y, offsetWidth, offsetHeight,
                                    parentElement: {parentElement: page}}) => [
                [...document.querySelectorAll('.page')].indexOf(page),
                x / page.offsetWidth, (y + offsetHeight / 2) / page.offsetHeight,
                (x + offsetWidth) / page.offsetWidth])"""
        )
        with pymupdf.open(pdf) as document:
            words = []
            for number, left, middle, right in shares:
                page = document[number]
                width, y = page.rect.width, middle * page.rect.height
                words.append(page.get_textbox((left * width, y - 0.5, right * width, y + 0.5)))
        return " ".join(" ".join(words).split())

    def _columns(self):
        names = self.page.locator(".grid th.name")
        return names.evaluate_all("names => names.map((name) => name.firstChild.textContent)")
