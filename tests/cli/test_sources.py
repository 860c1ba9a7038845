"""Derivatives of source files, in C++ and C, built and linked as a user would."""
import json
import shlex

from cli.command_test import CommandTest
from harness.tools import ADJOIN, CXX, output_of

SHAPES = """#pragma once
#include <memory>
#include <vector>
namespace geo {
struct Shape { virtual ~Shape() = default; virtual double area(double t) const = 0; };
std::unique_ptr<Shape> make_shape(int kind);
struct Table;
Table* new_table(double t);
double use_table(Table* table);
struct Settings { int kind; std::vector<double> weights; };
extern int calls;
double total(double t, const Settings& settings);
}
"""
FACTORY = """#include "shapes.hpp"
static double helper(double t) { return t * t; }
static double factors[] = {2, 3};
namespace geo {
int calls = 0;
namespace {
struct Square : Shape { double area(double t) const override { return helper(t); } };
struct Cube : Shape { double area(double t) const override { return helper(t) * t; } };
}
std::unique_ptr<Shape> make_shape(int kind) {
    if (kind == 2) return std::make_unique<Square>();
    return std::make_unique<Cube>();
}
struct Table { double value; };
Table* new_table(double t) { return new Table{factors[1] * t}; }
double use_table(Table* table) { const double value = table->value; delete table; return value; }
}
"""
TOTAL = """#include "shapes.hpp"
static double helper(double t) { return 10 * t; }
double geo::total(double t, const Settings& settings) {
    ++calls;
    return settings.weights[0] * make_shape(settings.kind)->area(t) + helper(t) + use_table(new_table(t));
}
"""
SHOW_TOTAL = """#include <cstdio>
int main() {
    double d_t = 0;
    const double value = geo::total_grad(2, {3, {5}}, d_t);
    std::printf("%g %g %d", value, d_t, geo::calls);
}
"""
GRID = """#ifndef GRID_H
#define GRID_H
typedef enum { FLAT, CURVED } Kind;
typedef struct { double gain; Kind kind; } Options;
double energy(const double* restrict x, int n, const Options* options);
#endif
"""
ENERGY = """#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include "grid.h"
struct point { double x, y; };
int evaluations;
static const double weights[] = {1, 2, 3};
static void* checked_malloc(size_t bytes) { void* p = malloc(bytes); if (!p) abort(); return p; }
static struct point scaled(struct point p, double by) { return (struct point){.y = p.y * by, .x = p.x * by}; }
static double trace(int n, double a[n][n]) { double s = 0; for (int i = 0; i < n; ++i) s += a[i][i]; return s; }
double energy(const double* restrict x, int n, const Options* options) {
    assert(n > 0);
    ++evaluations;
    double outer[n][n];
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n; ++j) outer[i][j] = weights[i] * x[i] * x[j];
    double* new = checked_malloc(n * sizeof *new);
    memcpy(new, x, n * sizeof(double));
    new = realloc(new, (n + 1) * sizeof *new);
    double class = new[n] = new[0] * (n > 1) + !n;
    struct point p, q = {class, new[1]};
    p = q = scaled(q, options->gain);
    const bool curved = options->kind == CURVED && !isnan(class);
    free(new);
    return trace(n, outer) + (curved ? p.x * scaled(p, 1).y : 0) + sizeof outer / sizeof outer[0];
}
"""
SHOW_ENERGY = """#include <stdio.h>
int main(void) {
    const double x[] = {2, 3};
    double d_x[] = {0, 0};
    const Options options = {5, CURVED};
    const double value = energy_grad(x, 2, &options, d_x);
    printf("%g %g %g", value, d_x[0], d_x[1]);
    return 0;
}
"""


class Sources(CommandTest):
    def run_program(self, *sources):
        objects = []
        for source in sources:
            language = ["-xc", "-std=c99"] if source.endswith(".c") else ["-std=c++17"]
            objects.append(source + ".o")
            output_of(CXX, *language, "-Wall", "-Wextra", "-Werror", *shlex.split(output_of(ADJOIN, "flags")),
                      "-c", source, "-o", objects[-1], cwd=self.folder)
        output_of(CXX, *objects, "-o", "program", cwd=self.folder)
        return output_of(self.folder / "program")

    def write_shapes(self):
        for name, text in (("shapes.hpp", SHAPES), ("factory.cpp", FACTORY), ("total.cpp", TOTAL)):
            self.write(name, text)
        self.write("main.cpp", '#include "out/grad.hpp"\n' + SHOW_TOTAL)
        (self.folder / "out").mkdir()
        return ("diff", "factory.cpp", "total.cpp", "-f", "total", "--wrt", "t", "-o", "out/grad.hpp")

    def test_a_declaration_and_a_source_link_beside_the_originals(self):
        self.succeed(*self.write_shapes(), "--source", "out/grad.cpp")
        self.assertNotIn("adjoin/", (self.folder / "out/grad.hpp").read_text())
        self.assertEqual(self.run_program("main.cpp", "out/grad.cpp", "factory.cpp", "total.cpp"), "66 73 1")

    def test_sources_that_clash_are_not_included(self):
        self.succeed(*self.write_shapes())
        self.assertEqual(self.run_program("main.cpp", "factory.cpp", "total.cpp"), "66 73 1")

    def test_one_source_is_included(self):
        self.write("model.cpp", "static int calls;\ndouble f(double x) { return x * x * ++calls; }\n")
        self.write("main.cpp", '#include "grad.hpp"\n#include <cstdio>\n'
                               'int main() { double d = 0; f(1); f_grad(3, d); std::printf("%g", d); }\n')
        self.succeed("diff", "model.cpp", "-f", "f", "--wrt", "x", "-o", "grad.hpp")
        self.assertEqual(self.run_program("main.cpp"), "12")

    def test_a_source_may_call_its_own_derivative(self):
        self.write("main.cpp", '#include <cstdio>\n#include "grad.hpp"\n'
                               'struct Pair { double a, b; };\nPair shift = {1, 2};\n'
                               'double f(const Pair& p) { return (p.a + shift.b) * p.b; }\n'
                               'int main() { Pair d{}; f_grad({3, 4}, d); std::printf("%g %g", d.a, d.b); }\n')
        request = ("diff", "main.cpp", "-f", "f", "--wrt", "p", "-o", "grad.hpp", "--source", "grad.cpp")
        self.succeed(*request)
        first = self.files()
        self.succeed(*request)
        self.assertEqual(self.files(), first)
        self.assertEqual(self.run_program("main.cpp", "grad.cpp"), "4 5")

    def test_c_from_c_and_from_cpp(self):
        self.write("grid.h", GRID)
        self.write("energy.c", ENERGY)
        for main in ("main.c", "main.cpp"):
            self.write(main, '#include "grad.h"\n' + SHOW_ENERGY)
        request = ("diff", "energy.c", "-f", "energy", "--wrt", "x", "-o", "grad.h")
        for flags in ((), ("--", "-std=c99")):
            self.succeed(*request, "--source", "grad.cpp", *flags)
            self.assertEqual(self.run_program("main.c", "grad.cpp", "energy.c"), "174 79 62")
        self.succeed(*request)
        self.assertEqual(self.run_program("main.cpp", "energy.c"), "174 79 62")

    def test_each_source_has_its_own_flags(self):
        self.write("a.cpp", 'extern "C" double g(double);\ndouble f(double x) { return GAIN * g(x); }\n')
        self.write("b.c", "double g(double x) { return GAIN * x; }\n")
        self.write("compile_commands.json", json.dumps(
            [{"directory": str(self.folder), "file": name, "command": f"cc -DGAIN={gain} -std={standard} -c {name}"}
             for name, gain, standard in (("a.cpp", 3, "c++11"), ("b.c", 5, "c99"))]))
        self.write("main.cpp", '#include "grad.hpp"\n#include <cstdio>\n'
                               'int main() { double d = 0; f_grad(1, d); std::printf("%g", d); }\n')
        self.succeed("diff", "a.cpp", "b.c", "-p", ".", "-f", "f", "--wrt", "x", "-o", "grad.hpp", "--source", "g.cpp")
        self.assertEqual(self.run_program("main.cpp", "g.cpp"), "15")

    def test_a_byte_order_mark_and_accents(self):
        (self.folder / "modèle à moi").mkdir()
        source = "modèle à moi/énergie.cpp"
        (self.folder / source).write_bytes("\ufeff// é\r\ndouble f(double x) {\r\n    return x * x;\r\n}".encode())
        self.write("main.cpp", '#include "grad é.hpp"\n#include <cstdio>\n'
                               'int main() { double d = 0; f_grad(4, d); std::printf("%g", d); }\n')
        self.succeed("diff", source, "-f", "f", "--wrt", "x", "-o", "grad é.hpp", "--source", "grad.cpp")
        self.assertEqual(self.run_program("main.cpp", "grad.cpp", source), "8")

    def test_state_that_a_source_keeps_to_itself_is_refused(self):
        self.write("draw.hpp", "\n\nstatic inline int draw() { static int last; return ++last; }\n")
        for name, text in {
            "set elsewhere": "static double gain = 1;\nvoid set(double g) { gain = g; }\n"
                             "double f(double x) { return gain * x; }\n",
            "read elsewhere": "static double last;\ndouble get() { return last; }\n"
                              "double f(double x) { last = x * x; return last; }\n",
            "in a static function": '#include "draw.hpp"\n\ndouble f(double x) { return x * draw(); }\n',
        }.items():
            with self.subTest(name):
                self.write("model.cpp", text)
                done = self.adjoin("diff", "model.cpp", "-f", "f", "--wrt", "x", "-o", "g.hpp", "--source", "g.cpp")
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, r"^(model.cpp|draw.hpp):3:\d+: error: the static '(gain|last)'")
                self.assertFalse((self.folder / "g.hpp").exists())
