// goto: backward past a destructor, out of a switch in a loop, and forward to clean up.
// adjoin: -f repeated --wrt x
// adjoin: -f out_of_switch --wrt x
// adjoin: -f cleaned_up --wrt x
#pragma once

#include <cstdlib>

struct DoubleOnExit {
    double& value;
    ~DoubleOnExit() { value *= 2; }
};

inline double repeated(double x) {
    double product = 1;
    int rounds = 0;
    {
    again:
        DoubleOnExit guard{product};
        product *= x;
        if (++rounds < 3) goto again;
    }
    return product;
}

inline double out_of_switch(double x) {
    double value = x;
    for (int i = 0;; ++i) {
        switch (i) {
            case 1: continue;
            case 3: goto done;
            default: value *= x;
        }
    }
done:
    return value;
}

inline double cleaned_up(double x) {
    double result = 0;
    double* powers = static_cast<double*>(std::malloc(2 * sizeof(double)));
    if (!powers) goto out;
    powers[0] = result = x * x;
    if (x < 0) goto release;
    powers[1] = powers[0] * x;
    result += powers[1];
release:
    std::free(powers);
out:
    return result;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    test::expect_all("repeated", at(repeated_grad, 2), {64, 96});
    test::expect_all("out_of_switch", at(out_of_switch_grad, 2), {8, 12});
    test::expect_all("cleaned_up", at(cleaned_up_grad, 2), {12, 16});
    test::expect_all("left early", at(cleaned_up_grad, -3), {9, -6});
    return test::verdict();
}
#endif
