// A local that is returned is built in the place of the result, as compilers do it.
// adjoin: -f owned --wrt x
// adjoin: -f counted --wrt x
#pragma once

struct Buffer {
    double* values;
    explicit Buffer(int n) : values(new double[n]) {}
    Buffer(const Buffer&) = default;
    ~Buffer() { delete[] values; }
};

inline Buffer powers(double x) {
    Buffer buffer(2);
    buffer.values[0] = x * x;
    buffer.values[1] = x * x * x;
    return buffer;
}

inline double owned(double x) {
    const Buffer buffer = powers(x);
    return buffer.values[0] + buffer.values[1];
}

struct Doubler {
    double& target;
    ~Doubler() { target *= 2; }
};

inline Doubler doubler_of(double& target) {
    Doubler doubler{target};
    return doubler;
}

inline double counted(double x) {
    { const Doubler doubler = doubler_of(x); }
    return x;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    test::expect_all("owned", test::at(owned_grad, 2), {12, 16});
    test::expect_all("destroyed once", test::at(counted_grad, 3), {6, 2});
    return test::verdict();
}
#endif
