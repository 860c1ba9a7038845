"""Checks one program: a header whose main(), under `#ifdef DERIVATIVES`, tests the derivatives of its functions.

Comment lines say what to do:
  // adjoin: ARGUMENTS   Run `adjoin diff` on the file. DERIVATIVES includes the output of all such lines.
  // ir shows: WORDS     After an `adjoin:` line: `adjoin ir` with the same arguments must print these words.
  // builds: NAMES       Build and run once for each of these entries of BUILDS, instead of `default`.
  // links: FLAGS        The libraries that the program needs.
  // rounds: OPTIONS     Do all this once with each of these options of `adjoin diff`, unless a line has its own.
"""
import re
import shlex
import sys
import tempfile
from pathlib import Path

from tools import ADJOIN, DIFF_FLAGS, build, output_of

BUILDS = {"default": [], "native": ["-O2", "-march=native"], "no-vectors": ["-DADJOIN_NO_VECTORS"],
          "c++20": ["-std=c++20"], "optimized": ["-O1"], "fastest": ["-O3", "-march=native"]}


def check_ir(program, arguments, words):
    shown = re.findall(r"\w+", output_of(ADJOIN, "ir", program, *arguments))
    if absent := [word for word in words if word not in shown]:
        sys.exit(f"adjoin ir {shlex.join(arguments)} does not show {', '.join(absent)}")


def main(program, folder, options):
    text = program.read_text()
    requests = [(shlex.split(arguments), words.split())
                for arguments, words in re.findall(r"^// adjoin: (.*)$(?:\n// ir shows: (.*))?", text, re.M)]
    if not requests:
        sys.exit(f"{program} has no '// adjoin:' line")
    for number, (arguments, _) in enumerate(requests):
        own = {argument.split("=")[0] for argument in arguments}
        added = [option for option in options if option.split("=")[0] not in own]
        output_of(ADJOIN, "diff", program, "-o", folder / f"{number}.hpp", *DIFF_FLAGS, *added, *arguments)
    (folder / "all.hpp").write_text("".join(f'#include "{number}.hpp"\n' for number in range(len(requests))))

    source = f'#define DERIVATIVES "{folder}/all.hpp"\n#include "{program}"\n'
    builds = re.search(r"^// builds: (.*)$", text, re.M)
    libraries = " ".join(re.findall(r"^// links: (.*)$", text, re.M)).split()
    for name in builds[1].split() if builds else ["default"]:
        print(f"build: {name}", flush=True)
        output_of(build(source, folder, *BUILDS[name], libraries=libraries))
    for arguments, words in requests:
        if words:
            check_ir(program, arguments, words)


if __name__ == "__main__":
    path = Path(sys.argv[1]).resolve()
    rounds = re.search(r"^// rounds: (.*)$", path.read_text(), re.M)
    for option in rounds[1].split() if rounds else [""]:
        with tempfile.TemporaryDirectory() as scratch:
            main(path, Path(scratch), option.split())
