"""Expressions without side effects. Every math function gets an argument inside its domain."""

from .scope import POINTER_SIZE, Function, Integer, Scope, Span

BOUNDED = ("std::sin(@)", "std::cos(@)", "std::tanh(@)", "std::atan(@)")
COMMON = BOUNDED + (
    "std::exp(-0.3 * square(@))", "std::exp(std::sin(@))", "std::log(1.2 + square(@))", "std::sqrt(0.6 + square(@))",
    "std::fabs(@)", "std::abs(@)", "(-@)", "square(@)", "(1.0 / (1.0 + std::exp(-@)))",
)
RARE = (
    "std::erf(@)", "std::erfc(@)", "std::asinh(@)", "std::log1p(square(@))", "std::expm1(std::cos(@))",
    "std::cbrt(1.5 + std::sin(@))", "std::tan(std::sin(@))", "std::asin(0.8 * std::sin(@))",
    "std::acos(0.8 * std::cos(@))", "std::atanh(0.7 * std::sin(@))", "std::acosh(1.5 + square(@))",
    "std::sinh(std::sin(@))", "std::cosh(std::cos(@))", "std::exp2(std::sin(@))", "std::log2(2.0 + std::sin(@))",
    "std::log10(2.0 + std::cos(@))", "std::pow(@, 2)", "std::pow(std::sin(@), 3.0)", "std::floor(@ + 0.3137)",
    "std::ceil(@ + 0.3137)", "std::fmod(@, 0.7319)", "std::pow(1.7, std::sin(@))",
    "std::clamp<double>(@, -0.613, 0.817)",
)
ARITHMETIC = ("(@ + @)", "(@ - @)", "(@ * @)", "(@ * @)", "(@ / (1.3 + square(@)))")
BINARY = (
    "std::max<double>(@, @)", "std::min<double>(@, @)", "std::fmax(@, @)", "std::fmin(@, @)",
    "std::atan2(@, 1.5 + std::sin(@))", "std::hypot(@, 1.5 + std::cos(@))", "std::pow(1.5 + std::sin(@), std::cos(@))",
    "std::copysign(@, @ + 0.0137)", "std::fma(@, @, @)",
)


def fill(scope: Scope, pattern: str, depth: int = 1) -> str:
    """Replaces each @ with a new expression."""
    first, *rest = pattern.split("@")
    return first + "".join(real(scope, depth) + piece for piece in rest)


def constant(scope: Scope) -> str:
    if scope.chance(0.1):
        return scope.pick("0.0", "1.0", "2.0", "(-1.0)")
    value = scope.rng.randint(10, 150) / 100
    return f"(-{value})" if scope.chance(0.25) else str(value)


def recent(scope: Scope, integers: list[Integer]) -> Integer:
    """Favours the innermost loop's counter."""
    return integers[-1] if scope.chance(0.5) else scope.rng.choice(integers[-3:])


def integer(scope: Scope) -> str:
    """An int that is small and not negative."""
    if not scope.integers or scope.chance(0.15):
        return str(scope.rng.randint(0, 5))
    first, second = (recent(scope, scope.integers).text for _ in range(2))
    return scope.pick(first, first, f"({first} + {second})", f"({first} + 1)", f"(3 * {first} + 2)", f"({first} / 2)")


def index(scope: Scope, size: int) -> str:
    """An int in [0, size): affine in the counters where their bounds allow, else wrapped, gathered or constant."""
    rng = scope.rng
    fitting = [i for i in scope.integers if i.bound <= size]
    if fitting and scope.chance(0.7 if fitting[-1] == scope.integers[-1] else 0.25):
        chosen, other = recent(scope, fitting), rng.choice(fitting)
        forms = [chosen.text] * 4 + [f"{size - 1} - {chosen.text}"]
        if chosen.bound < size:
            forms.append(f"{chosen.text} + {rng.randint(1, size - chosen.bound)}")
        if chosen.bound * other.bound <= size:
            forms += [f"{other.text} * {chosen.bound} + {chosen.text}"] * 2
        return rng.choice(forms)
    if scope.tables and scope.chance(0.3):
        return f"{rng.choice(scope.tables)}[{index(scope, 24)}]" + ("" if size >= 8 else f" % {size}")
    if scope.integers and scope.chance(0.5):
        return f"{integer(scope)} % {size}"
    return str(rng.randrange(size))


def element(scope: Scope, span: Span) -> str:
    position = index(scope, span.size)
    return f"(*({span.data} + ({position})))" if scope.chance(0.08) else f"{span.text}[{position}]"


def window(scope: Scope, span: Span) -> str:
    """A pointer into the span with POINTER_SIZE elements after it."""
    if span.size == POINTER_SIZE or scope.chance(0.4):
        return span.data
    return f"({span.data} + ({index(scope, span.size - POINTER_SIZE + 1)}))"


def item(scope: Scope, vector: str) -> str:
    """An element of a vector whose size is not known."""
    wrapped = f"{vector}[{integer(scope)} % {vector}.size()]"
    return scope.pick(wrapped, wrapped, f"{vector}.back()", f"{vector}.front()", f"{vector}.at(0)")


def variable(scope: Scope, write: bool, stable: bool = False) -> str:
    """An lvalue. A stable one stays valid for as long as the scope, so a reference may be bound to it."""
    rng = scope.rng
    scalars = [s.text for s in scope.scalars if s.writable or not write]
    spans = scope.writable_spans() if write else scope.spans
    options = rng.choices(scalars, k=2) + [rng.choice(scalars[-2:])] if scalars else []
    if spans:
        options += [element(scope, span) for span in (rng.choice(spans), rng.choice(spans), spans[-1])]
    if scope.grids:
        options.append(f"{rng.choice(scope.grids)}[{index(scope, 3)}][{index(scope, 4)}]")
    if scope.pairs:
        options.append(rng.choice(scope.pairs) + scope.pick(".u", ".v"))
    if scope.vectors and not stable:
        options.append(item(scope, rng.choice(scope.vectors)))
    if scope.nested_vectors and not stable:
        options.append(item(scope, item(scope, rng.choice(scope.nested_vectors))))
    if scope.pair_vectors and not stable:
        options.append(item(scope, rng.choice(scope.pair_vectors)) + scope.pick(".u", ".v"))
    return rng.choice(options)


def pair(scope: Scope) -> str:
    if not scope.pairs or scope.chance(0.25):
        return fill(scope, "Pair(@, @)")
    first, second = scope.rng.choices(scope.pairs, k=2)
    return fill(scope, scope.pick(first, f"({first} + {second})", f"({first} * std::sin(@))", f"{first}.turned(@)"), 0)


def single(scope: Scope, depth: int = 2) -> str:
    """An expression of type float."""
    if depth == 0:
        return scope.rng.choice([*scope.floats, "0.75f", f"float({real(scope, 0)})"])
    first, second = single(scope, depth - 1), single(scope, depth - 1)
    return scope.pick(f"({first} * {second})", f"({first} - {second})", f"std::sin({first})",
                      f"std::exp(std::cos({first}))", f"std::log(2.0f + std::sin({first}))", fill(scope, "float(@)"))


def condition(scope: Scope, depth: int = 1) -> str:
    roll = scope.rng.random()
    if depth > 0 and roll < 0.2:
        return f"({condition(scope, 0)} {scope.pick('&&', '||')} {scope.pick('', '!')}({condition(scope, 0)}))"
    if scope.integers and roll < 0.5:
        return f"{integer(scope)} {scope.pick('% 2 == 0', '% 3 != 1', '< 2', '> 3', '== 1')}"
    # The offset keeps two routes to one value from being compared, which rounding alone would decide.
    right = scope.pick("0.2173", "-0.3191", real(scope, 0) + " + 0.0713")
    return f"{real(scope, depth)} {scope.pick('<', '>', '<=', '>=')} {right}"


def call(scope: Scope, function: Function) -> str:
    """A call whose arguments may overlap, or nothing if the scope has no memory to offer."""
    arguments = []
    for kind in function.parameters:
        if kind.endswith("*"):
            spans = scope.writable_spans() if kind == "double*" else scope.spans
            if not spans:
                return ""
            arguments.append(window(scope, scope.rng.choice(spans)))
        elif kind == "int":
            arguments.append(index(scope, 4))
        elif kind == "double&":
            arguments.append(variable(scope, write=True, stable=True))
        elif kind == "const double&":
            arguments.append(variable(scope, write=False, stable=True))
        else:
            arguments.append(real(scope, 0))
    return f"{function.name}({', '.join(arguments)})"


def leaf(scope: Scope) -> str:
    roll = scope.rng.random()
    if roll < 0.1:
        return constant(scope)
    if roll < 0.14:
        return f"(0.1 * {integer(scope)})"
    if roll < 0.35 and scope.floats:
        return f"double({scope.rng.choice(scope.floats)})"
    return variable(scope, write=False)


def real(scope: Scope, depth: int = 2) -> str:
    """An expression of type double, safe to use as an operand."""
    rng = scope.rng
    roll = rng.random()
    if depth == 0 or roll < 0.12:
        return leaf(scope)
    if roll < 0.2:
        return f"({condition(scope, 0)} ? {real(scope, depth - 1)} : {real(scope, depth - 1)})"
    pure = [function for function in scope.functions if function.pure]
    if roll < 0.3 and pure and (text := call(scope, rng.choice(pure))):
        return text
    if roll < 0.33 and scope.pairs:
        return f"{pair(scope)}.dot({rng.choice(scope.pairs)})"
    patterns = rng.choices((ARITHMETIC, COMMON, RARE, BINARY), (10, 6, 1, 1.5))[0]
    return fill(scope, rng.choice(patterns), depth - 1)


def bounded(scope: Scope, depth: int = 1) -> str:
    return fill(scope, scope.rng.choice(BOUNDED), depth)


def moderate(scope: Scope) -> str:
    """A value to store. In a loop it is mostly bounded, so that feedback does not blow up."""
    return bounded(scope) if scope.repeats > 1 and scope.chance(0.6) else real(scope)
