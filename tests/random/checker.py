"""Differentiates, compiles and runs a batch of programs, and finds which of them fail."""

import re
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import sources
from generator.program import Program

SECONDS_ALLOWED = 300
ALL_PRODUCTS = "--emit=grad,jvp,hvp"


class HarnessError(Exception):
    """A fault of the generator or the tools, not of Adjoin."""


@dataclass(frozen=True)
class Failure:
    kind: str  # refusal, adjoin-crash, compile-error, warning, crash or wrong
    message: str
    programs: tuple[Program, ...]

    @property
    def signature(self) -> str:
        """What failures with one cause are likely to share."""
        if self.kind in ("wrong", "crash"):
            return self.kind
        text = re.sub(r"^.*?(error|warning): ", "", self.message.partition("\n")[0])
        return self.kind + ": " + re.sub(r"'[^']*'|‘[^’]*’|\d+", "_", text)


@dataclass
class Outcome:
    failures: list[Failure] = field(default_factory=list)
    points: Counter[str] = field(default_factory=Counter)
    loops_in_lanes: int = 0  # Shows whether the programs still reach the tuned path.

    def add(self, other: "Outcome") -> None:
        self.failures += other.failures
        self.points += other.points
        self.loops_in_lanes += other.loops_in_lanes


def execute(command: Sequence[str | Path], folder: Path) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace",
                              timeout=SECONDS_ALLOWED)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, -1, "", f"no result after {SECONDS_ALLOWED} seconds")
    except OSError as error:
        raise HarnessError(f"cannot run {command[0]}: {error.strerror}") from error


def require(command: Sequence[str | Path], folder: Path) -> str:
    result = execute(command, folder)
    if result.returncode != 0:
        raise HarnessError(f"{shlex.join(map(str, command))} failed:\n{result.stderr[:4000]}")
    return result.stdout


def write_original(programs: Sequence[Program], folder: Path) -> None:
    (folder / "prelude.hpp").write_text(sources.PRELUDE)
    (folder / "programs.hpp").write_text(sources.original(programs))


def blame(message: str, programs: Sequence[Program], folder: Path) -> tuple[Program, ...]:
    """The program that a diagnostic points to, directly or through a comment in generated code; else all of them."""
    lines = re.findall(r"programs\.hpp:(\d+)", message)
    if not lines and (place := re.search(r"gradient\.hpp:(\d+)", message)):
        before = (folder / "gradient.hpp").read_text().splitlines()[:int(place[1])]
        lines = re.findall(r"programs\.hpp:(\d+)", "\n".join(before))[-1:]
    seed = sources.seed_at(sources.original(programs), int(lines[0])) if lines else None
    return tuple(program for program in programs if seed in (None, program.seed))


class Checker:
    def __init__(self, adjoin: str, cxx: str, flags: Sequence[str], diff_flags: Sequence[str], folder: Path) -> None:
        """Builds, in `folder`, what all batches share."""
        self.adjoin, self.diff_flags, self.folder = adjoin, diff_flags, folder
        runtime = shlex.split(require([adjoin, "flags"], folder))
        self.link = [cxx, *flags]
        self.libraries = [flag for flag in runtime if flag.startswith(("-l", "-L"))]
        runtime = [flag for flag in runtime if flag not in self.libraries]
        # Random conditions such as `k > 3 && k == 1` draw the same warning in the program and in its derivative.
        echoed = ["-Wno-tautological-overlap-compare"] if "clang" in require([cxx, "--version"], folder) else []
        self.compile_subject = [cxx, "-std=c++17", "-Wall", "-Wextra", *echoed, *runtime, *flags]
        self.compile_reference = [cxx, "-std=c++17", "-w", "-O0"]
        for name in ("dual", "driver"):
            require([cxx, "-std=c++17", "-O2", "-c", sources.HARNESS / f"{name}.cpp"], folder)
        self.precompile(self.compile_subject, "subject.hpp", sources.INCLUDES)
        self.precompile(self.compile_reference, "reference.hpp", sources.reference_header())

    def precompile(self, command: list[str], name: str, text: str) -> None:
        """Precompiles a header and makes `command` include it."""
        (self.folder / name).write_text(text)
        require([*command, "-x", "c++-header", name, "-o", f"{name}.gch"], self.folder)
        command += ["-include", str(self.folder / name)]

    def check(self, programs: Sequence[Program]) -> Outcome:
        """Narrows each failure to one program, unless it needs company, and still checks the others."""
        outcome = self.attempt(programs)
        if len(programs) == 1 or not outcome.failures:
            return outcome
        first = outcome.failures[0]
        if outcome.points and all(len(failure.programs) == 1 for failure in outcome.failures):
            return outcome
        part = self.suspects(first) if len(first.programs) > 1 else first.programs
        narrowed = self.check(part)
        narrowed.add(self.check([program for program in programs if program not in part]))
        if not narrowed.failures:
            narrowed.failures.append(Failure(first.kind, first.message, tuple(programs)))
        return narrowed

    def suspects(self, failure: Failure) -> Sequence[Program]:
        """Some of the failure's programs, to be checked apart. Where Adjoin itself fails, it alone can find one."""
        programs = failure.programs
        if failure.kind not in ("refusal", "adjoin-crash"):
            return programs[:len(programs) // 2]
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            while half := len(programs) // 2:
                programs = programs[:half] if self.differentiate(programs[:half], Path(name)) else programs[half:]
        return programs

    def attempt(self, programs: Sequence[Program], run: bool = True) -> Outcome:
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            folder = Path(name)
            failures = self.differentiate(programs, folder) or self.compile(programs, folder)
            outcome = Outcome(failures)
            if run and all(failure.kind == "warning" for failure in failures):
                outcome.add(self.compare(programs, folder))
            return outcome

    def differentiate(self, programs: Sequence[Program], folder: Path) -> list[Failure]:
        write_original(programs, folder)
        # The tape must not hide a refusal.
        fallback = [] if any(flag.startswith("--fallback") for flag in self.diff_flags) else ["--fallback=none"]
        result = execute([self.adjoin, "diff", "programs.hpp", "-f", "f", "--wrt", "x,y,a", "-o", "gradient.hpp",
                          *fallback, *self.diff_flags], folder)
        if result.returncode == 0:
            return []
        message = result.stderr.strip() or f"exit status {result.returncode}"
        if result.returncode == 1:
            return [Failure("refusal", message, blame(message, programs, folder))]
        return [Failure("adjoin-crash", message, tuple(programs))]

    def compile(self, programs: Sequence[Program], folder: Path) -> list[Failure]:
        products = sources.PRODUCTS if ALL_PRODUCTS in self.diff_flags else ""
        (folder / "subject.cpp").write_text(sources.SUBJECT + products)
        result = execute([*self.compile_subject, "-c", "subject.cpp"], folder)
        if result.returncode != 0:
            message = "\n".join(re.findall(r"^.*error: .*", result.stderr, re.MULTILINE)[:1]) or result.stderr
            return [Failure("compile-error", message, blame(message, programs, folder))]
        # The random programs themselves are full of unused variables; only generated code has to be clean.
        warnings = [line for line in result.stderr.splitlines()
                    if "warning: " in line and not re.match(r"(\./)?(programs|prelude)\.hpp", line)]
        failures = [Failure("warning", line, blame(line, programs, folder)) for line in warnings]
        return list({(failure.signature, failure.programs): failure for failure in failures}.values())

    def compare(self, programs: Sequence[Program], folder: Path) -> Outcome:
        (folder / "reference.cpp").write_text(sources.reference(programs))
        require([*self.compile_reference, "-c", "reference.cpp"], folder)
        shared = [self.folder / "driver.o", self.folder / "dual.o"]
        require([*self.link, "subject.o", "reference.o", *shared, *self.libraries, "-o", "driver"], folder)
        arguments = [f"{program.seed}:{'f' if program.uses_float else 'd'}" for program in programs]
        by_seed = {str(program.seed): program for program in programs}
        outcome = Outcome(loops_in_lanes=(folder / "gradient.hpp").read_text().count("in lanes\n"))
        for line in require([folder / "driver", *arguments], folder).splitlines():
            seed, verdict, *message = line.split(" ", 2)
            outcome.points[verdict] += 1
            if message and seed in by_seed:
                outcome.failures.append(Failure(verdict, message[0], (by_seed.pop(seed),)))
        return outcome
