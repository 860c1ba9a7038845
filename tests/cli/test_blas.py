"""BLAS in source files, and the calls of it that have no rule."""
import shlex

from cli.command_test import CommandTest
from harness.tools import ADJOIN, CXX, output_of

# |inverse(diag(x0, x1)) (x0 x0, x1)|^2 = x0^2 + 1. It is not C++, which has `new` for a keyword.
SOLVE = """#include <cblas.h>
#include <lapacke.h>
double f(const double* x) {
    double a[4] = {x[0], 0, 0, x[1]}, v[2] = {x[0], 1}, new[2];
    lapack_int pivots[2];
    cblas_dgemv(CblasRowMajor, CblasTrans, 2, 2, 1, a, 2, v, 1, 0, new, 1);
    if (LAPACKE_dgesv(LAPACK_COL_MAJOR, 2, 1, a, 2, pivots, new, 2) != 0) return 0;
    return cblas_ddot(2, new, 1, new, 1);
}
"""
SHOW = """#include "grad.h"
#include <stdio.h>
int main(void) {
    double x[2] = {4, 2}, d_x[2] = {0, 0};
    const double value = f_grad(x, d_x);
    printf("%g %g %g", value, d_x[0], d_x[1]);
}
"""
ROTATE = """#include <cblas.h>
inline double f(double x) {
    double u[2] = {%s, 1}, v[2] = {2, 3};
    cblas_drot(2, u, 1, v, 1, 0.6, 0.8);
    return x * u[0];
}
"""


class Blas(CommandTest):
    def run_program(self, *sources):
        self.write("main.cpp", SHOW)
        output_of(CXX, "-std=c++17", "-Wall", "-Wextra", "-Werror", *shlex.split(output_of(ADJOIN, "flags")),
                  "main.cpp", *sources, "-llapacke", "-lopenblas", "-o", "program", cwd=self.folder)
        return output_of(self.folder / "program")

    def test_c(self):
        self.write("f.c", SOLVE)
        request = ("diff", "f.c", "-f", "f", "--wrt", "x", "-o", "grad.h")
        self.succeed(*request)
        self.assertEqual(self.run_program(), "17 8 0")
        self.succeed(*request, "--source", "grad.cpp")
        self.assertNotIn("Eigen", (self.folder / "grad.cpp").read_text())
        self.assertEqual(self.run_program("grad.cpp"), "17 8 0")

    def test_a_source_in_cpp(self):
        self.write("f.cpp", SOLVE.replace("new", "y"))
        self.succeed("diff", "f.cpp", "-f", "f", "--wrt", "x", "-o", "grad.h", "--source", "grad.cpp")
        self.assertEqual(self.run_program("grad.cpp"), "17 8 0")

    def test_a_function_with_a_body_is_not_taken_for_blas(self):
        self.write("f.hpp", 'extern "C" inline double cblas_dasum(int n, const double* x, int) { return n * x[1]; }\n'
                            "inline double f(const double* x) { return cblas_dasum(2, x, 1); }\n")
        self.succeed("diff", "f.hpp", "-f", "f", "--wrt", "x", "-o", "grad.h")
        self.assertEqual(self.run_program(), "4 0 2")

    def test_a_call_without_a_rule_is_refused_only_if_derivatives_pass_through_it(self):
        self.write("f.hpp", ROTATE % "5")
        self.succeed("diff", "f.hpp", "-f", "f", "--wrt", "x")
        self.write("f.hpp", ROTATE % "x")
        done = self.adjoin("diff", "f.hpp", "-f", "f", "--wrt", "x")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"f.hpp:4:5: error: .*cblas_drot")
