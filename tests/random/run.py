#!/usr/bin/env python3
"""Compares Adjoin's gradients of random C++ programs with those from dual numbers.

Program k has the seed S + k, and `--seed THAT --count 1` checks it alone at the same points.
Exit status: 0 all agree, 1 Adjoin failed on some program, 2 wrong usage or a fault of the harness.
"""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checker import ALL_PRODUCTS, Checker, Failure, HarnessError, Outcome, write_original
from generator.program import Program, Traits, generate
from shrink import shrink


def executable(text: str) -> str:
    path = shutil.which(text)
    if path is None:
        raise argparse.ArgumentTypeError(f"{text} is not an executable")
    return os.path.abspath(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--adjoin", required=True, type=executable, metavar="PATH")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="the first program's seed (default: 0)")
    parser.add_argument("--count", type=int, default=100, metavar="N", help="how many programs (default: 100)")
    parser.add_argument("--cxx", type=executable, default="c++", help="the compiler (default: c++)")
    parser.add_argument("--flags", default="", help="flags for generated code; write one alone as --flags=-O2")
    parser.add_argument("--diff-flags", default="", help="more options for adjoin diff")
    parser.add_argument("--products", action="store_true",
                        help="also check the jvp against the gradient, and that the hvp is right and symmetric")
    parser.add_argument("--jobs", type=int, default=1, metavar="J", help="batches checked at once (default: 1)")
    parser.add_argument("--batch", type=int, default=100, metavar="B",
                        help="programs in one file (default: 100); with 1, Adjoin's analyses are at their sharpest")
    parser.add_argument("--keep", type=Path, default=Path("random-failures"), metavar="DIR",
                        help="where failing programs go (default: random-failures)")
    parser.add_argument("--shrink", action="store_true", help="shrink the first failure of each kind")
    options = parser.parse_args()
    if options.seed < 0 or min(options.count, options.jobs, options.batch) < 1:
        parser.error("--seed must not be negative, and --count, --jobs and --batch must be positive")
    return options


def make_batches(first_seed: int, count: int, size: int) -> list[list[Program]]:
    groups: defaultdict[Traits, list[Program]] = defaultdict(list)
    for program in map(generate, range(first_seed, first_seed + count)):
        groups[program.traits].append(program)
    batches = [group[start:start + size] for group in groups.values() for start in range(0, len(group), size)]
    return sorted(batches, key=lambda batch: batch[0].seed)


def report(failure: Failure, keep: Path) -> None:
    label = f"{failure.programs[0].seed}{'' if len(failure.programs) == 1 else '-batch'}"
    folder = keep / f"{failure.kind}-{label}"
    folder.mkdir(parents=True, exist_ok=True)
    write_original(failure.programs, folder)
    (folder / "failure.txt").write_text(f"adjoin diff programs.hpp -f f --wrt x,y,a\n{failure.message}\n")
    summary = failure.message.partition("\n")[0]
    print(f"seed {label}: {failure.kind}: {summary} (kept in {folder})", flush=True)


def check_all(options: argparse.Namespace, checker: Checker) -> Outcome:
    total = Outcome()
    seen: set[str] = set()
    pool = ThreadPoolExecutor(options.jobs)
    try:
        for outcome in pool.map(checker.check, make_batches(options.seed, options.count, options.batch)):
            total.add(outcome)
            for failure in outcome.failures:
                wanted = options.shrink and failure.signature not in seen
                seen.add(failure.signature)
                report(shrink(checker, failure) if wanted else failure, options.keep)
    finally:
        pool.shutdown(cancel_futures=True)
    return total


def main() -> int:
    options = parse_arguments()
    start = time.monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="adjoin-random-") as folder:
            flags, diff_flags = shlex.split(options.flags), shlex.split(options.diff_flags)
            diff_flags += [ALL_PRODUCTS] if options.products else []
            total = check_all(options, Checker(options.adjoin, options.cxx, flags, diff_flags, Path(folder)))
    except HarnessError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for signature, count in Counter(failure.signature for failure in total.failures).most_common():
        print(f"{count:6} {signature}")
    points = total.points
    print(f"{options.count} programs in {time.monotonic() - start:.0f} s, {len(total.failures)} failures, "
          f"{total.loops_in_lanes} loops in lanes.\n"
          f"Points: {points['ok']} agree, {points['wrong']} differ, {points['tie']} skipped near a tie, "
          f"{points['unstable']} skipped as too large or ill-conditioned.")
    return 1 if total.failures else 0


if __name__ == "__main__":
    sys.exit(main())
