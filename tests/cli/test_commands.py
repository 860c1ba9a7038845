"""What each command and option does when it is used rightly."""
import json
import re
import shlex

from cli.command_test import CommandTest
from harness.tools import CXX, ROOT, build, output_of

REQUEST = ("in.hpp", "-f", "f", "--wrt", "x")


class Commands(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("in.hpp", "#pragma once\n"
                             "inline double square(double x) { return x * x; }\n"
                             "inline double f(double x) { return square(x) * x; }\n")

    def slope_at_two(self, header):
        main = (f'#include "{header}"\n#include <cstdio>\n'
                'int main() { double d_x = 0; f_grad(2, d_x); std::printf("%g", d_x); }\n')
        return float(output_of(build(main, self.folder)))

    def test_help_names_every_command(self):
        text = self.succeed("--help")
        for command in ("diff", "plan", "ir", "flags", "runtime"):
            self.assertIn(f"adjoin {command}", text)
        self.assertEqual(self.succeed("diff", "--help"), text)

    def test_version_is_that_of_the_project(self):
        version = re.search(r"project\(Adjoin VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        self.assertEqual(self.succeed("--version"), f"adjoin {version}\n")

    def test_flags_find_the_runtime(self):
        folders = [flag[2:] for flag in shlex.split(self.succeed("flags")) if flag.startswith("-I")]
        self.assertTrue(any((self.folder / folder / "adjoin/runtime.hpp").exists() for folder in folders))

    def test_the_same_input_gives_the_same_text(self):
        request = ("diff", ROOT / "bench/workloads/mixture.hpp", "-f", "f", "--wrt", "x")
        self.assertEqual(self.succeed(*request), self.succeed(*request))

    def test_output_replaces_a_file_with_what_would_be_printed(self):
        self.write("out.hpp", "old")
        self.assertEqual(self.succeed("diff", *REQUEST, "-o", "out.hpp"), "")
        self.assertEqual((self.folder / "out.hpp").read_text(), self.succeed("diff", *REQUEST))

    def test_output_in_another_folder_is_all_that_a_user_includes(self):
        (self.folder / "generated").mkdir()
        self.succeed("diff", *REQUEST, "-o", "generated/out.hpp")
        self.assertEqual(self.slope_at_two("generated/out.hpp"), 12)

    def test_a_body_may_be_in_another_file(self):
        self.write("in.hpp", "#pragma once\ndouble g(double x);\ninline double f(double x) { return g(x) * x; }\n")
        self.write("more.hpp", "#pragma once\ndouble g(double x) { return 5 * x; }\n")
        self.succeed("diff", "more.hpp", *REQUEST, "-o", "out.hpp")
        self.assertEqual(self.slope_at_two("out.hpp"), 20)

    def test_emit_chooses_the_functions(self):
        for options, kinds in (((), {"grad"}), (("--emit", "vjp"), {"vjp"}), (("--emit=grad,vjp",), {"grad", "vjp"})):
            self.assertEqual(set(re.findall(r"double f_(\w+)\(", self.succeed("diff", *REQUEST, *options))), kinds)

    def test_flags_after_two_dashes_reach_the_parser(self):
        self.write("in.hpp", "double f(double x) { return FACTOR * x; }\n")
        self.assertIn("1.625", self.succeed("ir", *REQUEST, "--", "-DFACTOR=1.625"))

    def test_ir_stops_after_each_pass_that_help_names(self):
        passes = re.split(", | or ", re.search(r"--after PASS +(.*)\.", self.succeed("--help"))[1])
        after = {name: self.succeed("ir", *REQUEST, "--after", name) for name in passes}
        self.assertRegex(after["lower"], r"call .*square")
        self.assertNotIn("call", after["simplify"])
        self.assertNotIn("d_x", after["simplify"])
        self.assertIn("d_x", after["reverse"])
        self.assertEqual(after[passes[-1]], self.succeed("ir", *REQUEST))

    def test_flags_from_a_compilation_database(self):
        (self.folder / "build").mkdir()
        (self.folder / "shared parts").mkdir()
        self.write("shared parts/gain.hpp", "constexpr double gain = GAIN;\n")
        self.write("model.hpp", "#include <gain.hpp>\ninline double f(double x) { return gain * x; }\n")
        command = ["g++", "-I../shared parts", "-D", "GAIN=2.75", "-fno-such-flag", "-c", "../model.cpp"]
        self.write("build/compile_commands.json", json.dumps(
            [{"directory": str(self.folder / "build"), "file": "../model.cpp", "arguments": command}]))
        request = ("diff", "model.hpp", "-f", "f", "--wrt", "x")
        self.assertEqual(self.adjoin(*request).returncode, 1)
        self.assertIn("d_x += 2.75;", self.adjoin(*request, "-p", "build").stdout)
        missing = self.adjoin(*request, "-p", "elsewhere")
        self.assertEqual(missing.returncode, 2)
        self.assertIn("elsewhere/compile_commands.json", missing.stderr)

    def test_committed_code_builds_without_adjoin(self):
        (self.folder / "generated").mkdir()
        commands = (("diff", *REQUEST, "-o", "generated/out.hpp"), ("runtime", "generated"))
        for command in commands:
            self.succeed(*command)
        moved = self.folder / "elsewhere"
        moved.mkdir()
        for name in ("generated", "in.hpp"):
            (self.folder / name).rename(moved / name)
        self.folder = moved
        self.write("main.cpp", '#include "generated/out.hpp"\n'
                               'int main() { double d = 0; f_grad(2, d); return d != 12; }')
        output_of(CXX, "-std=c++17", "main.cpp", "-o", "main", cwd=moved)
        output_of(moved / "main")
        for command in commands:
            self.assertEqual(self.succeed(*command, "--check"), "")

    def test_depfile_lists_what_was_read(self):
        self.write("my $part#1.hpp", "constexpr double gain = 2;\n")
        self.write("in.hpp", '#include "my $part#1.hpp"\ndouble f(double x) { return gain * x; }\n')
        self.succeed("diff", *REQUEST, "-o", "out.hpp", "--depfile", "out.d")
        self.assertEqual((self.folder / "out.d").read_text().split(" \\\n  "),
                         ["out.hpp:", f"{self.folder}/in.hpp", f"{self.folder}/my\\ $$part\\#1.hpp\n"])

    def test_flags_from_a_file(self):
        self.write("in.hpp", "double f(double x) { return (FIRST) * SECOND * x; }\n")
        self.write("flags", "-DFIRST=1 + 2\r\n\r\n")
        self.assertIn("d_x += 15.0;", self.succeed("diff", *REQUEST, "--flags-file", "flags", "--", "-DSECOND=5"))

    def test_only_a_small_loop_body_takes_two_registers_of_lanes(self):
        for steps, loop in ((5, "for_lanes<adjoin::wide>("), (100, "for_lanes(")):
            body = "a = std::sin(a) * x[i];\n" * steps
            self.write("in.hpp", "#include <cmath>\ndouble f(const double* x, int n) { double sum = 0;\n"
                       f"for (int i = 0; i < n; ++i) {{ double a = x[i];\n{body}sum += a; }}\nreturn sum; }}\n")
            self.assertIn(loop, self.succeed("diff", *REQUEST))

    def test_code_that_needs_a_wide_long_says_so(self):
        self.write("in.hpp", "#include <cstdint>\ndouble f(double x, std::uint64_t n) { return x * (n >> 40); }\n")
        self.assertIn("static_assert(sizeof(long) == 8", self.succeed("diff", *REQUEST))
