// Compares Adjoin's gradient of each program in a batch with the reference, at several points.
// If the batch has a jvp and an hvp, it checks those too. The arguments are SEED:d for each program, or SEED:f if it
// uses float. It prints one line for each point: the seed, then "ok", "tie", "unstable", "wrong ..." or "crash ...".
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>
#include <sstream>
#include <string>

#include "dual.hpp"

dual::Real reference(const dual::Real* x, dual::Real* y, dual::Real a, const dual::Real* c, const int* table, int n,
                     int m, int which);
double subject(const double* x, double* y, double a, const double* c, const int* table, int n, int m, int which,
               double* d_x, double* d_y, double& d_a);
[[gnu::weak]] double subject_jvp(const double* x, double* y, double a, const double* c, const int* table, int n, int m,
                                 int which, double* dot_x, double* dot_y, double& dot_a, double& dot_result);
/// Each of the last three is an array of the inputs' layout, in which y starts at `y_offset`.
[[gnu::weak]] double subject_hvp(const double* x, double* y, double a, const double* c, const int* table, int n, int m,
                                 int which, int y_offset, int a_offset, double* direction, double* d, double* hv);

namespace {

constexpr int x_size = 24;
constexpr int a_offset = dual::input_count - 1;
constexpr int point_count = 6;
constexpr unsigned seconds_allowed = 20;

using Inputs = std::array<double, dual::input_count>;

struct Precision {
    double tolerance;
    double rounding;  ///< A generous multiple of the type's epsilon.
    double tie_margin;
};
constexpr Precision double_precision{1e-9, 1e-13, 1e-7};
constexpr Precision float_precision{2e-4, 2e-6, 2e-4};

/// The inputs are x, y and a in a row, unless y lies inside x.
struct Point {
    Inputs inputs;
    std::array<double, x_size> constants;
    std::array<int, x_size> table;
    int y_offset, n, m;
};

struct Answer {
    double value;
    Inputs gradient;
    Inputs inputs_after;
};

Point make_point(unsigned long seed, int number) {
    std::mt19937_64 engine(seed * point_count + number);
    const auto below = [&](unsigned limit) { return static_cast<int>(engine() % limit); };
    Point point{};
    for (double& input : point.inputs) input = below(3'000'000) * 1e-6 - 1.5;
    for (double& constant : point.constants) constant = below(3'000'000) * 1e-6 - 1.5;
    for (int& entry : point.table) entry = below(8);
    point.y_offset = number % 3 == 2 ? below(4) : x_size;
    point.n = below(number == 0 ? 3 : 21);
    point.m = number % 5;
    return point;
}

Inputs direction(double phase) {
    Inputs entries{};
    for (int i = 0; i < dual::input_count; ++i) entries[i] = std::cos(phase * (i + 1));
    return entries;
}

double dot(const Inputs& a, const Inputs& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

/// Runs the reference with every input moved by about `nudge`.
Answer expect(const Point& point, int which, double nudge) {
    std::array<dual::Real, dual::input_count> inputs{};
    for (int i = 0; i < dual::input_count; ++i) {
        inputs[i] = point.inputs[i] + nudge * std::cos(i);
        inputs[i].tangent[i] = 1.0;
    }
    std::array<dual::Real, x_size> constants{};
    for (int i = 0; i < x_size; ++i) constants[i] = point.constants[i] + nudge * std::sin(i);
    const dual::Real result = reference(inputs.data(), &inputs[point.y_offset], inputs[a_offset], constants.data(),
                                        point.table.data(), point.n, point.m, which);
    Answer answer{result.value, result.tangent, {}};
    for (int i = 0; i < dual::input_count; ++i) answer.inputs_after[i] = inputs[i].value;
    return answer;
}

/// The adjoints do not start at zero, since the gradient must be added to them.
Answer observe(const Point& point, int which) {
    const auto initial = [](int i) { return 0.25 + 0.125 * i; };
    Answer answer{0.0, {}, point.inputs};
    Inputs& inputs = answer.inputs_after;
    Inputs& adjoints = answer.gradient;
    for (int i = 0; i < dual::input_count; ++i) adjoints[i] = initial(i);
    answer.value =
        subject(inputs.data(), &inputs[point.y_offset], inputs[a_offset], point.constants.data(), point.table.data(),
                point.n, point.m, which, adjoints.data(), &adjoints[point.y_offset], adjoints[a_offset]);
    for (int i = 0; i < dual::input_count; ++i) adjoints[i] -= initial(i);
    return answer;
}

std::string input_name(int i) {
    if (i == a_offset) return "a";
    return i < x_size ? "x[" + std::to_string(i) + "]" : "y[" + std::to_string(i - x_size) + "]";
}

/// Describes the first difference, if there is one.
std::string difference(const Answer& got, const Answer& expected, double tolerance, double noise) {
    std::ostringstream text;
    text.precision(12);
    const auto differs = [&](const std::string& name, double actual, double wanted) {
        if (std::fabs(actual - wanted) <= tolerance * (1 + std::fabs(wanted)) + noise) return false;
        text << name << " is " << actual << ", not " << wanted;
        return true;
    };
    if (differs("the value", got.value, expected.value)) return text.str();
    for (int i = 0; i < dual::input_count; ++i) {
        if (differs("the final " + input_name(i), got.inputs_after[i], expected.inputs_after[i])) break;
        if (differs("d_" + input_name(i), got.gradient[i], expected.gradient[i])) break;
    }
    return text.str();
}

/// The gradient, as the jvp's slope along a direction has to agree with it.
std::string forward_difference(const Point& point, int which, const Answer& reverse, double tolerance, double noise) {
    Answer answer{0.0, reverse.gradient, point.inputs};
    Inputs& inputs = answer.inputs_after;
    Inputs tangents = direction(1.3);
    const double wanted = dot(reverse.gradient, tangents);
    double slope = 0;
    answer.value = subject_jvp(inputs.data(), &inputs[point.y_offset], inputs[a_offset], point.constants.data(),
                               point.table.data(), point.n, point.m, which, tangents.data(), &tangents[point.y_offset],
                               tangents[a_offset], slope);
    const double size = 1 + std::sqrt(dot(reverse.gradient, reverse.gradient));
    if (!(std::fabs(slope - wanted) <= dual::input_count * (tolerance * size + noise)))
        return "the jvp is " + std::to_string(slope) + ", not " + std::to_string(wanted);
    const std::string fault = difference(answer, reverse, tolerance, noise);
    return fault.empty() ? "" : "in the jvp, " + fault;
}

/// The Hessian times a direction, from differences of the reference's gradients.
Inputs differenced_product(Point point, int which, const Inputs& along, double step) {
    const Inputs start = point.inputs;
    Inputs product{};
    for (const double side : {step, -step}) {
        for (int i = 0; i < dual::input_count; ++i) point.inputs[i] = start[i] + side * along[i];
        const Inputs gradient = expect(point, which, 0.0).gradient;
        for (int i = 0; i < dual::input_count; ++i) product[i] += gradient[i] / (2 * side);
    }
    return product;
}

std::string hessian_difference(const Point& point, int which, const Answer& reverse, double tolerance, double noise) {
    std::array<Inputs, 2> directions = {direction(1.3), direction(2.9)};
    std::array<Inputs, 2> products{};
    for (int k = 0; k < 2; ++k) {
        Answer answer{0.0, {}, point.inputs};
        Inputs& inputs = answer.inputs_after;
        answer.value = subject_hvp(inputs.data(), &inputs[point.y_offset], inputs[a_offset], point.constants.data(),
                                   point.table.data(), point.n, point.m, which, point.y_offset, a_offset,
                                   directions[k].data(), answer.gradient.data(), products[k].data());
        if (const std::string fault = difference(answer, reverse, tolerance, noise); !fault.empty())
            return "in the hvp, " + fault;
    }
    const double size = 1 + std::sqrt(dot(products[0], products[0]) + dot(products[1], products[1]));
    const double slack = dual::input_count * (100 * tolerance * size + 100 * noise);
    const double one_way = dot(directions[1], products[0]);
    if (!(std::fabs(one_way - dot(directions[0], products[1])) <= slack)) return "the Hessian is not symmetric";
    // Two steps that disagree have a kink between them.
    const double coarse = dot(directions[1], differenced_product(point, which, directions[0], 2e-6));
    const double fine = dot(directions[1], differenced_product(point, which, directions[0], 1e-6));
    if (std::fabs(coarse - fine) <= 1e-6 * size && !(std::fabs(one_way - fine) <= 1e-4 * size + slack))
        return "the hvp gives " + std::to_string(one_way) + ", not " + std::to_string(fine);
    return "";
}

std::string judge(const Point& point, int which, const Precision& precision) {
    dual::watch = {precision.tie_margin};
    const Answer expected = expect(point, which, 0.0);
    const Answer nearby = expect(point, which, precision.rounding);
    if (dual::watch.too_large) return "unstable";
    if (dual::watch.near_tie) return "tie";
    if (!difference(nearby, expected, precision.tolerance, 0.0).empty()) return "unstable";
    const double noise = precision.rounding * dual::watch.peak;
    const Answer reverse = observe(point, which);
    std::string fault = difference(reverse, expected, precision.tolerance, noise);
    if (fault.empty() && subject_jvp) fault = forward_difference(point, which, reverse, precision.tolerance, noise);
    if (fault.empty() && subject_hvp) fault = hessian_difference(point, which, reverse, precision.tolerance, noise);
    if (fault.empty()) return "ok";
    const std::string overlap = point.y_offset == x_size ? "" : ", y = x + " + std::to_string(point.y_offset);
    return "wrong " + fault + " (n = " + std::to_string(point.n) + ", m = " + std::to_string(point.m) + overlap + ")";
}

/// Runs in a process of its own, so that a crash is charged to the program that caused it.
void check(unsigned long seed, int which, const Precision& precision) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(seconds_allowed);
        for (int number = 0; number < point_count; ++number)
            std::printf("%lu %s\n", seed, judge(make_point(seed, number), which, precision).c_str());
        std::exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        std::perror("cannot run a child process");
        std::exit(1);
    }
    if (status != 0) std::printf("%lu crash %s\n", seed, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit");
}

}  // namespace

int main(int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    for (int i = 1; i < argc; ++i) {
        char* suffix = nullptr;
        const unsigned long seed = std::strtoul(argv[i], &suffix, 10);
        check(seed, i - 1, std::strcmp(suffix, ":f") == 0 ? float_precision : double_precision);
    }
}
