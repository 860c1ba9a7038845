// Runs a case at the point on the command line, for check_case.py.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace test {

inline void print_row(const std::vector<double>& row) {
    std::printf("\n");
    for (const double entry : row) std::printf(" %.17g", entry);
}

/// Prints three rows: the values of the function and of two calls of its gradient, then the gradient as
/// each of those calls leaves it.
template <class Function, class Gradient>
void print_case(int argc, char** argv, Function function, Gradient add_gradient) {
    std::vector<double> point;
    for (int i = 1; i < argc; ++i) point.push_back(std::strtod(argv[i], nullptr));
    std::vector<double> once(point.size());
    const double first = add_gradient(point.data(), once.data());
    std::vector<double> twice = once;
    const double second = add_gradient(point.data(), twice.data());
    print_row({function(point.data()), first, second});
    print_row(once);
    print_row(twice);
}

}  // namespace test
