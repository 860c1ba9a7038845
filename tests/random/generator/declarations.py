"""Declarations of local variables. Each is initialised on its own line."""

from . import expressions as ex
from .scope import POINTER_SIZE, Integer, Lines, Pointer, Rule, Scalar, Scope, Span


def values(scope: Scope, count: int) -> str:
    return "{" + ", ".join(ex.real(scope, int(scope.chance(0.2))) for _ in range(count)) + "}"


def scalar(scope: Scope) -> Lines:
    name, writable = scope.name("s"), scope.chance(0.8)
    line = f"{'' if writable else 'const '}double {name} = {ex.real(scope)};"
    scope.scalars.append(Scalar(name, writable))
    return [line]


def single(scope: Scope) -> Lines:
    if not scope.use_float:
        return []
    name, value = scope.name("f"), ex.single(scope)
    scope.floats.append(name)
    return [f"float {name} = {value};"]


def integer(scope: Scope) -> Lines:
    name = scope.name("k")
    value = scope.pick(ex.index(scope, 4), ex.index(scope, 4), ex.fill(scope, "int(1.93 + 1.9 * std::sin(@))", 0))
    scope.integers.append(Integer(name, 4, writable=True))
    return [f"int {name} = {value};"]


def reference(scope: Scope) -> Lines:
    name, writable = scope.name("r"), scope.chance(0.7)
    target = ex.variable(scope, writable, stable=True)
    if scope.chance(0.3):
        target = f"{ex.condition(scope, 0)} ? {target} : {ex.variable(scope, writable, stable=True)}"
    scope.scalars.append(Scalar(name, writable))
    # Compilers disagree on whether [=] copies a reference to a global.
    scope.copyable = scope.copyable and "shared" not in target
    return [f"{'' if writable else 'const '}double& {name} = {target};"]


def array(scope: Scope) -> Lines:
    name, size = scope.name("b"), scope.rng.choice((4, 4, 5, 8))
    contents = values(scope, scope.rng.choice((0, 2, 4)))
    line = scope.pick(f"double {name}[{size}] = {contents};", f"double {name}[{size}] = {contents};",
                      f"std::array<double, {size}> {name} = {contents};",
                      f"std::vector<double> {name}({size}{scope.pick('', ', ' + ex.real(scope, 0))});")
    scope.spans.append(Span(name, size, iterable=True, container=line.startswith("std")))
    return [line]


def heap_array(scope: Scope) -> Lines:
    name = scope.name("b")
    line = f"Buffer {name}({ex.real(scope, 1)});"
    scope.spans.append(Span(f"{name}.items", 4))
    scope.copyable = False
    return [line]


def grid(scope: Scope) -> Lines:
    name = scope.name("m")
    line = f"double {name}[3][4] = {{{values(scope, 2)}, {values(scope, 3)}}};"
    scope.grids.append(name)
    scope.spans.append(Span(f"{name}[{scope.rng.randrange(3)}]", 4, iterable=True))
    return [line]


def pointer(scope: Scope) -> Lines:
    writable = scope.chance(0.5)
    targets = tuple(scope.writable_spans() if writable else scope.spans)
    if not targets:
        return []
    name, target = scope.name("p"), ex.window(scope, scope.rng.choice(targets))
    if scope.chance(0.4):
        target = f"{ex.condition(scope, 0)} ? {target} : {ex.window(scope, scope.rng.choice(targets))}"
    line = f"{'' if writable else 'const '}double* {name} = {target};"
    if scope.chance(0.35):
        line = f"{'Cursor' if writable else 'View'} {name}{{{target}, {ex.real(scope, 0)}}};"
        scope.scalars.append(Scalar(f"{name}.weight"))
        name += ".at"
    scope.spans.append(Span(name, POINTER_SIZE, writable))
    scope.pointers.append(Pointer(name, targets))
    return [line]


def pair(scope: Scope) -> Lines:
    name, value = scope.name("q"), ex.pair(scope)
    scope.pairs.append(name)
    return [f"Pair {name} = {value};"]


def guard(scope: Scope) -> Lines:
    name = scope.name("g")
    line = f"Commit {name}({ex.variable(scope, write=True, stable=True)}, {ex.real(scope, 1)});"
    scope.scalars.append(Scalar(f"{name}.pending"))
    scope.copyable = False
    return [line]


def vector(scope: Scope) -> Lines:
    name = scope.name("v")
    forms = [" = " + values(scope, scope.rng.randint(1, 3)), f"(1 + {ex.index(scope, 5)}, {ex.real(scope, 1)})"]
    forms += [f" = {other}" for other in scope.vectors[-1:]]
    forms += [f"({span.data}, {span.data} + 3)" for span in scope.spans[-1:]]
    scope.vectors.append(name)
    return [f"std::vector<double> {name}{scope.rng.choice(forms)};"]


def nested_vector(scope: Scope) -> Lines:
    name = scope.name("w")
    line = f"std::vector<std::vector<double>> {name}(1 + {ex.index(scope, 3)}, std::vector<double>{values(scope, 2)});"
    scope.nested_vectors.append(name)
    return [line]


def pair_vector(scope: Scope) -> Lines:
    name = scope.name("z")
    line = f"std::vector<Pair> {name}(1 + {ex.index(scope, 3)}, {ex.pair(scope)});"
    scope.pair_vectors.append(name)
    return [line]


RULES: list[tuple[float, Rule]] = [
    (5, scalar), (8, single), (1.5, integer), (2, reference), (3, array), (0.3, heap_array), (0.8, grid), (3, pointer),
    (1.2, pair), (0.8, guard), (1.5, vector), (0.3, nested_vector), (0.3, pair_vector),
]
