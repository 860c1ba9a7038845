"""Loops of every shape. All that makes a loop end is on its first and last lines, and its body cannot change that."""

from collections.abc import Callable

from . import expressions as ex
from .scope import Integer, Lines, Rule, Scalar, Scope, braced

MOST_REPEATS = 160


def trip_count(scope: Scope, longest: int) -> tuple[str, int]:
    """A limit and its largest value."""
    longest = max(1, min(longest, MOST_REPEATS // scope.repeats))
    variables = [i for i in scope.integers if not i.writable and 1 < i.bound <= longest + 1]
    if variables and scope.chance(0.55):
        chosen = max(variables, key=lambda i: i.bound) if scope.chance(0.5) else scope.rng.choice(variables)
        return chosen.text, chosen.bound - 1
    count = scope.rng.randint(0 if scope.chance(0.2) else 1, longest)
    return str(count), count


def counted(scope: Scope, inner: Scope, longest: int, plain: float = 0.3) -> tuple[str, str]:
    """The first and last line of a loop over an integer, which is declared in `inner`."""
    i, j = scope.name("i"), scope.name("j")
    n, most = trip_count(scope, longest)
    step = scope.rng.randint(2, 3)
    shapes = (
        f"for (int {i} = 0; {i} < {n}; ++{i}) {{",
        f"for (int {i} = 1; {i} < {n}; {i}++) {{",
        f"for (int {i} = 0; {i} <= {n} - 1; {i} += 1) {{",
        f"for (int {i} = 0; {i} != {n}; ++{i}) {{",
        f"for (int {i} = 0; {i} + 1 < {n}; ++{i}) {{",
        f"for (int {i} = {ex.integer(scope)}; {n} > {i}; ++{i}) {{",
        f"for (int {i} = {scope.pick('0', '1')}; {i} < {n}; {i} += {step}) {{",
        f"for (int {i} = {n} - 1; {i} >= 0; --{i}) {{",
        f"for (int {i} = {n} - 1; {i} > 0; {i} -= {step}) {{",
        f"for (int {i} = {n}; {i}-- > 0;) {{",
        f"for (int {i} = 1; {i} < {n}; {i} *= 2) {{",
        f"for (int {i} = 0, {j} = {n} - 1; {i} < {j}; ++{i}, --{j}) {{",
        f"for (int {j} = -2; {j} < {n} - 2; ++{j}) {{ const int {i} = {j} + 2;",
        f"for (unsigned {j} = 0; {j} < unsigned({n}); ++{j}) {{ const int {i} = int({j});",
        f"for (unsigned {j} = {n}; {j} != 0; --{j}) {{ const int {i} = int({j} - 1);",
        f"for (std::size_t {j} = 0; {j} < std::size_t({n}); {j} += {step}) {{ const int {i} = int({j});",
        f"for (std::size_t {j} = {n}; {j}-- > 0;) {{ const int {i} = int({j});",
        f"for (long {j} = {n}; {j} >= 1; {j}--) {{ const int {i} = int({j} - 1);",
        f"{{ int {i} = -1; while (++{i} < {n}) {{",
        f"{{ int {j} = 0; while ({j} < {n}) {{ const int {i} = {j}++;",
        f"{{ int {i} = -1; while (true) {{ if (++{i} >= {n}) break;",
        f"{{ int {i} = 0; do {{",
        f"for (int {i} = 0; {i} < {n} && {ex.condition(scope, 0)}; ++{i}) {{",
    )
    head = shapes[0] if scope.chance(plain) else scope.rng.choice(shapes)
    inner.integers.append(Integer(i, max(most, 1)))
    inner.repeats *= max(most, 1)
    if head.endswith("do {"):
        return head, f"}} while (++{i} < {n}); }}"
    return head, "} }" if head.startswith("{") else "}"


def over_span(scope: Scope, inner: Scope) -> tuple[str, str]:
    """The first and last line of a pointer loop or range-for, whose element is declared in `inner`."""
    span = scope.rng.choice(scope.spans)
    writable = span.writable and span in inner.spans
    kind = "double" if writable else "const double"
    e = scope.name("e")
    if span.iterable:
        inner.repeats *= span.size
        by_value = scope.chance(0.3)
        inner.scalars.append(Scalar(e, writable or by_value))
        return f"for ({'double' if by_value else kind + '&'} {e} : {span.text}) {{", "}"
    n, most = trip_count(scope, span.size)
    inner.repeats *= max(most, 1)
    inner.scalars.append(Scalar(f"(*{e})", writable))
    # The span may be a pointer that the body rebinds, so both ends are read once.
    end = scope.name("end")
    if scope.chance(0.3):
        return f"for ({kind} *{end} = {span.data}, *{e} = {end} + {n}; {e} != {end};) {{ --{e};", "}"
    return f"for ({kind} *{e} = {span.data}, *{end} = {e} + {n}; {e} {scope.pick('!=', '<')} {end}; ++{e}) {{", "}"


def over_vector(scope: Scope, inner: Scope) -> tuple[str, str]:
    vector, e = scope.rng.choice(scope.vectors), scope.name("e")
    inner.may_resize = False
    inner.repeats *= 8
    head, text = scope.rng.choice((
        (f"for (double& {e} : {vector}) {{", e),
        (f"for (std::size_t {e} = 0; {e} < {vector}.size(); ++{e}) {{", f"{vector}[{e}]"),
        (f"for (auto {e} = {vector}.rbegin(); {e} != {vector}.rend(); ++{e}) {{", f"(*{e})"),
    ))
    inner.scalars.append(Scalar(text))
    return head, "}"


def loop(body: Rule) -> Callable[[Scope], Lines]:
    """The rule for a loop around what `body` writes."""
    def write(scope: Scope) -> Lines:
        inner = scope.child()
        inner.exits += ["break", "continue"]
        if scope.vectors and scope.repeats <= 20 and scope.chance(0.25):
            head, tail = over_vector(scope, inner)
        elif scope.spans and scope.repeats <= 20 and scope.chance(0.2):
            head, tail = over_span(scope, inner)
        else:
            head, tail = counted(scope, inner, 20 if scope.chance(0.15) else 4)
        return braced(head, body(inner), tail)
    return write
