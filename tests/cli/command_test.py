"""The base of tests that run Adjoin on small files in a folder of their own."""
import tempfile
import unittest
from pathlib import Path

from harness.tools import ADJOIN, run


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def files(self):
        return {path: path.read_text() for path in self.folder.rglob("*") if path.is_file()}

    def adjoin(self, *arguments):
        return run(ADJOIN, *arguments, cwd=self.folder)

    def succeed(self, *arguments):
        done = self.adjoin(*arguments)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout
