"""Loops over whole arrays: stencils, fills, scatters and searches, alone or as the steps of a time loop."""

from . import expressions as ex
from .scope import Integer, Lines, Scope, apply_any, braced

LENGTH = 24  # Of x and c, and more than n.


def header(scope: Scope, inner: Scope, margin: int = 0) -> tuple[str, str]:
    """A loop's first line and its index, which stays `margin` away from both ends."""
    i = scope.name("i")
    end = scope.pick("n", "n", str(LENGTH - margin), "n + 1")
    inner.integers.append(Integer(i, LENGTH - margin))
    inner.repeats *= LENGTH
    if scope.chance(0.2):
        return f"for (int {i} = {end} - 1; {i} >= {margin}; --{i}) {{", i
    return f"for (int {i} = {margin}; {i} < {end}; ++{i}) {{", i


def term(scope: Scope, arrays: list[str], i: str, margin: int) -> str:
    def near() -> str:
        return f"{scope.rng.choice([*arrays, 'x', 'c'])}[{i} + {scope.rng.randint(-margin, margin)}]"
    return scope.pick(f"0.3 * {near()} * {near()}", f"0.4 * ({near()} - {near()})", f"std::sin({near()})",
                      f"0.2 * a * {near()}", f"0.3 * std::tanh({near()} * {ex.real(scope, 0)})")


def stencil(scope: Scope, arrays: list[str]) -> Lines:
    inner, margin = scope.read_only(), scope.rng.randint(0, 2)
    head, i = header(scope, inner, margin)
    target = scope.rng.choice(arrays)
    sources = arrays if scope.chance(0.2) else [array for array in arrays if array != target]
    value = " + ".join(term(inner, sources, i, margin) for _ in range(scope.rng.randint(1, 3)))
    guard = f"if ({ex.condition(inner, 0)}) " if scope.chance(0.15) else ""
    return braced(head, [f"{guard}{target}[{i}] {scope.pick('=', '=', '+=')} {value};"])


def assembly(scope: Scope, arrays: list[str]) -> Lines:
    """Nested loops, some of uneven length, that fill an array or add to it."""
    inner, j = scope.read_only(), scope.name("j")
    head, i = header(scope, inner)
    target, *sources = scope.rng.sample(arrays, len(arrays))
    low, high = scope.rng.choice(((f"{i} + 1", "n"), ("0", i), ("0", "m"), (f"table[{i}]", "m + 2"), (i, f"{i} + 1")))
    value = f"0.1 * ({term(inner, sources, i, 0)}) * ({term(inner, sources, j, 0)})"
    updates = scope.pick(f"{target}[{i}] += {value};", f"{target}[{j}] -= {value};",
                         f"{target}[table[{j}]] += {value}; {target}[{i}] += 0.1 * x[{j}];")
    start = [f"{target}[{i}] = {ex.real(inner, 0)};"] if scope.chance(0.4) else []
    return braced(head, [*start, f"for (int {j} = {low}; {j} < {high}; ++{j}) {{ {updates} }}"])


def search(scope: Scope, arrays: list[str]) -> Lines:
    inner, best, place, key = scope.read_only(), scope.name("s"), scope.name("k"), scope.name("e")
    head, i = header(scope, inner)
    update = scope.pick(f"if ({key} {scope.pick('<', '>', '<=')} {best}) {{ {best} = {key}; {place} = {i}; }}",
                        f"{best} = std::fmax({best}, {key});", f"{best} = std::min<double>({best}, {key});",
                        f"if (c[{i}] > c[{place}]) {{ {place} = {i}; {best} = {key}; }}")
    skip = [f"if ({ex.condition(inner, 0)}) continue;"] if scope.chance(0.25) else []
    body = [*skip, f"const double {key} = 0.37 * x[{i}] + {term(inner, arrays, i, 0)};", update]
    return [f"double {best} = 0.11 * a; int {place} = 0;", *braced(head, body),
            f"{scope.rng.choice(arrays)}[{place}] += 0.5 * {best};"]


def sweeps(scope: Scope, arrays: list[str]) -> Lines:
    rules = [(5, lambda s: stencil(s, arrays)), (2, lambda s: assembly(s, arrays)), (1.5, lambda s: search(s, arrays))]
    return [line for _ in range(scope.rng.randint(1, 3)) for line in apply_any(scope, rules)]


def sweeping_body(scope: Scope, result: str) -> Lines:
    vectors = [scope.name("w") for _ in range(3)]
    starts = (f"x, x + {LENGTH}", f"c, c + {LENGTH}", f"{LENGTH}, double(a)")
    lines = [f"std::vector<double> {vector}({scope.pick(*starts)});" for vector in vectors]
    arrays = list(vectors)
    if scope.chance(0.25):
        # Two pointers into one array, at a distance that is known only when the program runs.
        pool, *arrays = (scope.name("w") for _ in range(3))
        lines += [f"std::vector<double> {pool}(3 * {LENGTH}, x[1]);",
                  f"double *{arrays[0]} = {pool}.data() + 2, *{arrays[1]} = {pool}.data() + m * m * m % 30;"]
        arrays.append(vectors[0])
    if scope.chance(0.5):
        inner, t = scope.child(), scope.name("t")
        first, second = scope.rng.sample(vectors, 2)
        turn = scope.pick("", f"{first}.swap({second});", f"{first} = {second};",
                          f"{first} = std::vector<double>({second}.rbegin(), {second}.rend());")
        lines += braced(f"for (int {t} = 0; {t} < m; ++{t}) {{", [*sweeps(inner, arrays), turn])
    lines += sweeps(scope, arrays)
    for array in scope.rng.sample(arrays, 2):
        lines.append(f"{result} += std::sin(checksum(&{array}[0], {LENGTH}));")
    return lines
