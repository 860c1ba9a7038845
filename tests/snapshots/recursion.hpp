// A function that cannot be inlined.
// adjoin: -f power --wrt base
#pragma once

inline double power(double base, int exponent) {
    if (exponent == 0) return 1;
    return base * power(base, exponent - 1);
}
