"""`adjoin plan` says what is kept, why, and how much."""
from cli.command_test import CommandTest

SOURCE = """#include <random>
#include <vector>
double sum(const double* x, int n) {
    double total = 0;
    for (int i = 0; i < n; ++i) total += std::exp(x[i]) * x[i];
    return total;
}
double product(const double* x, int n, int m) {
    double total = 1;
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < m; ++j) total *= x[j];
    return total;
}
double squares(const double* x, double* out, int n) {
    for (int i = 0; i < n; ++i) out[i] = x[i] * x[i];
    return out[0];
}
double steps(const double* x, int n, int count) {
    std::vector<double> u(x, x + n);
    for (int t = 0; t < count; ++t)
        for (int i = 0; i < n; ++i) u[i] = std::sin(u[i]);
    return u[0];
}
double head(const std::vector<double>& x) {
    std::vector<double> copy = x;
    return copy[0] * copy[1];
}
double noisy(double x, int n) { double total = 0;
    for (int i = 0; i < n; ++i) {
        total += std::exp(x * i);
        total += x * std::rand();
    }
    return total;
}
double twice(double x) { return 2 * x; }
"""


class Plan(CommandTest):
    def plan(self, function, *options):
        self.write("in.hpp", SOURCE)
        return self.succeed("plan", "in.hpp", "-f", function, "--wrt", "x", *options)

    def test_a_sum_keeps_nothing(self):
        text = self.plan("sum")
        self.assertIn("in.hpp:5: loop: each iteration is reversed at once", text)
        self.assertNotIn("bytes", text)

    def test_bytes_are_a_formula_in_the_counts(self):
        text = self.plan("product")
        self.assertRegex(text, r"in.hpp:10: loop: runs to its end .* 'total' passes from one iteration to the next")
        self.assertRegex(text, r"in.hpp:11: stores 'total', because .*: 8 \* m \* n bytes")
        self.assertIn("in.hpp:11: reads 'x_j' again", text)

    def test_the_advice_on_overlap_helps(self):
        self.assertRegex(self.plan("squares", "--emit", "vjp"), r"in.hpp:15: stores 'x_i'.*`restrict`.*8 \* n bytes")
        self.assertNotIn("stores", self.plan("squares", "--emit", "vjp", "--no-alias"))

    def test_snapshots(self):
        text = self.plan("steps", "--memory", "1M")
        self.assertIn("in.hpp:20: loop: keeps snapshots", text)
        self.assertRegex(text, r"in.hpp:21: saves what it overwrites in 'u'.* 8 \* n \* count bytes")

    def test_shared_copies(self):
        self.assertIn("in.hpp:25: the copy 'copy' shares all of its original", self.plan("head"))

    def test_lanes_and_the_line_that_prevents_them(self):
        self.assertIn("in.hpp:5: loop: runs in lanes", self.plan("sum"))
        self.assertNotIn("in lanes", self.plan("sum", "--lanes", "off"))
        self.assertIn("in.hpp:29: loop: no lanes, because at line 31, it calls 'rand'", self.plan("noisy"))

    def test_no_loops(self):
        self.assertEqual(self.plan("twice"), "twice_grad keeps nothing beyond its local variables.\n")
