"""How Eigen is found, what is written for it, and what of it is refused."""
from cli.command_test import CommandTest

PRODUCT = """#include "Eigen/Core"
double f(const Eigen::MatrixXd& x, const Eigen::MatrixXd& b) { return (x * b).squaredNorm(); }
"""
LOOP = """#include <Eigen/Core>
double f(const Eigen::MatrixXd& x, int n) { Eigen::VectorXd v = x.col(0);
    for (int i = 0; i < n; ++i) v = 0.5 * (x * v).array().cos();
    return v.sum(); }
"""
# The source of each would lose derivatives, or has no rule.
REFUSED = {
    "EigenSolver": ("Eigenvalues", "Eigen::EigenSolver<Eigen::MatrixXd>(x).eigenvalues().real().sum()"),
    "householderQ": ("QR", "Eigen::MatrixXd(x.householderQr().householderQ()).sum()"),
    "sparseView": ("SparseCore", "Eigen::SparseMatrix<double>(x.sparseView()).sum()"),
    "PartialPivLU": ("LU", "x.cast<std::complex<double>>().determinant().real()"),
}


class Matrices(CommandTest):
    def diff(self, source, *options):
        self.write("in.hpp", source)
        return self.adjoin("diff", "in.hpp", "-f", "f", "--wrt", "x", "--fallback=none", *options)

    def test_a_product_and_its_adjoint_are_eigen_code(self):
        done = self.diff(PRODUCT, "--", "-std=c++11")
        self.assertEqual(done.stderr, "")
        self.assertIn("f_grad(const Eigen::MatrixXd& x, const Eigen::MatrixXd& b, Eigen::MatrixXd& d_x)", done.stdout)
        self.assertEqual(done.stdout.count(".noalias() ="), 1)
        self.assertEqual(done.stdout.count("adjoin::add_adjoint("), 1)

    def test_eigen_need_not_be_in_a_system_folder(self):
        (self.folder / "vendor").mkdir()
        (self.folder / "vendor/Eigen").symlink_to("/usr/include/eigen3/Eigen")
        done = self.diff(PRODUCT, "--", "-Ivendor")
        self.assertEqual(done.stderr, "")
        self.assertIn(".noalias() =", done.stdout)

    def test_what_has_no_rule_is_refused_by_name(self):
        for name, (module, expression) in REFUSED.items():
            with self.subTest(name):
                done = self.diff(f"#include <Eigen/{module}>\n"
                                 f"double f(const Eigen::MatrixXd& x) {{ return {expression}; }}\n")
                self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
                self.assertRegex(done.stderr, rf"^in.hpp:2:\d+: error: .*{name}.* is not supported \[unsupported\]\n")

    def test_another_type_of_index_is_refused(self):
        done = self.diff(PRODUCT, "--", "-DEIGEN_DEFAULT_DENSE_INDEX_TYPE=int")
        self.assertEqual(done.returncode, 1)
        self.assertIn("use version 3.4, with its default type of index", done.stderr)

    def test_options_that_do_not_cover_matrices_say_so(self):
        done = self.diff(LOOP, "--memory", "1M")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"^in.hpp:3:\d+: warning: .*whole matrices, or rules \[over-budget\]\n")
        done = self.diff(LOOP, "--fixed-point", "in.hpp:3")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("--fixed-point is not supported here", done.stderr)
