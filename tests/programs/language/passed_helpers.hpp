// A helper that cannot be compiled is called as it is, if no derivative goes through it. It shares its state with
// the rest of the program.
// adjoin: -f noisy --wrt x
#pragma once
#include <cstdint>

inline int ticket() {
    static int issued = 0;
    return ++issued;
}

struct Settings {
    double gain = 1;
    static Settings& shared() {
        static Settings only;
        return only;
    }
};

inline double from_bits(std::uint64_t bits) {
    const union {
        std::uint64_t whole;
        double real;
    } both = {bits};
    return both.real;
}

inline double noisy(double x, std::uint64_t bits) {
    const int number = ticket();
    return number * Settings::shared().gain * from_bits(bits) * x * x;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    ticket();
    Settings::shared().gain = 5;
    test::expect_all("noisy", test::at(noisy_grad, 3, 0x3FF8000000000000U), {135, 90});
    test::expect("one ticket", ticket() == 3);
    return test::verdict();
}
#endif
