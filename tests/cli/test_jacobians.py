"""What a Jacobian or a Hessian needs on the command line, and what it refuses."""
import shlex

from cli.command_test import CommandTest
from harness.tools import ADJOIN, CXX, output_of

POINTERS = "void f(const double* x, int n, double* y) { for (int i = 0; i < n; ++i) y[i] = x[i] * x[0]; }\n"
MAIN = """#include "out.h"
#include <iostream>
int main() {
    double x[2] = {2, 3}, y[2];
    adjoin::Sparse matrix;
    f_sparse_jacobian(x, 2, y, matrix);
    for (double value : matrix.values()) std::cout << value << ' ';
}
"""


class Jacobians(CommandTest):
    def expect(self, source, options, status, message):
        self.write("in.hpp", source)
        done = self.adjoin("diff", "in.hpp", "-f", "f", "--wrt", "x", "--fallback=none", *options.split())
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertIn(message, done.stderr)

    def test_sizes(self):
        self.expect(POINTERS, "--emit jacobian --size x=n", 2, "give it as in --size y=n")
        self.expect(POINTERS, "--emit jacobian --size x=n,y=n,z=n", 2, "'z' is not a pointer parameter")
        self.expect(POINTERS, "--emit jacobian --size x=n,y=m", 1, "undeclared identifier 'm'")
        self.expect(POINTERS, "--emit jvp --size x=n", 2, "--size is for")

    def test_signatures(self):
        self.expect(POINTERS, "--emit hessian --size x=n,y=n", 1, "it has no Hessian")
        self.expect("int f(double x) { return x > 0; }\n", "--emit jacobian", 1, "has no rows")
        self.expect("struct S { int n; double a; };\ndouble f(S x) { return x.a; }\n", "--emit jacobian", 1,
                    "--wrt can name fields")

    def test_effects_are_not_repeated(self):
        self.expect("inline int calls;\ndouble f(double x) { ++calls; return x; }\n", "--emit jacobian", 1,
                    "it changes a global")
        self.expect('#include <cstdio>\ndouble f(double x) { std::puts("f"); return x; }\n', "--emit hessian", 1,
                    "it calls 'puts'")

    def test_a_source_that_is_compiled_apart(self):
        self.write("f.cpp", POINTERS)
        self.write("main.cpp", MAIN)
        self.succeed("diff", "f.cpp", "-f", "f", "--wrt", "x", "--emit", "sparse-jacobian", "--size", "x=n,y=n",
                     "-o", "out.h", "--source", "out.cpp")
        output_of(CXX, "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror",
                  *shlex.split(output_of(ADJOIN, "flags")), "main.cpp", "out.cpp", "-o", "program", cwd=self.folder)
        self.assertEqual(output_of(self.folder / "program"), "4 3 2 ")
