"""Links two translation units that hold the same derivatives, built for different instruction sets."""
import sys
import tempfile
from pathlib import Path

from harness.tools import output_of
from portability.derivatives import differentiate
from portability.toolchains import HERE, SETS, can_run, compile_to, compiler_or_skip


def main(folder):
    compiler = compiler_or_skip("gcc12")
    differentiate("kernels", folder)
    sets = {"check_kernels": "sse2", "second_unit": "avx2" if can_run("avx2") else "scalar"}
    # Without optimisation nothing is inlined, so the linker merges all that has one name.
    units = [compile_to(folder / f"{unit}.o", compiler, "-c", *SETS[name][0], HERE / f"{unit}.cpp")
             for unit, name in sets.items()]
    want = f"second unit: {SETS[sets['second_unit']][1]} lanes\n2 lanes\n"
    for order in (units, units[::-1]):
        if (printed := output_of(compile_to(folder / "both", compiler, *order))) != want:
            sys.exit(f"got:\n{printed}want:\n{want}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
