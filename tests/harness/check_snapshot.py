"""Compares what `adjoin ir` and `adjoin diff` print for NAME.hpp with NAME.ir and NAME.out beside it.

The arguments come from the file's `// adjoin:` line. With --update, the snapshots are rewritten instead.
"""
import argparse
import difflib
import re
import shlex
import sys
from pathlib import Path

from tools import ADJOIN, output_of


def outputs(program):
    arguments = shlex.split(re.search(r"^// adjoin: (.*)$", program.read_text(), re.M)[1])
    for command, suffix in (("ir", ".ir"), ("diff", ".out")):
        yield program.with_suffix(suffix), output_of(ADJOIN, command, program.name, *arguments, cwd=program.parent)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true")
    parser.add_argument("programs", nargs="+", type=Path)
    options = parser.parse_args()
    changes = []
    for program in options.programs:
        for snapshot, text in outputs(program):
            if options.update:
                snapshot.write_text(text)
            else:
                changes += difflib.unified_diff(snapshot.read_text().splitlines(True), text.splitlines(True),
                                                str(snapshot), "now")
    if changes:
        sys.exit("".join(changes) + "If this change is meant, run scripts/update-snapshots.")


if __name__ == "__main__":
    main()
