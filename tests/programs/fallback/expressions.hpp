// What C++ does for built-in numbers alone still works in retyped code. Each function has a `std::function`, which
// puts it on the tape.
// adjoin: -f deduced --wrt x
// adjoin: -f chosen --wrt x
// adjoin: -f overloaded --wrt x
// adjoin: -f rounded --wrt x
// adjoin: -f spelled --wrt x
// adjoin: -f drawn --wrt x
// adjoin: -f named --wrt x
// adjoin: -f ordered --wrt x
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <functional>
#include <random>
#include <sstream>
#include <type_traits>
#include <vector>

using Rule = std::function<double(double)>;

template <class T>
T squared(T t) {
    static_assert(std::is_floating_point_v<T>);
    if constexpr (std::is_floating_point_v<T>) return t * t;
    return 0;
}

inline double deduced(double x) {
    const Rule twice = [](auto t) {
        auto sum = t + t;
        t = 0;
        return sum;
    };
    auto product = x * x;
    const auto kept = product + 1;
    product *= x;
    decltype(x * 2) more = squared(x + 1);
    more += 1;
    return twice(kept) + product + more;
}

inline constexpr double floor_level = 0.5;

inline double chosen(double x, bool first) {
    const Rule same = [](double t) { return t; };
    const double& larger = std::max(floor_level, x);
    double a = x, b = 3 * x;
    (first ? a : b) *= x;
    return same(first ? a * b : a + b) + (x > 9 ? 1 : x) + larger + std::max({x * x, 1.0, x});
}

namespace units {
enum Kind { Linear, Cubic };
inline int order(int) { return 1; }
inline double order(double t) { return 10 * t; }
inline double order(float t) { return 100 * t; }
inline std::vector<double> weights(Kind kind) { return {kind == Cubic ? 3.0 : 1.0}; }
}  // namespace units

inline double overloaded(double x) {
    const Rule sine = static_cast<double (*)(double)>(std::sin);
    int whole = x;
    whole += 0.5 * x;
    return sine(x) + x * (units::order(2) + units::order(2.0) + ::units::order(2.0F)) + whole * weights(units::Cubic)[0];
}

inline double rounded(double x) {
    const Rule narrow = [](double t) { return static_cast<float>(t); };
    const float third = x / 3;
    return narrow(x / 7) + third * third * 0.1F + sinf(third);
}

#define CUBE(t) ((t) * (t) * (t))
#define REAL double
#define CHECK_POSITIVE(t) assert((t) > 0)

inline double spelled(double x, std::ostream& log) {
    const Rule cube = [](REAL t) { return CUBE(t); };
    CHECK_POSITIVE(std::max(x, 0.0));
    log << CUBE(x) << " \"*/\\";
    return cube(x) * M_PI;
}

inline double drawn(double x, std::mt19937& engine) {
    std::normal_distribution<> normal(x, 2 * x);
    std::uniform_real_distribution<double> uniform(1, x * x);
    std::gamma_distribution<double> gamma(2, 1);
    const double first = normal(engine);
    const double second = uniform(engine);
    return first + second + x * gamma(engine);
}

// The runtime has functions of these names.
inline double lift(const double& angle) { return 7 * angle; }
inline double plain(const double& t) { return t * t; }

inline double named(double x) {
    const Rule Double = [](double taped) { return lift(taped) + plain(taped); };
    return Double(x);
}

inline double ordered(double x) {
    double state = 1;
    const Rule next = [&](double t) { return state *= t; };
    return next(x) - 10 * next(x);
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    using test::at;
    using test::expect_all;
    expect_all("auto", at(deduced_grad, 2), {28, 26});
    expect_all("first arm", at(chosen_grad, 2, true), {32, 42});
    expect_all("second arm", at(chosen_grad, 2, false), {22, 19});
    expect_all("a constant wins", at(chosen_grad, 0.25, false), {2.1875, 3.5});
    expect_all("overloads", at(overloaded_grad, 2.5), {std::sin(2.5) + 2.5 * 221 + 9, std::cos(2.5) + 221});
    test::expect("float keeps its rounding", at(rounded_grad, 1)[0] == rounded(1));
    test::expect_near("float", at(rounded_grad, 1)[1], 1 / 7.0 + 0.2 / 9 + std::cos(1 / 3.0) / 3, 1e-6);
    std::ostringstream log;
    expect_all("macros", at(spelled_grad, 2, log), {8 * M_PI, 12 * M_PI});
    test::expect("it prints once", log.str() == "8 \"*/\\");

    std::mt19937 engine(5), same(5);
    const double z = std::normal_distribution<double>()(same);
    const double u = std::uniform_real_distribution<double>()(same);
    const double g = std::gamma_distribution<double>(2, 1)(same);
    expect_all("draws", at(drawn_grad, 3, engine), {3 + 6 * z + 1 + 8 * u + 3 * g, 1 + 2 * z + 6 * u + g});
    test::expect("each is drawn once", engine == same);
    expect_all("names", at(named_grad, 3), {30, 13});
    expect_all("from left to right", at(ordered_grad, 3), {-87, -59});
    return test::verdict();
}
#endif
