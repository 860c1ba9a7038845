"""What a statement may use at one point of a program."""

from __future__ import annotations

import copy
import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

Lines = list[str]

POINTER_SIZE = 4  # Every span has at least this many elements, so a pointer may be bound to any of them.


@dataclass(frozen=True)
class Scalar:
    text: str
    writable: bool = True


@dataclass(frozen=True)
class Integer:
    """An int in [0, bound)."""

    text: str
    bound: int
    writable: bool = False


@dataclass(frozen=True)
class Span:
    """Consecutive doubles that stay where they are. Containers and arrays are iterable; pointers are not."""

    text: str
    size: int
    writable: bool = True
    iterable: bool = False
    container: bool = False

    @property
    def data(self) -> str:
        return f"{self.text}.data()" if self.container else self.text


@dataclass(frozen=True)
class Pointer:
    """A pointer that may be rebound. Its targets are declared before it, so they outlive it."""

    text: str
    targets: tuple[Span, ...]


@dataclass(frozen=True)
class Function:
    """A helper or lambda. One with effects is only ever called as a statement, to keep the order defined."""

    name: str
    parameters: tuple[str, ...]
    pure: bool


@dataclass
class Scope:
    rng: random.Random
    numbers: itertools.count[int] = field(default_factory=itertools.count)
    scalars: list[Scalar] = field(default_factory=list)
    floats: list[str] = field(default_factory=list)
    integers: list[Integer] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    pointers: list[Pointer] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    grids: list[str] = field(default_factory=list)  # 3 by 4
    pairs: list[str] = field(default_factory=list)
    vectors: list[str] = field(default_factory=list)  # These three kinds are never empty.
    nested_vectors: list[str] = field(default_factory=list)
    pair_vectors: list[str] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    exits: list[str] = field(default_factory=list)  # Which of break, continue and return are allowed.
    use_float: bool = False
    may_resize: bool = True
    copyable: bool = True  # Whether a lambda may capture everything by value.
    depth: int = 0
    repeats: int = 1  # An upper bound on how often this point runs in one call of its function.

    def child(self) -> Scope:
        """A nested scope, whose declarations do not reach this one."""
        inner = copy.copy(self)
        for key, value in vars(self).items():
            if isinstance(value, list):
                setattr(inner, key, list(value))
        inner.depth += 1
        return inner

    def read_only(self) -> Scope:
        """A nested scope that can change nothing declared outside it."""
        inner = self.child()
        inner.scalars = [Scalar(scalar.text, False) for scalar in self.scalars]
        inner.integers = [Integer(integer.text, integer.bound) for integer in self.integers]
        inner.spans = [Span(s.text, s.size, False, s.iterable, s.container) for s in self.spans]
        inner.functions = [function for function in self.functions if function.pure]
        inner.floats, inner.pointers, inner.grids, inner.pairs, inner.exits = [], [], [], [], []
        inner.vectors, inner.nested_vectors, inner.pair_vectors = [], [], []
        return inner

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *options: str) -> str:
        return self.rng.choice(options)

    def writable_spans(self) -> list[Span]:
        return [span for span in self.spans if span.writable]


# A rule writes one construct, or nothing if the scope lacks what it needs.
Rule = Callable[[Scope], Lines]


def apply_any(scope: Scope, rules: Sequence[tuple[float, Rule]]) -> Lines:
    """Applies rules, drawn by weight, until one writes something."""
    while True:
        _, rule = scope.rng.choices(rules, [weight for weight, _ in rules])[0]
        if lines := rule(scope):
            return lines


def indent(lines: Lines) -> Lines:
    return ["    " + line for line in lines]


def braced(head: str, body: Lines, tail: str = "}") -> Lines:
    return [head, *indent(body), tail]
