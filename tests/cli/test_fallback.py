"""When a function goes on the tape, what is said of it, and what the tape refuses."""
from cli.command_test import CommandTest
from harness.tools import build, output_of

HEADERS = "".join(f"#include <{name}>\n" for name in
                  ("cstdio", "cstdlib", "cstring", "functional", "random", "thread", "vector"))
CALLBACK = """#include <functional>
inline double heavy(double x, int n) { double s = 0; for (int i = 0; i < n; ++i) s += x * i; return s; }
inline double f(double x) {
    std::function<double(double)> g = [](double t) { return t * t; };
    return g(heavy(x, 4)); }
"""
REQUEST = ("diff", "in.hpp", "-f", "f", "--wrt", "x")
REFUSED = {
    "bytes that do not come from sizeof": ("does not come from `sizeof`", """double f(const double* x) {
        double a[2]; std::memcpy(a, x, 16); return a[1]; }"""),
    "a size from a constant without a twin": ("does not come from `sizeof`", """const int bytes = 2 * sizeof(double);
        double f(double x) { auto* a = (double*)std::malloc(bytes); a[1] = x; return a[1]; }"""),
    "a test of a size": ("size of a floating type", "double f(double x) { return sizeof x == 8 ? x : 0; }"),
    "bytes other than zero": ("by their bytes", """double f(double x) {
        double a[2]; std::memset(a, 1, sizeof a); return x + a[0]; }"""),
    "bits through a union": ("union", """double f(double x) {
        union { double real; unsigned long bits; } u; u.real = x; u.bits ^= 1UL << 63; return u.real; }"""),
    "a thread": ("threads", "double f(double x) { std::thread([&] { x *= x; }).join(); return x; }"),
    "the caller's callback": ("std::function", "double f(double x, std::function<double(double)> g) { return g(x); }"),
    "a destructor of the caller's": ("destructor", """struct Log { double t; ~Log() { std::puts("done"); } };
        double f(double x, const Log& log) { return x * log.t; }"""),
    "a singleton": ("static 'only'", """
        struct Gain { double value; static Gain& get() { static Gain only; return only; } };
        double f(double x) { return x * Gain::get().value; }"""),
    "a constant from a global": ("static 'table'", """double gain; struct Table { double k; Table() : k(gain) {} };
        double f(double x) { static const Table table; return x * table.k; }"""),
    "a trait that retyping changes": ("convert", """template <class T> T g(T t) {
        return std::is_convertible_v<T, int> ? t : 0; } double f(double x) { return g(x); }"""),
    "the shape of a distribution": ("derivative would be lost", """double f(double x) {
        std::mt19937 engine(1); return std::gamma_distribution<double>(2 * x)(engine); }"""),
    "a number through dots": ("derivative would be lost", """#include <cstdarg>
        double first(int n, ...) { va_list a; va_start(a, n); double t = va_arg(a, double); va_end(a); return t; }
        double f(double x) { return first(1, x); }"""),
    "a conversion in one instance only": ("instances", """template <class T> T half(double t) { return 0.5 * t; }
        double f(double x) { return half<double>(x) * half<int>(x); }"""),
    "memory for a function without a body": ("handed to 'fill'", """void fill(double*);
        double f(double x) { double a = x; fill(&a); return a; }"""),
}
# What is said of a statement beside a matrix `a`, with the header that it needs.
REFUSED_OF_EIGEN = [
    ("Eigen/Eigenvalues", "'Eigen::EigenSolver', which has no rule", "Eigen::EigenSolver<Eigen::Matrix2d> e;"),
    ("Eigen/QR", "only for a real 'Matrix'", "Eigen::HouseholderQR<Eigen::Matrix2cd> qr;"),
    ("Eigen/SparseCore", "loses the derivatives of zeros", "a.sparseView();"),
    ("unsupported/Eigen/EulerAngles", "which has no rule", "Eigen::EulerAnglesXYZd angles(x, x, x);"),
]


class Fallback(CommandTest):
    def test_the_warning_names_the_line_and_what_is_compiled(self):
        self.write("in.hpp", CALLBACK)
        done = self.adjoin(*REQUEST)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stderr, r"^in.hpp:4:\d+: warning: 'f_grad' runs on the tape, .*bytes.* \[taped\]\n")
        self.assertRegex(done.stderr, r"in.hpp:2:\d+: note: this function is compiled")
        self.assertEqual(self.adjoin(*REQUEST).stdout, done.stdout)

    def test_none_makes_it_an_error(self):
        self.write("in.hpp", CALLBACK)
        done = self.adjoin(*REQUEST, "--fallback=none", "-o", "out.hpp")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"^in.hpp:4:\d+: error: .* \[unsupported\]\n")
        self.assertFalse((self.folder / "out.hpp").exists())

    def test_always_compiles_nothing(self):
        self.write("in.hpp", CALLBACK)
        done = self.adjoin(*REQUEST, "--fallback=always")
        self.assertIn("[taped]", done.stderr)
        self.assertNotIn("compiled", done.stderr)
        self.assertNotIn("_vjp", done.stdout)

    def test_plan_says_so(self):
        self.write("in.hpp", CALLBACK)
        done = self.adjoin("plan", *REQUEST[1:])
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("[taped]", done.stderr)
        self.assertIn("on the tape", done.stdout)

    def test_a_profile_by_function(self):
        self.write("in.hpp", CALLBACK)
        self.adjoin(*REQUEST, "--fallback=always", "-o", "out.hpp")
        program = build("""#include "out.hpp"
            int main() { double d_x = 0; f_grad(1, d_x);
                std::puts(adjoin::retyped::Tape::current().profile().rows().front().name.c_str()); }""",
                        self.folder, "-DADJOIN_TAPE_PROFILE")
        self.assertEqual(output_of(program), "heavy\n")

    def test_sources_that_are_compiled_apart(self):
        self.write("model.hpp", "#pragma once\nextern int calls;\ndouble outer(double x);\ndouble inner(double x);\n")
        self.write("inner.cpp", '#include "model.hpp"\nint calls = 0;\nstatic const double gain = 3;\n'
                                "double inner(double x) { ++calls; return gain * x; }\n")
        self.write("outer.cpp", '#include <functional>\n#include "model.hpp"\nstatic int two() { return 2; }\n'
                                "double outer(double x) { std::function<double(double)> g = inner;\n"
                                "    return two() * x * g(x); }\n")
        done = self.adjoin("diff", "outer.cpp", "inner.cpp", "-f", "outer", "--wrt", "x", "-o", "out.hpp",
                           "--source", "out.cpp")
        self.assertEqual(done.returncode, 0, done.stderr)
        program = build("""#include <cstdio>\n#include "model.hpp"\n#include "out.hpp"
            int main() { double d_x = 0; outer_grad(5, d_x); std::printf("%g %d", d_x, calls); }""",
                        self.folder, *(self.folder / name for name in ("inner.cpp", "outer.cpp", "out.cpp")))
        self.assertEqual(output_of(program), "60 1")

    def test_what_the_tape_refuses(self):
        for name, (reason, source) in REFUSED.items():
            with self.subTest(name):
                self.write("in.hpp", HEADERS + source + "\n")
                done = self.adjoin(*REQUEST, "--fallback=always")
                self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
                self.assertRegex(done.stderr, r"^in.hpp:\d+:\d+: error: ")
                self.assertIn(reason, done.stderr)

    def test_what_the_tape_refuses_of_eigen(self):
        for header, reason, statement in REFUSED_OF_EIGEN:
            with self.subTest(header):
                self.write("in.hpp", f"#include <{header}>\n"
                                     f"double f(double x) {{ Eigen::Matrix2d a; {statement} return x; }}\n")
                done = self.adjoin(*REQUEST, "--fallback=always")
                self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
                self.assertRegex(done.stderr, r"^in.hpp:2:\d+: error: ")
                self.assertIn(reason, done.stderr)

    def test_what_the_tape_refuses_of_second_derivatives(self):
        self.write("in.hpp", "#include <Eigen/Core>\n"
                             "double f(double x) { return Eigen::Vector2d(x, 1).blueNorm(); }\n")
        done = self.adjoin(*REQUEST, "--emit", "hvp", "--fallback=always")
        self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
        self.assertIn("loses the second derivatives of zeros", done.stderr)

    def test_what_an_overload_needs(self):
        self.write("in.hpp", """#include <cstdio>
            struct Pair { double a, b; };
            double picked(const double* x, int i) { return x[i > 0 ? i : 0]; }
            double loud(double x) { std::puts("called"); return x; }
            double paired(Pair x) { return x.a; }\n""")
        for function, options, status, reason in [
                ("picked", [], 2, "--size x=n"), ("picked", ["--size", "y=3"], 2, "not a pointer"),
                ("picked", ["--size", "x=i;"], 2, "arithmetic"), ("picked", ["--size", "x=m"], 1, "does not compile"),
                ("loud", [], 1, "puts"), ("paired", [], 1, "std::vector")]:
            with self.subTest(reason):
                done = self.adjoin("diff", "in.hpp", "-f", function, "--wrt", "x", "--emit", "real", *options)
                self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
                self.assertIn(reason, done.stderr)
