"""Differentiates the files in inputs/. As a program, it writes the derivatives of all of them to a folder."""
import re
import shlex
import sys
from pathlib import Path

from harness.tools import ADJOIN, output_of

INPUTS = Path(__file__).resolve().parent / "inputs"


def differentiate(name, folder, *options):
    """Writes NAME_grad.hpp, which includes a derivative for each `// adjoin:` line of NAME.hpp."""
    source = INPUTS / f"{name}.hpp"
    includes = ""
    for number, arguments in enumerate(re.findall(r"^// adjoin: (.*)$", source.read_text(), re.M)):
        header = folder / f"{name}_{number}.hpp"
        output_of(ADJOIN, "diff", source, "-o", header, *shlex.split(arguments), *options)
        includes += f'#include "{header.name}"\n'
    (folder / f"{name}_grad.hpp").write_text(includes)


if __name__ == "__main__":
    for path in INPUTS.glob("*.hpp"):
        differentiate(path.stem, Path(sys.argv[1]))
