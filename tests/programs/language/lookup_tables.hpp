// Maps that hold no active value, and that may change or die before the reverse sweep.
// adjoin: -f changing --wrt x
// adjoin: -f short_lived --wrt x
// adjoin: -f assigned --wrt x
#pragma once

#include <map>
#include <string>

inline double changing(double x) {
    std::map<std::string, double> rates{{"growth", 2.0}};
    double product = 1;
    for (int i = 0; i < 3; ++i) {
        product *= x * rates["growth"];
        rates["growth"] += 1;
    }
    rates.clear();
    return product;
}

inline double short_lived(double x) {
    double product = 1;
    for (int k = 1; k <= 2; ++k) {
        std::map<int, double> factors;
        for (int i = 0; i < 2; ++i) factors[i] = i + k;
        for (const auto& entry : factors) product *= x * entry.second;
    }
    return product;
}

inline int take(int& counter) { return ++counter; }

// The right side of an assignment is evaluated first, so the key is 2.
inline double assigned(double x) {
    int counter = 0;
    std::map<int, std::string> names;
    names[take(counter)] = std::to_string(take(counter));
    return x * names.begin()->first;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    test::expect_all("changing", at(changing_grad, 2), {192, 288});
    test::expect_all("short_lived", at(short_lived_grad, 2), {192, 384});
    test::expect_all("assigned", at(assigned_grad, 3), {6, 2});
    return test::verdict();
}
#endif
