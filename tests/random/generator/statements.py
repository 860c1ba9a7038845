"""Blocks and the control flow that nests them."""

from . import declarations, loops, updates
from . import expressions as ex
from .scope import Function, Integer, Lines, Rule, Scalar, Scope, apply_any, braced

DEEPEST = 3


def block(scope: Scope, count: int = 0) -> Lines:
    """Writes `count` statements, or a few."""
    lines = []
    for _ in range(count or scope.rng.randint(1, 3)):
        lines += apply_any(scope, SIMPLE + NESTING if scope.depth < DEEPEST else SIMPLE)
    return lines


def declaration(scope: Scope) -> Lines:
    return apply_any(scope, declarations.RULES)


def update(scope: Scope) -> Lines:
    return apply_any(scope, updates.RULES)


def condition(scope: Scope) -> str:
    if scope.chance(0.2):
        return f"{ex.condition(scope, 0)} {scope.pick('&&', '||')} ({updates.change(scope)}) > 0.1931"
    return ex.condition(scope)


def leave(scope: Scope) -> Lines:
    if not scope.exits:
        return []
    keyword = scope.rng.choice(scope.exits)
    if keyword == "return":
        return [f"if ({ex.condition(scope, 0)} && {ex.condition(scope, 0)}) return double({ex.real(scope)});"]
    return [f"if ({condition(scope)}) {keyword};"]


def branch(scope: Scope) -> Lines:
    head, inner = f"if ({condition(scope)}) {{", scope.child()
    body = block(inner)
    if scope.exits and scope.chance(0.15):
        keyword = scope.rng.choice(scope.exits)
        body.append(f"return double({ex.real(inner)});" if keyword == "return" else keyword + ";")
    lines = braced(head, body)
    if scope.chance(0.4):
        lines[-1:] = braced("} else {", block(scope.child()))
    return lines


def switch(scope: Scope) -> Lines:
    labels = [f"case {value}" for value in range(4)] + ["default"]
    body = []
    for label in scope.rng.sample(labels, scope.rng.randint(2, 3)):
        inner = scope.child()
        inner.exits.append("break")
        body += braced(f"{label}: {{", block(inner, 1), scope.pick("} break;", "}"))
    return braced(f"switch ({ex.index(scope, 5)}) {{", body)


def attempt(scope: Scope) -> Lines:
    inner, caught = scope.child(), scope.name("e")
    inner.exits += ["throw 1", "throw 2", "throw 0.5f"]
    checked = f"{updates.target(inner)} += checked({ex.bounded(inner)}, {ex.condition(inner, 0)});"
    lines = braced("try {", block(inner) + leave(inner) + [checked] + block(inner, 1))
    if scope.chance(0.5):
        handler = scope.child()
        handler.integers.append(Integer(caught, 3))
        lines[-1:] = braced(f"}} catch ([[maybe_unused]] int {caught}) {{", block(handler, 1))
    lines[-1:] = braced("} catch (...) {", block(scope.child(), 1))
    return lines


def closure(scope: Scope) -> Lines:
    name, parameter, local = scope.name("l"), scope.name("s"), scope.name("s")
    pure = scope.chance(0.5)
    inner = scope.read_only() if pure else scope.child()
    inner.exits, inner.may_resize, inner.repeats = ["return"], False, 40
    if not pure:
        inner.exits += [keyword for keyword in scope.exits if keyword.startswith("throw")]
    inner.scalars.append(Scalar(parameter))
    capture = "=" if pure and scope.copyable and scope.chance(0.4) else "&"
    body = [f"double {local} = {ex.real(inner, 1)};"]
    inner.scalars.append(Scalar(local))
    body += block(inner)
    scope.functions.append(Function(name, ("double",), pure))
    return braced(f"auto {name} = [{capture}](double {parameter}) -> double {{", body,
                  f"return {ex.bounded(inner)}; }};")


SIMPLE: list[tuple[float, Rule]] = [(3, declaration), (9, update), (1.2, leave)]
NESTING: list[tuple[float, Rule]] = [
    (3.2, loops.loop(block)), (1.5, branch), (0.4, switch), (0.4, closure), (0.35, attempt),
]
