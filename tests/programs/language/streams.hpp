// Streams are read and written once, in the order of the source.
// adjoin: -f traced --wrt x
// adjoin: -f horner --wrt x
// adjoin: -f sparse_entry --wrt x
// adjoin: -f after_two --wrt x
#pragma once

#include <algorithm>
#include <iomanip>
#include <iterator>
#include <sstream>

inline double traced(double x, std::ostream& log) {
    double power = 1;
    for (int i = 0; i < 3; ++i) {
        power *= x;
        log << i << ':' << std::setw(2) << power << ' ';
    }
    return power;
}

inline double horner(double x, std::istream& in) {
    double sum = 0, coefficient;
    while (in >> coefficient) sum = sum * x + coefficient;
    return sum;
}

inline double sparse_entry(double x, std::istream& in) {
    int i = 0, entries[3] = {0, 0, 0};
    in >> i >> entries[i];
    return x * entries[2];
}

inline double after_two(double x, std::istream& in) {
    int first[2], third = 0;
    std::copy_n(std::istream_iterator<int>(in), 2, first);
    in >> third;
    return x * first[1] * third;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    std::ostringstream log;
    test::expect_all("traced", at(traced_grad, 2, log), {8, 12});
    test::expect("printed once", log.str() == "0: 2 1: 4 2: 8 ");
    test::expect_all("horner", at(horner_grad, 2, std::istringstream("1 2 3")), {11, 6});
    test::expect_all("sparse_entry", at(sparse_entry_grad, 2, std::istringstream("2 7")), {14, 7});
    test::expect_all("after_two", at(after_two_grad, 5, std::istringstream("1 2 3 4")), {30, 6});
    return test::verdict();
}
#endif
