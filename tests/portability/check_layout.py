"""Runs examples/layout natively and as WebAssembly, and judges the drawings by their geometry alone."""
import itertools
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from harness.tools import ADJOIN, output_of
from portability.toolchains import COMPILERS, LAYOUT, WASM, WASM_TARGET, compile_to, under_node


def shapes(svg, tag, *attributes):
    found = ElementTree.fromstring(svg).findall("{*}" + tag)
    return [[float(shape.get(name)) for name in attributes] for shape in found]


def boxes(svg):
    return shapes(svg, "rect", "x", "y", "width", "height")


def overlap(a, b):
    return all(a[axis] < b[axis] + b[axis + 2] and b[axis] < a[axis] + a[axis + 2] for axis in (0, 1))


def flaws(svg):
    """How many pairs of boxes overlap, and how many edges do not go down by about one row of 80 pixels."""
    return (sum(overlap(a, b) for a, b in itertools.combinations(boxes(svg), 2)),
            sum(not 60 < end - start < 110 for start, end in shapes(svg, "line", "y1", "y2")))


def differentiate(folder, *flags):
    header = folder / "energy_grad.hpp"
    output_of(ADJOIN, "diff", LAYOUT / "energy.hpp", "-f", "energy", "--wrt", "centres", "-o", header, "--", *flags)
    if "in lanes" not in header.read_text():
        sys.exit("no loop of the energy runs in lanes")


def main(folder):
    differentiate(folder)
    native = compile_to(folder / "layout", COMPILERS["gcc12"], "-O2", LAYOUT / "layout.cpp")
    start, end = output_of(native, "0"), output_of(native)
    if not all(flaws(start)) or any(flaws(end)):
        sys.exit(f"overlaps and bad edges went from {flaws(start)} to {flaws(end)}, and should go from some to none")

    differentiate(folder, WASM_TARGET)
    for flags in ([], ["-msimd128"]):
        program = compile_to(folder / "layout.wasm", WASM, "-O2", *flags, LAYOUT / "layout.cpp")
        drawn = output_of(*under_node(program))
        pairs = zip(itertools.chain(*boxes(drawn)), itertools.chain(*boxes(end)), strict=True)
        if not all(abs(a - b) < 0.01 for a, b in pairs):
            sys.exit(f"WebAssembly with {flags} draws:\n{drawn}but the native program draws:\n{end}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
