"""The C++ files for one batch of programs."""

import re
from collections.abc import Sequence
from pathlib import Path

from generator.program import PARAMETERS, Program

HARNESS = Path(__file__).resolve().parent / "harness"
INCLUDES = "".join(f"#include <{name}>\n" for name in "algorithm array cmath cstring numeric utility vector".split())
ARGUMENTS = "x, y, a, c, table, n, m"
PRELUDE = (HARNESS / "prelude.hpp").read_text()
MATH = "|".join(re.findall(r"^Real (\w+)\(In", (HARNESS / "dual.hpp").read_text(), re.MULTILINE))

SUBJECT = f"""#include "gradient.hpp"

double subject({PARAMETERS}, int which,
               double* d_x, double* d_y, double& d_a) {{
    return f_grad({ARGUMENTS}, which, d_x, d_y, d_a);
}}
"""
PRODUCTS = f"""
double subject_jvp({PARAMETERS}, int which, double* dot_x, double* dot_y, double& dot_a, double& dot_result) {{
    return f_jvp({ARGUMENTS}, which, dot_x, dot_y, dot_a, dot_result);
}}

double subject_hvp({PARAMETERS}, int which, int y_at, int a_at, double* v, double* d, double* hv) {{
    return f_hvp({ARGUMENTS}, which, v, v + y_at, v[a_at], d, d + y_at, d[a_at], hv, hv + y_at, hv[a_at]);
}}
"""


def dispatch(seeds: Sequence[int], first: int = 0) -> str:
    """A balanced tree of ifs. Each program is called once, so its loops end up at the top level of the caller."""
    if len(seeds) == 1:
        return f"result = seed_{seeds[0]}::run({ARGUMENTS});"
    half = len(seeds) // 2
    low, high = dispatch(seeds[:half], first), dispatch(seeds[half:], first + half)
    return f"if (which < {first + half}) {{\n{low}\n}} else {{\n{high}\n}}"


def definitions(programs: Sequence[Program], entry: str) -> str:
    text = "".join(f"\nnamespace seed_{p.seed} {{\n" + "\n".join(p.lines) + "\n}\n" for p in programs)
    body = dispatch([program.seed for program in programs])
    return f"{text}\n// The entry.\n{entry}({PARAMETERS}, int which) {{\ndouble result;\n{body}\nreturn result;\n}}\n"


def original(programs: Sequence[Program]) -> str:
    """The header that Adjoin reads."""
    return f'#pragma once\n{INCLUDES}\n#include "prelude.hpp"\n' + definitions(programs, "inline double f")


def over_duals(text: str) -> str:
    """Floats become full dual numbers too; programs that use them get a wider tolerance."""
    return re.sub(rf"\bstd::({MATH})\(", r"dual::\1(", re.sub(r"\b(double|float)\b", "dual::Real", text))


def reference_header() -> str:
    return f'{INCLUDES}#include "{HARNESS / "dual.hpp"}"\nnamespace duals {{\n{over_duals(PRELUDE)}}}\n'


def reference(programs: Sequence[Program]) -> str:
    """The same programs over dual numbers, to follow reference_header()."""
    entry = f"double reference({PARAMETERS}, int which) {{ return duals::f({ARGUMENTS}, which); }}\n"
    return over_duals(f"namespace duals {{\n{definitions(programs, 'double f')}}}\n{entry}")


def seed_at(text: str, line: int) -> int | None:
    """The program that holds a line of original()'s text."""
    marks = re.findall(r"^namespace seed_(\d+)|^// The entry", "\n".join(text.splitlines()[:line]), re.MULTILINE)
    return int(marks[-1]) if marks and marks[-1] else None
