"""The manual agrees with the code."""
import re
import unittest

from harness.tools import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class Docs(unittest.TestCase):
    def test_the_tutorial_quotes_the_examples(self):
        quotes = re.findall(r"<!-- (\S+) -->\n```\w+\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
        self.assertTrue(quotes)
        for path, code in quotes:
            self.assertIn(code, (ROOT / path).read_text(), path)

    def test_every_code_is_explained(self):
        codes = re.findall(r'X\(\w+, "([a-z-]+)", \d\)', (ROOT / "src/ir/diagnostic.h").read_text())
        rows = re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs/errors.md").read_text(), re.M)
        self.assertCountEqual(rows, codes)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings])
