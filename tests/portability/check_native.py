"""Builds the kernels with one compiler, for each SET:LEVEL given, and runs them where the processor can."""
import sys
import tempfile
from pathlib import Path

from harness.tools import output_of
from portability.derivatives import differentiate
from portability.toolchains import HERE, SETS, can_run, compile_to, compiler_or_skip


def main(name, builds, folder):
    compiler = compiler_or_skip(name)
    differentiate("kernels", folder)
    for instruction_set, level in (build.split(":") for build in builds):
        flags, lanes, _ = SETS[instruction_set]
        program = compile_to(folder / "kernels", compiler, *flags, f"-{level}", HERE / "check_kernels.cpp")
        if not can_run(instruction_set):
            print(f"{instruction_set}: built, but this processor cannot run it")
        elif (printed := output_of(program)) != f"{lanes} lanes\n":
            sys.exit(f"{instruction_set} should have {lanes} lanes, but has {printed}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2:], Path(scratch))
