"""Programs whose derivative Adjoin cannot get right, and so must refuse."""
from cli.command_test import CommandTest

HEADERS = "".join(f"#include <{name}>\n" for name in ("cstdint", "cstdio", "cstdlib", "cstring", "map", "random"))
SHAPES = """struct Base { virtual double at(double t) const { return t; } };
struct Square : Base { double at(double t) const override { return t * t; } };
"""
PROGRAMS = {
    "a virtual call on the caller's object": ("unsupported", SHAPES + """extern const Base* chosen;
        double f(double x) { Base own; return (x > 1 ? &own : chosen)->at(x); }"""),
    "the caller's function pointer": ("unsupported", """double twice(double t) { return 2 * t; }
        extern double (*chosen)(double);
        double f(double x) { return (x > 1 ? twice : chosen)(x); }"""),
    "a sign flipped through a cast": ("unsupported", """
        double f(double x) { *reinterpret_cast<std::uint64_t*>(&x) ^= 1ULL << 63; return x; }"""),
    "a sign flipped through memcpy": ("unsupported", """double f(double x) {
        std::uint64_t bits; std::memcpy(&bits, &x, sizeof x); bits ^= 1ULL << 63;
        std::memcpy(&x, &bits, sizeof x); return x; }"""),
    "a sign flipped through one of two void pointers": ("unsupported", """double f(double x) {
        std::uint64_t n = 1; void* p = x < 5 ? static_cast<void*>(&x) : &n;
        *static_cast<std::uint64_t*>(p) ^= 1ULL << 63; return x; }"""),
    "a sign flipped through the caller's void pointer": ("unsupported", """double f(double x, void* p) {
        *static_cast<double*>(p) = x; *static_cast<std::uint64_t*>(p) ^= 1ULL << 63;
        return *static_cast<double*>(p); }"""),
    "an active value inside an exception": ("opaque-call", """struct Early { double value; };
        double f(double x) { try { throw Early{x * x}; } catch (const Early& e) { return e.value; } }"""),
    "an active value as an exception": ("opaque-call", """
        double f(double x) { try { throw x * x; } catch (double square) { return square; } }"""),
    "a static that remembers": ("unsupported", """
        double f(double x) { static double last; const double before = last; last = x; return x * before; }"""),
    "a static that a passed helper reads": ("unsupported", """double& work() { static double w; return w; }
        double peek() { static int calls; ++calls; return work(); }
        double f(double x) { work() = x * x; return x * peek(); }"""),
    "a constant that is written through a cast": ("unsupported", """
        void bump(const double* p) { ++*const_cast<double*>(p); }
        double f(double x) { static double k[] = {1, 2}; bump(k); return x * k[0]; }"""),
    "a reference to a global that compilers copy or not": ("unsupported", """double gain; double f(double x) {
        double& r = gain; auto get = [=] { return r; }; gain = x; return get(); }"""),
    "a number kept by a variadic function": ("no-body", """#include <cstdarg>
        double kept; void keep(int n, ...) { va_list a; va_start(a, n); kept = va_arg(a, double); va_end(a); }
        double f(double x) { keep(1, x); return kept; }"""),
    "a static constant that is drawn once": ("unsupported", """
        double f(double x) { static const int chosen = std::rand(); return x * chosen; }"""),
    "a static constant from the first argument": ("unsupported", """
        double f(double x) { static const double first = x; return x * first; }"""),
    "a static constant from a global": ("unsupported", """double gain; double read() { return gain; }
        double f(double x) { static const double first = read(); return x * first; }"""),
    "a static pointer to memory that remembers": ("unsupported", """double f(double x) {
        static double* const last = new double(1); const double before = *last; *last = x; return x * before; }"""),
    "a number copied as text": ("opaque-call", """double f(double x) {
        char a[40], b[40]; std::snprintf(a, sizeof a, "%.17g", x); std::memcpy(b, a, sizeof a);
        return std::strtod(b, nullptr); }"""),
    "a global reached through a registry": ("opaque-call", """double gain; std::map<int, double*> registry;
        double f(double x) { gain = x; return *registry[0]; }"""),
    "an active spread of random draws": ("opaque-call", """
        double f(double x) { std::mt19937 engine(1); return std::normal_distribution<double>(0, x)(engine); }"""),
    "a global read by a function without a body": ("no-body", """double gain; double read();
        double f(double x) { gain = x; return read(); }"""),
    "memory freed by a function without a body": ("escaping-memory", """void release(int*);
        double f(double x) { release(static_cast<int*>(std::malloc(sizeof(int)))); return x; }"""),
}
# The tape takes these.
TAPED = {"a virtual call on the caller's object", "a reference to a global that compilers copy or not",
         "a global reached through a registry", "an active spread of random draws"}

CG = """double f(double x) { double u[2] = {}, v[2] = {}, r[2] = {x, 1}, p[2] = {x, 1}, q[2], e = 0, rr = x * x + 1;
    const int n = x > 0 ? 2 : 1; while (rr > 1e-28) {
        double pq = 0, next = 0; for (int i = 0; i < n; ++i) { q[i] = (2 + x + i) * p[i]; pq += p[i] * q[i]; }
        const double a = rr / pq; for (int i = 0; i < n; ++i) { u[i] += a * p[i]; r[i] -= a * q[i]; }
        %s
        for (int i = 0; i < n; ++i) next += r[i] * r[i];
        for (int i = 0; i < n; ++i) p[i] = r[i] + next / rr * p[i];
        rr = next; }
    return u[0] + v[0] + e; }"""
SWEEPS = """double f(double x) { double u[42] = {}; const int n = x > 0 ? 40 : 20;
    for (int k = 0; k < 900; ++k) %s
    return u[1]; }"""
# The loop starts on the second line.
FIXED_POINTS = {
    "a second solution": ("moves with it", CG % "for (int i = 0; i < n; ++i) v[i] += a * p[i];"),
    "a sum over the steps": ("'e' needs one", CG % "e += a * rr;"),
    "a copy from the steps": ("reads another", CG % "for (int i = 0; i < n; ++i) v[i] = v[i] * 0.5 + rr;"),
    "steps that read the solution": ("must not depend", CG % "for (int i = 0; i < n; ++i) next += u[i] * r[i];"),
    "one colour at a time": ("all the unknowns", SWEEPS % """
        for (int i = 1 + k % 2; i <= n; i += 2) u[i] = (u[i - 1] + u[i + 1] + x) / 3;"""),
    "one unknown at a time": ("all the unknowns", SWEEPS % "u[1 + k % n] = (u[k % n] + x) / 3;"),
    "only those that still change": ("all the unknowns", SWEEPS % """
        for (int i = 1; i <= n; ++i) { const double w = (u[i - 1] + x) / 3; if (w - u[i] > 1e-14) u[i] = w; }"""),
}


class Refusals(CommandTest):
    def test_each_program(self):
        for name, (code, source) in PROGRAMS.items():
            with self.subTest(name):
                self.write("in.hpp", HEADERS + source + "\n")
                options = ["--fallback=none"] if name in TAPED else []
                done = self.adjoin("diff", "in.hpp", "-f", "f", "--wrt", "x", *options)
                self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
                self.assertRegex(done.stderr, rf"^in.hpp:\d+:\d+: error: .* \[{code}\]\n")

    def test_loops_that_one_step_does_not_stand_for(self):
        for name, (reason, source) in FIXED_POINTS.items():
            with self.subTest(name):
                self.write("in.hpp", source + "\n")
                done = self.adjoin("diff", "in.hpp", "-f", "f", "--wrt", "x", "--fixed-point", "in.hpp:2")
                self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
                self.assertIn(reason, done.stderr)
