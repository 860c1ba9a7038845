// Assertions for the programs in tests/programs. A failure is printed, and `verdict` reports it at the end.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

namespace test {

inline int checks = 0;
inline int failures = 0;

inline void expect(const std::string& what, bool holds) {
    ++checks;
    if (holds) return;
    ++failures;
    std::fprintf(stderr, "failed: %s\n", what.c_str());
}

/// The tolerance is relative, or absolute where `want` is below 1. NaN is near nothing.
inline void expect_near(const std::string& what, double got, double want, double tolerance = 1e-12) {
    const bool is_near =
        std::isinf(want) ? got == want : std::abs(got - want) <= tolerance * std::max(1.0, std::abs(want));
    expect(what, is_near);
    if (!is_near) std::fprintf(stderr, "    got %.17g, want %.17g\n", got, want);
}

inline void expect_all(const std::string& what, const std::vector<double>& got, const std::vector<double>& want,
                       double tolerance = 1e-12) {
    expect(what + ": size", got.size() == want.size());
    for (std::size_t i = 0; i < std::min(got.size(), want.size()); ++i)
        expect_near(what + "[" + std::to_string(i) + "]", got[i], want[i], tolerance);
}

#ifdef __cpp_exceptions
template <class Exception, class Call>
bool throws(Call call) {
    try {
        call();
    } catch (const Exception&) {
        return true;
    }
    return false;
}
#endif

/// The exit status. A program that checked nothing has failed.
inline int verdict() { return checks > 0 && failures == 0 ? 0 : 1; }

/// The value and the derivative of a function of one number.
template <class Gradient, class... Rest>
std::vector<double> at(Gradient gradient, double x, Rest&&... rest) {
    double d_x = 0;
    const double value = gradient(x, rest..., d_x);
    return {value, d_x};
}

}  // namespace test
