"""Checks one case: a header with `double f(const double* x)`, and pairs of `// at:` and `// gradient:` lines.

A case that cases/refused.txt lists must be refused cleanly instead.
"""
import math
import re
import sys
import tempfile
from pathlib import Path

from tools import ADJOIN, DIFF_FLAGS, ROOT, build, output_of, run

# The case comes first and as a system header, so that only the generated code can draw warnings.
MAIN = """#include <{case}>
#include "derivative.hpp"
#include "case_driver.hpp"
int main(int argc, char** argv) {{ test::print_case(argc, argv, f, f_grad); }}
"""


def is_listed_as_refused(case):
    return case.stem in (ROOT / "tests/cases/refused.txt").read_text().splitlines()


def check_refusal(made, header):
    if made.returncode == 0:
        sys.exit("this case is no longer refused: take it off tests/cases/refused.txt")
    if made.returncode != 1 or not re.match(r".+:\d+:\d+: error: .+ \[[a-z-]+\]\n", made.stderr):
        sys.exit(f"not a clean refusal (exit status {made.returncode}):\n{made.stderr}")
    if header.exists():
        sys.exit("a refusal left an output file")


def agree(got, want, tolerance):
    """The answers come from differences, so an entry far below the largest is known only roughly."""
    floor = 1e-2 * max(map(abs, want)) + 1e-6
    return all(math.isfinite(a) and abs(a - b) <= tolerance * max(abs(b), floor)
               for a, b in zip(got, want, strict=True))


def check_answers(case, program):
    answers = re.findall(r"^// at: (.*)\n// gradient: (.*)$", case.read_text(), re.M)
    if not answers:
        sys.exit(f"{case} has no '// at:' line followed by '// gradient:'")
    for point, answer in answers:
        lines = output_of(program, *point.split()).splitlines()
        (original, *values), once, twice = ([float(word) for word in line.split()] for line in lines[-3:])
        gradient = [float(word) for word in answer.split()]
        if not agree(values, [original] * 2, 1e-9):
            sys.exit(f"at {point}: the values are {values}, but f gives {original}")
        if not agree(once, gradient, 1e-5):
            sys.exit(f"at {point}: got {once}, want {gradient}")
        if not agree(twice, [2 * entry for entry in gradient], 1e-5):
            sys.exit(f"at {point}: two calls add up to {twice}, want twice {gradient}")


def main(case, folder):
    header = folder / "derivative.hpp"
    made = run(ADJOIN, "diff", case, "-f", "f", "--wrt", "x", "-o", header, *DIFF_FLAGS, "--", "-std=c++17")
    if is_listed_as_refused(case):
        check_refusal(made, header)
    elif made.returncode != 0:
        sys.exit(made.stderr + f"exit status {made.returncode}")
    else:
        check_answers(case, build(MAIN.format(case=case.name), folder, "-isystem", case.parent))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
