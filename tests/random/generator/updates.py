"""Statements of one line that change variables, pointers and containers."""

from . import expressions as ex
from .scope import Lines, Rule, Scope


def target(scope: Scope) -> str:
    return ex.variable(scope, write=True)


def change(scope: Scope) -> str:
    """An assignment, as an expression."""
    operator = scope.pick("=", "=", "=", "+=", "+=", "-=", "*=", "/=")
    if operator == "/=":
        return ex.fill(scope, f"{target(scope)} /= 1.1 + square(@)")
    return f"{target(scope)} {operator} {ex.bounded(scope) if operator == '*=' else ex.moderate(scope)}"


def assignment(scope: Scope) -> Lines:
    return [change(scope) + ";"]


def unusual_assignment(scope: Scope) -> Lines:
    a, b, test = target(scope), target(scope), ex.condition(scope, 0)
    return [scope.pick(
        f"{a} = {b};", f"std::swap({a}, {b});", f"std::swap({a}, {b});", f"{a} = {change(scope)};", f"{a} += 1;",
        f"({test} ? {a} : {b}) += {ex.bounded(scope)};", f"{test} ? ({change(scope)}) : ({change(scope)});",
        f"{change(scope)}, {change(scope)};", f"{a} = std::exchange({b}, {ex.bounded(scope)});", f"{a}--;",
        f"if ({b} {scope.pick('<', '>')} {a}) {a} = {b};",
    )]


def single_assignment(scope: Scope) -> Lines:
    if not scope.floats:
        return []
    return [f"{scope.rng.choice(scope.floats)} {scope.pick('=', '+=', '*=')} std::sin({ex.single(scope)});"]


def integer_assignment(scope: Scope) -> Lines:
    names = [integer.text for integer in scope.integers if integer.writable]
    if not names:
        return []
    name = scope.rng.choice(names)
    return [f"{name} = {scope.pick(f'({name} + 1) % 4', ex.index(scope, 4))};"]


def rebinding(scope: Scope) -> Lines:
    if not scope.pointers:
        return []
    pointer = scope.rng.choice(scope.pointers)
    return [f"{pointer.text} = {ex.window(scope, scope.rng.choice(pointer.targets))};"]


def pair_update(scope: Scope) -> Lines:
    if not scope.pairs:
        return []
    a, b = scope.rng.choices(scope.pairs, k=2)
    value = ex.pair(scope)
    return [scope.pick(f"{a} = {value};", f"{a} += {value};", f"std::swap({a}, {b});", f"{a}.mix({b});")]


def call(scope: Scope) -> Lines:
    text = ex.call(scope, scope.rng.choice(scope.functions)) if scope.functions else ""
    return [scope.pick("", f"{target(scope)} = ", f"{target(scope)} += ") + text + ";"] if text else []


def algorithm(scope: Scope) -> Lines:
    if not scope.writable_spans():
        return []
    out = ex.window(scope, scope.rng.choice(scope.writable_spans()))
    source, other = (ex.window(scope, span) for span in scope.rng.choices(scope.spans, k=2))
    count = scope.pick("4", "3", f"(1 + {ex.index(scope, 4)})")
    written, read = f"{out}, {out} + {count}", f"{source}, {source} + {count}"
    e, t, result = scope.name("e"), scope.name("t"), target(scope)
    return [ex.fill(scope, scope.pick(
        f"std::fill({written}, double(@));",
        f"std::reverse({written});",
        f"std::{scope.pick('sort', 'stable_sort')}({written});",
        f"std::memmove({out}, {out} + 1, 3 * sizeof(double));",
        f"std::rotate({out}, {out} + 1, {out} + {count});",
        f"std::partial_sum({written}, {out});",
        f"std::adjacent_difference({written}, {out});",
        f"std::transform({written}, {out}, [&](double {e}) -> double {{ return std::sin({e} * @); }});",
        f"std::for_each({written}, [&](double& {e}) {{ {e} *= std::cos(@); }});",
        f"{{ double {t}[4] = {{}}; std::copy({read}, {t}); std::swap_ranges({t}, {t} + 4, {out}); }}",
        f"std::copy({out} + 1, {out} + 4, {out});",
        f"std::copy_backward({out}, {out} + 3, {out} + 4);",
        f"{result} = 0.3 * std::accumulate({read}, double(@));",
        f"{result} = std::sin(std::inner_product({read}, {other}, double(0)));",
        f"{result} = *std::{scope.pick('min', 'max')}_element({read});",
    ), 0)]


def vector_update(scope: Scope) -> Lines:
    if not scope.may_resize or not (scope.vectors or scope.nested_vectors):
        return []
    rows = [ex.item(scope, nested) for nested in scope.nested_vectors]
    v, other = scope.rng.choices(scope.vectors + rows, k=2)
    size = f"1 + {ex.index(scope, 6)}"
    return [ex.fill(scope, scope.pick(
        f"if ({v}.size() < 12) {v}.push_back(@);", f"if ({v}.size() < 12) {v}.push_back({v}[0]);",
        f"if ({v}.size() < 12) {v}.insert({v}.begin(), double(@));",
        f"if ({v}.size() > 1) {v}.pop_back();", f"if ({v}.size() > 1) {v}.erase({v}.begin());",
        f"{v}.resize({size});", f"{v}.resize({size}, double(@));", f"{v}.assign({size}, double(@));",
        f"{v}.reserve({size});", f"{v}.swap({other});", f"{v} = {other};", f"{v} = {{@, @}};",
        f"{v}.clear(), {v}.emplace_back(0.5);", f"{v} = std::vector<double>({other});",
        f"if (&{v} != &{other}) std::swap({v}, {other});",
    ))]


def outer_vector_update(scope: Scope) -> Lines:
    if not scope.may_resize or not (scope.nested_vectors or scope.pair_vectors):
        return []
    v = scope.rng.choice(scope.nested_vectors + scope.pair_vectors)
    value = ex.pair(scope) if v in scope.pair_vectors else ex.fill(scope, "std::vector<double>{@, @}")
    return [scope.pick(
        f"if ({v}.size() < 6) {v}.push_back({value});", f"if ({v}.size() < 6) {v}.push_back({v}[0]);",
        f"if ({v}.size() > 1) {v}.pop_back();", f"{v}.resize(1 + {ex.index(scope, 4)}, {value});",
        f"{ex.item(scope, v)} = {value};", f"std::reverse({v}.begin(), {v}.end());",
    )]


RULES: list[tuple[float, Rule]] = [
    (10, assignment), (2.5, unusual_assignment), (5, single_assignment), (2, integer_assignment), (4, rebinding),
    (3, pair_update), (6, call), (1.2, algorithm), (6, vector_update), (4, outer_vector_update),
]
