// Functions whose bodies Adjoin does not see, and that no active value passes through.
// adjoin: -f changed_global --wrt x
// adjoin: -f changed_local --wrt x
// adjoin: -f returned_vector --wrt x
// adjoin: -f overloaded --wrt x
#pragma once

#include <vector>

inline double gain = 1;
void raise_gain();
void advance(double* weights);
std::vector<double> nodes(int count);
int which(char*);
int which(const char*);
int which(int&&);
int which(const int&);

inline double changed_global(double x) {
    const double first = gain * x;
    raise_gain();
    const double second = gain * x;
    raise_gain();
    return first * second;
}

inline double changed_local(double x) {
    double weights[1] = {2}, product = 1;
    for (int i = 0; i < 3; ++i) {
        product *= x * weights[0];
        advance(weights);
    }
    return product;
}

inline double returned_vector(double x) {
    double sum = 0;
    for (double node : nodes(3)) sum += node * x * x;
    return sum;
}

inline double overloaded(double x) {
    char text[2] = "a";
    int number = 1;
    return x * (10 * which(static_cast<const char*>(text)) + which(number));
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

void raise_gain() { gain += 1; }
void advance(double* weights) { weights[0] += 1; }
std::vector<double> nodes(int count) { return std::vector<double>(count, 1.5); }
int which(char*) { return 1; }
int which(const char*) { return 2; }
int which(int&&) { return 3; }
int which(const int&) { return 4; }

using test::at;

int main() {
    test::expect_all("changed_global", at(changed_global_grad, 3), {18, 12});
    test::expect_near("raised twice", gain, 3);
    test::expect_all("changed_local", at(changed_local_grad, 2), {192, 288});
    test::expect_all("returned_vector", at(returned_vector_grad, 2), {18, 18});
    test::expect_all("overloaded", at(overloaded_grad, 2), {48, 24});
    return test::verdict();
}
#endif
