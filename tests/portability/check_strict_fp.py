"""Checks that with --strict-fp, the given compilers at -O0 and -O3 give the same bits as GCC 12 at -O0."""
import re
import sys
import tempfile
from pathlib import Path

from harness.tools import output_of
from portability.derivatives import differentiate
from portability.toolchains import HERE, compile_to, compiler_or_skip

STRICT = ["-ffp-contract=off", "-fno-builtin"]
LEVELS = {"-O0": ["-O0"], "-O3": ["-O3", "-march=native"]}


def outcome(name, level, folder):
    """The math library that a build loads, and what it prints."""
    program = compile_to(folder / "bits", compiler_or_skip(name), *STRICT, *LEVELS[level], HERE / "print_bits.cpp")
    return Path(re.search(r"libm\.so\S* => (\S+)", output_of("ldd", program))[1]).resolve(), output_of(program)


def main(names, folder):
    for name in names:
        compiler_or_skip(name)
    differentiate("rounding", folder, "--strict-fp")
    reference = ("gcc12", "-O0")
    library, bits = outcome(*reference, folder)
    for build in [(name, level) for name in names for level in LEVELS if (name, level) != reference]:
        own_library, own_bits = outcome(*build, folder)
        if own_library != library:
            sys.exit(f"{' '.join(build)} loads {own_library}, not {library}")
        if differences := [f"{a} {b}" for a, b in zip(own_bits.split(), bits.split(), strict=True) if a != b]:
            sys.exit("\n".join([f"{' '.join(build)} differs from {' '.join(reference)}:", *differences]))

    if "gcc12" in names:
        differentiate("rounding", folder)
        if outcome(*reference, folder)[1] == bits:
            sys.exit("the bits are the same without --strict-fp, so this input proves nothing")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:], Path(scratch))
