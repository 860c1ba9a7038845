// Strings beside active code. A pointer into a temporary string is good until its statement ends.
// adjoin: -f by_length --wrt x
// adjoin: -f by_digits --wrt x
// adjoin: -f from_temporary --wrt x
// adjoin: -f from_sum --wrt x
#pragma once

#include <cstring>
#include <string>

inline double by_length(double x) {
    std::string text(3, 'c');
    text.append("ab").append(text.size(), 'x');
    return x * x * text.size();
}

inline double by_digits(double x) {
    double product = x;
    for (char digit : std::to_string(234)) product *= x * (digit - '0');
    return product;
}

inline double from_temporary(double x) { return x * std::strlen(std::to_string(123456789012345678L).c_str()); }

inline double from_sum(double x) { return x * std::strlen((std::string("too long to be kept in place") + "!").c_str()); }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    test::expect_all("by_length", at(by_length_grad, 3), {90, 60});
    test::expect_all("by_digits", at(by_digits_grad, 2), {384, 768});
    test::expect_all("from_temporary", at(from_temporary_grad, 2), {36, 18});
    test::expect_all("from_sum", at(from_sum_grad, 2), {58, 29});
    return test::verdict();
}
#endif
