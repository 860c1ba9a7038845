"""Runs the kernels as WebAssembly, which has 32-bit addresses and no exceptions."""
import sys
import tempfile
from pathlib import Path

from harness.tools import output_of, run
from portability.derivatives import differentiate
from portability.toolchains import HERE, WASM, WASM_TARGET, compile_to, under_node


def main(folder):
    differentiate("kernels", folder, "--", WASM_TARGET)
    for flags in (["-O0"], ["-O2", "-msimd128"]):
        command = under_node(compile_to(folder / "kernels.wasm", WASM, *flags, HERE / "check_kernels.cpp"))
        if (printed := output_of(*command)) != "2 lanes\n":
            sys.exit(f"{flags} should have 2 lanes, but has {printed}")
        failed = run(*command, "read past the end")
        if failed.returncode == 0 or not failed.stderr.startswith("adjoin: vector::at: the index is out of range\n"):
            sys.exit(f"a bad index should abort with a message:\n{failed.stderr}exit status {failed.returncode}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
