// Memory whose type or size shows only at run time.
// adjoin: -f grown --wrt x
// adjoin: -f viewed --wrt x
// adjoin: -f destroyed --wrt x
// adjoin: -f aligned --wrt x
#pragma once
#include <complex>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

inline void* zeroed(std::size_t count, std::size_t size) {
    void* memory = std::calloc(count, size);
    if (!memory) std::abort();
    return memory;
}

inline double grown(double x, int n) {
    auto* powers = static_cast<double*>(zeroed(2, sizeof(double)));
    int* steps = static_cast<int*>(zeroed(1, sizeof(int)));
    powers[0] += x;
    while (++*steps < n) {
        powers = static_cast<double*>(std::realloc(powers, (*steps + 1) * sizeof(double)));
        powers[*steps] = powers[*steps - 1] * x;
    }
    const double result = powers[0] + powers[n - 1];
    std::free(reinterpret_cast<char*>(powers));
    std::free(steps);
    return result;
}

struct Point {
    double x, y;
};

inline double viewed(double x) {
    double flat[4] = {x, 2 * x, x * x, 5};
    const auto* rows = reinterpret_cast<const double(*)[2]>(flat);
    Point point;
    std::memcpy(&point, flat + 1, 16);
    std::complex<double> z(x, 3 * x);
    return rows[1][0] + point.x * point.y + reinterpret_cast<double*>(&z)[1];
}

struct Deposit {
    double* account = nullptr;
    double amount = 0;
    ~Deposit() { *account = 2 * *account + amount; }
};

inline double destroyed(double x, int n) {
    double account = 0;
    {
        const auto deposits = std::make_unique<Deposit[]>(n);
        for (int i = 0; i < n; ++i) deposits[i].account = &account;
        deposits[n - 1].amount = x * x;
    }
    return account;
}

inline double aligned(double x) {
    const std::unique_ptr<double, decltype(&std::free)> a(static_cast<double*>(std::aligned_alloc(64, 64)), &std::free);
    double* b = nullptr;
    if (posix_memalign(reinterpret_cast<void**>(&b), 64, 8 * sizeof(double)) != 0) return 0;
    const std::shared_ptr<double> owner(b, [](double* memory) { std::free(memory); });
    const std::shared_ptr<double> c = std::unique_ptr<double>(new (std::nothrow) double(x));
    a.get()[7] = b[7] = *c * x;
    return a.get()[7] * b[7];
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    test::expect_all("realloc", test::at(grown_grad, 2, 5), {34, 81});
    test::expect_all("views", test::at(viewed_grad, 2), {26, 31});
    test::expect_all("the last is destroyed first", test::at(destroyed_grad, 3, 4), {72, 48});
    test::expect_all("other allocators", test::at(aligned_grad, 2), {16, 32});
    return test::verdict();
}
#endif
