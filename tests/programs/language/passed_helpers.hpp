// A helper that cannot be compiled is called as it is, if no derivative goes through it. It shares its state with
// the rest of the program.
// adjoin: -f noisy --wrt x
#pragma once
#include <cstdarg>
#include <cstdint>
#include <cstdio>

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

inline int reports = 0;
inline void report(const char* format, ...) {
    std::va_list rest;
    va_start(rest, format);
    reports += std::vprintf(format, rest);
    va_end(rest);
}

inline double noisy(double x, std::uint64_t bits) {
    report("%g\n", x * x * x);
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
    test::expect("one report", reports == 3);
    return test::verdict();
}
#endif
