"""Whole programs.

A program is ordinary C++ that follows harness/prelude.hpp and ends with the function ENTRY. The shrinker relies on
three rules: each name that the generator makes up is unique and ends in a number, a name's first line declares it,
and deleting any line or block that still compiles leaves the program's behaviour defined.
"""

import random
import re
from dataclasses import dataclass

from . import declarations, statements, sums, sweeps
from . import expressions as ex
from .scope import POINTER_SIZE, Function, Integer, Lines, Scalar, Scope, Span, braced

# x has 24 elements and y has 8; both are active and may overlap. c has 24 passive elements, and table 24 indices
# below 8. n is at most 20 and m at most 4.
PARAMETERS = "const double* x, double* y, double a, const double* c, const int* table, int n, int m"
ENTRY = f"inline double run({PARAMETERS})"


@dataclass(frozen=True)
class Traits:
    """What decides which programs may share a file.

    Adjoin analyses a file as a whole, so one overwritten input or active global would keep every other program in
    it off the tuned path.
    """

    summing: bool
    writes_input: bool
    has_globals: bool


@dataclass(frozen=True)
class Program:
    seed: int
    lines: tuple[str, ...]
    traits: Traits

    @property
    def uses_float(self) -> bool:
        return any(re.search(r"\bfloat\b", line) for line in self.lines)


def helper(outer: Scope) -> Lines:
    """Defines a function, which may call itself, and declares it in `outer`."""
    name, pure, recursive = outer.name("h"), outer.chance(0.5), outer.chance(0.25)
    scope = outer.read_only() if pure else outer.child()
    scope.exits, scope.repeats = ["return"], 10
    choices = ["double", "const double&", "const double*", "const double*"]
    if not pure:
        choices += ["double&", "double*"] * 2
    kinds = (*scope.rng.choices(choices, k=scope.rng.randint(1, 3)), "int")
    names = [scope.name("a") for _ in kinds]
    for kind, parameter in zip(kinds[:-1], names):
        if kind.endswith("*"):
            scope.spans.append(Span(parameter, POINTER_SIZE, kind == "double*"))
        else:
            scope.scalars.append(Scalar(parameter, not kind.startswith("const")))
    scope.integers.append(Integer(names[-1], 4))
    local = scope.name("s")
    body = [f"double {local} = {ex.real(scope, 1)};"]
    scope.scalars.append(Scalar(local))
    body += statements.block(scope)
    if recursive and (call := ex.call(scope, Function(name, kinds[:-1], pure))):
        body.append(f"if ({names[-1]} > 0) {local} += {call[:-1]}, {names[-1]} - 1);")
        body += statements.update(scope)
    outer.functions.append(Function(name, kinds, pure))
    signature = ", ".join(f"{kind} {parameter}" for kind, parameter in zip(kinds, names))
    return braced(f"inline double {name}({signature}) {{", body, f"return std::sin({local}) + {ex.bounded(scope)}; }}")


def global_variables(scope: Scope) -> tuple[Lines, str]:
    """Their definitions, and statements that reset them so that a call does not depend on the one before."""
    scalar, array = scope.name("shared"), scope.name("shared")
    scope.scalars.append(Scalar(scalar))
    scope.spans.append(Span(array, 4, iterable=True))
    reset = f" {scalar} = 0.4;" + "".join(f" {array}[{k}] = 0.{k + 2};" for k in range(4))
    return [f"inline double {scalar};", f"inline double {array}[4];"], reset


def observations(scope: Scope, result: str) -> Lines:
    """Makes the result depend on much of the final state, though not on all: dead values are a case too."""
    terms = [scalar.text for scalar in scope.scalars if scalar.writable and scalar.text != result]
    terms += [f"checksum({span.data}, {span.size})" for span in scope.writable_spans()]
    terms += [f"checksum({vector}.data(), int({vector}.size()))" for vector in scope.vectors]
    terms += [f"{pair}.u * {pair}.v" for pair in scope.pairs + [f"{z}.back()" for z in scope.pair_vectors]]
    terms += [f"{nested}.back()[0] * {nested}[0].back()" for nested in scope.nested_vectors] + scope.floats
    return [f"{result} += {ex.constant(scope)} * {term};" for term in terms if scope.chance(0.75)]


def summing_body(scope: Scope, result: str) -> Lines:
    lines = statements.block(scope, 1) if scope.chance(0.4) else []
    for _ in range(1 + scope.chance(0.2)):
        if scope.chance(0.15):
            lines += braced(f"if ({ex.condition(scope)}) {{", sums.sum_loop(scope.child(), result))
        else:
            lines += sums.sum_loop(scope, result)
    return lines + (statements.block(scope, 1) if scope.chance(0.3) else [])


def generate(seed: int) -> Program:
    scope = Scope(random.Random(seed))
    scope.use_float, writes_input, summing = scope.chance(0.1), scope.chance(0.3), scope.chance(0.5)
    has_globals = scope.chance(0.04 if summing else 0.2)
    lines, reset = global_variables(scope) if has_globals else ([], "")
    for _ in range(scope.rng.choice((0, 0, 0, 1) if summing else (0, 0, 1, 1, 2))):
        lines += helper(scope)

    scope.spans += [Span("c", 24, False), Span("y", 8, writes_input), Span("x", 24, False)]
    scope.integers += [Integer("n", 21), Integer("m", 5)]
    scope.tables.append("table")
    scope.exits.append("return")
    result = scope.name("result")
    scope.scalars += [Scalar("a"), Scalar(result)]
    body = [f"double {result} = {scope.pick('0.0', 'a', 'x[0]')};"]
    for _ in range(scope.rng.randint(0, 1) if summing else scope.rng.randint(1, 3)):
        body += declarations.array(scope) if scope.chance(0.2) else statements.declaration(scope)
    if summing:
        body += sweeps.sweeping_body(scope, result) if scope.chance(0.4) else summing_body(scope, result)
    else:
        body += statements.block(scope, scope.rng.randint(2, 5))
    if not summing or scope.chance(0.5):
        body += observations(scope, result)
    # The cast makes a copy. Without it, a destructor could still change the dual number that is being returned.
    lines += braced(f"{ENTRY} {{{reset}", body, f"return double({result}); }}")
    return Program(seed, tuple(lines), Traits(summing, writes_input, has_globals))
