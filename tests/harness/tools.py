"""Runs Adjoin and the host compiler for the tests.

ADJOIN names the executable. ADJOIN_TEST_CXX and ADJOIN_TEST_FLAGS choose the compiler for generated code
and its flags. ADJOIN_TEST_DIFF_FLAGS has more options for `adjoin diff`.
"""
import os
import shlex
import subprocess
import sys
from pathlib import Path

HARNESS = Path(__file__).resolve().parent
ROOT = HARNESS.parent.parent
ADJOIN = Path(os.environ.get("ADJOIN", ROOT / "build/bin/adjoin")).resolve()
CXX = os.environ.get("ADJOIN_TEST_CXX", "g++")
FLAGS = shlex.split(os.environ.get("ADJOIN_TEST_FLAGS", "-O0"))
DIFF_FLAGS = shlex.split(os.environ.get("ADJOIN_TEST_DIFF_FLAGS", ""))
# Clang and GCC both read this, as a list of system folders.
os.environ.setdefault("CPLUS_INCLUDE_PATH", "/usr/include/eigen3")


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace", check=False)


def output_of(*command, cwd=None):
    """Returns what a command prints, and fails the test if the command fails."""
    done = run(*command, cwd=cwd)
    if done.returncode != 0:
        sys.exit(f"{shlex.join(map(str, command))}\n{done.stdout}{done.stderr}exit status {done.returncode}")
    return done.stdout


def build(text, folder, *flags, libraries=()):
    """Compiles a program that uses generated code, with warnings as errors, and returns its path."""
    source, program = folder / "main.cpp", folder / "main"
    source.write_text(text)
    runtime = shlex.split(output_of(ADJOIN, "flags"))
    output_of(CXX, "-std=c++17", "-Wall", "-Wextra", "-Werror", "-pthread", *FLAGS, *flags, f"-I{HARNESS}",
              source, *runtime, *libraries, "-o", program)
    return program
