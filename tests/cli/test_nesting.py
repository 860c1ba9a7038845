"""Functions that call generated derivatives, and are differentiated in their turn."""
import itertools
import shlex

from cli.command_test import CommandTest
from harness.tools import ADJOIN, CXX, output_of

# x^7, by way of everything that a reverse sweep stores: a loop of unknown length, a recursion and vectors.
POWER = """#include <vector>
inline double power(double x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }
inline double f(double x) {
    std::vector<std::vector<double>> rows(1, {x});
    while (rows.size() < 3) rows.push_back({rows.back()[0] * x});
    double product = rows[2][0];
    for (std::size_t i = 0; i + 1 < rows.size(); ++i) product *= rows[0][0];
    return product * power(x, 2);
}
"""
SLOPES = {"r": "double d = 0; {0}_grad(x, d); return d;", "f": "double one = 1, d = 0; {0}_jvp(x, one, d); return d;"}
OUTPUTS = """inline void g(const double* x, double* y) { y[0] = x[0] * x[1]; y[1] = x[0] * x[0] * x[0]; }
inline double h(double x, double y) { return x * x * y * y; }
"""


class Nesting(CommandTest):
    def derive(self, name, source, kind, wrt="x", *options):
        self.write(f"{name}.hpp", "#pragma once\n" + source)
        self.succeed("diff", f"{name}.hpp", "-f", name, "--wrt", wrt, "--emit", kind, "-o", f"d_{name}.hpp", *options)

    def numbers(self, headers, statements):
        includes = "".join(f'#include "{header}"\n' for header in headers)
        self.write("main.cpp", f"{includes}#include <iostream>\nint main() {{ {statements} }}\n")
        output_of(CXX, "-std=c++17", "-Wall", "-Wextra", "-Werror", "-fsanitize=address",
                  *shlex.split(output_of(ADJOIN, "flags")), "main.cpp", "-lopenblas", "-o", "program", cwd=self.folder)
        return [float(word) for word in output_of(self.folder / "program").split()]

    def test_three_levels_in_every_order(self):
        self.derive("f", POWER, "grad,jvp")
        names = ["f" + "".join(modes) for depth in (1, 2) for modes in itertools.product("rf", repeat=depth)]
        for name in names:
            body = SLOPES[name[-1]].format(name[:-1])
            source = f'#include "d_{name[:-1]}.hpp"\ninline double {name}(double x) {{ {body} }}\n'
            self.derive(name, source, "grad,jvp")
        calls = "".join(f"std::cout << [](double x) {{ {slope.format(name)} }}(2) << ' ';"
                        for name in names for slope in SLOPES.values())
        self.assertEqual(self.numbers([f"d_{name}.hpp" for name in names], calls), [42 * 2**5] * 4 + [210 * 2**4] * 8)

    def test_levels_are_not_confused(self):
        # The derivative of x * (d/dy (x + y)) is 1, and 2 if the inner level sees the outer one's change of x.
        self.derive("sum", "inline double sum(double x, double y) { return x + y; }\n", "grad,jvp", "y")
        self.derive("f", '#include "d_sum.hpp"\ninline double f(double x) { double d = 0, one = 1, dot = 0;\n'
                         "sum_grad(x, x, d); sum_jvp(x, x, one, dot); return x * d + 10 * x * dot; }\n", "grad,jvp")
        calls = "".join(f"std::cout << [](double x) {{ {slope.format('f')} }}(3) << ' ';" for slope in SLOPES.values())
        self.assertEqual(self.numbers(["d_f.hpp"], calls), [11, 11])

    def test_a_vjp_and_an_hvp(self):
        self.write("inner.hpp", "#pragma once\n" + OUTPUTS)
        self.succeed("diff", "inner.hpp", "-f", "g", "--wrt", "x", "--emit", "vjp", "-o", "d_g.hpp")
        self.succeed("diff", "inner.hpp", "-f", "h", "--wrt", "x", "--emit", "hvp", "-o", "d_h.hpp")
        # x (x + 3 x^2) + 2 x^2
        self.derive("f", '#include "d_g.hpp"\n#include "d_h.hpp"\ninline double f(double x) {\n'
                         "double in[2] = {x, x}, y[2], d_in[2] = {}, d_y[2] = {x, x}, one = 1, d = 0, hv = 0;\n"
                         "g_vjp(in, y, d_in, d_y); h_hvp(5, x, one, d, hv); return d_in[0] + hv; }\n", "hessian")
        calls = "double d = 0, h = 0; std::cout << f_hessian(2, d, &h) << ' '; std::cout << d << ' ' << h;"
        self.assertEqual(self.numbers(["d_f.hpp"], calls), [36, 48, 42])

    def test_what_cannot_be_nested_is_refused_unless_it_is_constant(self):
        inner = {"only a grad": ("inline double g(double x) { return x * x; }\n", "jacobian", "g_jacobian(x, &d)"),
                 "whole matrices": ("#include <cblas.h>\ninline double g(double x) { double y = 0;\n"
                                    "cblas_dgemv(CblasRowMajor, CblasNoTrans, 1, 1, 1, &x, 1, &x, 1, 0, &y, 1);\n"
                                    "return y; }\n", "jvp", "double one = 1; g_jvp(x, one, d)"),
                 "writes a global": ("inline double last;\ninline double g(double x) { last = x * x; return last; }\n",
                                     "grad", "g_grad(x, d)")}
        for reason, (source, kind, call) in inner.items():
            with self.subTest(reason):
                self.derive("g", source, kind)
                self.write("f.hpp", f'#include "d_g.hpp"\ndouble f(double x) {{ double d = 0; {call}; return d; }}\n')
                done = self.adjoin("diff", "f.hpp", "-f", "f", "--wrt", "x")
                self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
                self.assertIn(reason, done.stderr)
                self.write("f.hpp", f'#include "d_g.hpp"\n'
                                    f"double f(double y) {{ double x = 3, d = 0; {call}; return d * y; }}\n")
                self.succeed("diff", "f.hpp", "-f", "f", "--wrt", "y", "-o", "d_f.hpp")
                self.assertEqual(self.numbers(["d_f.hpp"], "double d = 0; f_grad(1, d); std::cout << d;"), [6])
