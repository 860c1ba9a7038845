"""Makes a failing program smaller by deleting lines and blocks for as long as it fails in the same way."""

import re
from collections.abc import Sequence
from dataclasses import replace

from checker import Checker, Failure, HarnessError
from generator.program import ENTRY

NAME = re.compile(r"\b(?!(?:log10|log2|exp2|expm1|atan2)\b)[a-z]+\d+\b")


def block_end(lines: Sequence[str], first: int) -> int:
    """One past the line that closes what line `first` opens."""
    depth = 0
    for last in range(first, len(lines)):
        depth += lines[last].count("{") - lines[last].count("}")
        if depth <= 0:
            break
    return last + 1


def keeps_declarations(lines: Sequence[str], deleted: Sequence[int]) -> bool:
    """Whether every name still in use is still declared. Asking the compiler would take far longer."""
    declared_at: dict[str, int] = {}
    for number, line in enumerate(lines):
        for name in NAME.findall(line):
            if declared_at.setdefault(name, number) in deleted and number not in deleted:
                return False
    return True


def deletions(lines: Sequence[str], first: int) -> list[Sequence[int]]:
    """The statement that starts at `first`, and then only the lines that open and close it."""
    line = lines[first].strip()
    if line.startswith(("}", ENTRY)) or line.count("}") > line.count("{"):
        return []
    end = block_end(lines, first)
    options: list[Sequence[int]] = [range(first, end)]
    if end - first > 2 and line.startswith(("if", "for", "{")):
        options.append((first, end - 1))
    return [option for option in options if keeps_declarations(lines, option)]


def without(checker: Checker, failure: Failure, deleted: Sequence[int]) -> Failure | None:
    program = failure.programs[0]
    lines = tuple(line for number, line in enumerate(program.lines) if number not in deleted)
    try:
        outcome = checker.attempt([replace(program, lines=lines)], run=failure.kind in ("wrong", "crash"))
    except HarnessError:  # What is left is not valid C++.
        return None
    return next((found for found in outcome.failures if found.signature == failure.signature), None)


def shrink(checker: Checker, failure: Failure) -> Failure:
    """Goes from the last line up, so that uses are deleted before their declarations are tried."""
    if len(failure.programs) != 1:
        return failure
    for first in reversed(range(len(failure.programs[0].lines))):
        for deleted in deletions(failure.programs[0].lines, first):
            if smaller := without(checker, failure, deleted):
                failure = smaller
                break
    return failure
