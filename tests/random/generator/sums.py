"""Loops whose iterations meet only in a sum, which Adjoin reverses at once and runs in lanes, and near misses."""

from . import declarations, loops, statements, updates
from . import expressions as ex
from .scope import Integer, Lines, Scalar, Scope, Span, apply_any, braced


def fill_scratch(scope: Scope, scratch: Span) -> Lines:
    """Overwrites all of the scratch array, or leaves some of what the previous iteration wrote."""
    i, inner = scope.name("i"), scope.child()
    inner.integers.append(Integer(i, scratch.size))
    first, limit, guard, operator = "0", str(scratch.size), "", "="
    match scope.rng.randrange(14):
        case 0:
            first = "1"
        case 1:
            limit = ex.index(scope, scratch.size + 1)
        case 2:
            guard = f"if ({ex.condition(inner, 0)}) "
        case 3:
            operator = "+="
        case 4:
            inner.spans += [scratch] * 3
        case 5:
            guard = f"if ({ex.condition(inner, 0)}) break; else "
        case 6:
            return [f"{scratch.text}[{k}] = {ex.real(scope, 1)};" for k in range(scratch.size - scope.chance(0.3))]
        case 7:
            return [f"std::fill({scratch.data}, {scratch.data} + {limit}, double({ex.real(scope, 1)}));"]
    store = f"{guard}{scratch.text}[{i}] {operator} {ex.real(inner)};"
    return [f"for (int {i} = {first}; {i} < {limit}; ++{i}) {store}"]


def inner_loop(scope: Scope) -> Lines:
    """A sum, product, extremum or recurrence within one iteration."""
    name, inner = scope.name("s"), scope.child()
    start = f"double {name} = {scope.pick('0.0', '1.0', ex.real(scope, 0))};"
    head, tail = loops.counted(scope, inner, 6, plain=0.7)
    value, e = ex.real(inner), scope.name("e")
    step = scope.pick(
        f"{name} += {value};", f"{name} += {value};", f"{name} *= std::cos({value});",
        f"{name} = 0.6 * {name} + {value};", f"{name} = std::max<double>({name}, {value});",
        f"{{ const double {e} = {value}; if ({e} < {name}) {name} = {e}; }}",
    )
    early = [f"if ({ex.condition(inner, 0)}) {scope.pick('break', 'continue')};"] if scope.chance(0.15) else []
    scope.scalars.append(Scalar(name))
    return [start, *braced(head, [*early, step], tail)]


def addition(scope: Scope, totals: list[str]) -> Lines:
    total = scope.rng.choice(totals)
    term = ex.single(scope) if total.startswith("f") else ex.real(scope)
    line = scope.pick(*[f"{total} += {term};"] * 4, f"{total} -= {term};", f"{total} = {term} + {total};")
    if scope.chance(0.04):
        line = scope.pick(f"{total} = {term} - {total};", f"{total} += {term} * std::cos({total});")
    if scope.chance(0.25):
        return braced(f"if ({ex.condition(scope)}) {{", [line])
    if scope.chance(0.15):
        inner = scope.child()
        head, tail = loops.counted(scope, inner, 4, plain=0.7)
        return braced(head, addition(inner, totals), tail)
    return [line]


def iteration(outer: Scope, scope: Scope, scratch: Span | None, totals: list[str]) -> Lines:
    local = scope.name("s")
    lines = [f"double {local} = {ex.real(scope)};"]
    scope.scalars.append(Scalar(local))
    if scratch:
        lines += fill_scratch(scope, scratch)
        scope.spans += [scratch] * 2
    for _ in range(scope.rng.randint(0, 2)):
        lines += apply_any(scope, [
            (3, inner_loop), (2, declarations.scalar), (3, lambda s: statements.block(s, 1)), (1, statements.leave),
            (1, statements.branch), (0.5, declarations.pointer),
        ])
    for _ in range(scope.rng.randint(1, 2)):
        lines += addition(scope, totals)
    if outer.writable_spans() and scope.chance(0.2):
        output = ex.element(scope, scope.rng.choice(outer.writable_spans()))
        lines.append(f"{output} {scope.pick('=', '+=')} {ex.bounded(scope)};")
    return lines


def sum_loop(scope: Scope, result: str) -> Lines:
    """Declares the sums, runs the loop, and folds the sums into `result`."""
    totals = [scope.name("f" if scope.use_float else "total") for _ in range(1 + scope.chance(0.25))]
    kind = "float" if scope.use_float else "double"
    lines = [f"{kind} {total} = {scope.pick('0', '0', f'{kind}({ex.real(scope, 1)})')};" for total in totals]
    scratch = None
    if scope.chance(0.45):
        lines += declarations.array(scope)
        scratch = scope.spans.pop()
    inner = scope.read_only()
    inner.exits = ["continue"] * 6 + ["break", "return"]
    head, tail = loops.over_span(scope, inner) if scope.chance(0.1) else loops.counted(scope, inner, 20, plain=0.55)
    lines += braced(head, iteration(scope, inner, scratch, totals), tail)
    if scratch and scope.chance(0.25):
        scope.spans.append(scratch)
    if scope.chance(0.3):
        lines += updates.assignment(scope)
    for total in totals:
        lines.append(ex.fill(scope, scope.pick(
            f"{result} += {total};", f"{result} -= 0.5 * {total};", f"{result} += {total} * @;",
            f"{result} += std::log(1.0 + square({total}));", f"{result} *= std::cos(0.1 * {total});",
        ), 0))
        if not scope.use_float and scope.chance(0.3):
            scope.scalars.append(Scalar(total))
    return lines
