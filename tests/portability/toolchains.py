"""The compilers and instruction sets that generated code is tested with."""
import os
import platform
import shlex
import sys
from pathlib import Path

from harness.tools import ADJOIN, HARNESS, ROOT, output_of

HERE = Path(__file__).resolve().parent
LAYOUT = ROOT / "examples/layout"
SKIPPED = 77
GCC9 = Path(os.environ.get("ADJOIN_TEST_GCC9", ROOT / "build/gcc9/bin/x86_64-conda-linux-gnu-g++"))
COMPILERS = {"gcc9": [GCC9], "gcc12": ["g++-12"], "clang": ["clang++-19", "-stdlib=libstdc++"],
             "clang-libc++": ["clang++-19", "-stdlib=libc++"]}
WASM_TARGET = "--target=wasm32-wasi"
WASM = ["clang++-19", WASM_TARGET, "-fno-exceptions"]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]

# For each instruction set: its flags, its lanes, and what the processor must have.
SETS = {"avx512": (["-mavx512f"], 8, {"avx512f"}), "avx2": (["-mavx2", "-mfma"], 4, {"avx2", "fma"}),
        "sse2": (["-msse2"], 2, {"sse2"}), "scalar": (["-DADJOIN_NO_VECTORS"], 1, set())}


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(SKIPPED)


def compiler_or_skip(name):
    if platform.machine() != "x86_64":
        skip("the instruction sets are those of x86-64")
    if name == "gcc9" and not GCC9.exists():
        skip(f"{GCC9} is missing. scripts/setup --test installs it if micromamba is on PATH.")
    return COMPILERS[name]


def can_run(instruction_set):
    return SETS[instruction_set][2] <= set(Path("/proc/cpuinfo").read_text().split())


def compile_to(output, compiler, *arguments):
    """Compiles with warnings as errors. Generated headers are looked for beside the output."""
    runtime = shlex.split(output_of(ADJOIN, "flags"))
    output_of(*compiler, "-std=c++17", *WARNINGS, f"-I{HARNESS}", f"-I{output.parent}", *runtime, *arguments,
              "-o", output)
    return output


def under_node(program):
    """The command that runs a WebAssembly program. Older Nodes need the flag, and newer ones accept it."""
    return ["node", "--no-warnings", "--experimental-wasi-unstable-preview1", LAYOUT / "run_wasi.mjs", program]
