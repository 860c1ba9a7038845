// `float` throughout, and mixed with `double`.
// adjoin: -f wave --wrt x,gain
// adjoin: -f mixed --wrt narrow,wide
#pragma once
#include <cmath>

inline float wave(const float* x, int n, float gain) {
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += gain * std::sin(x[i]);
    return sum;
}

inline double mixed(float narrow, double wide) { return narrow * wide + static_cast<float>(wide) * sqrtf(narrow); }

#ifdef DERIVATIVES
#include DERIVATIVES
#include <type_traits>
#include "expect.hpp"

int main() {
    const float x[3] = {0.5F, 1, 2};
    float d_x[3] = {}, d_gain = 0;
    static_assert(std::is_same_v<decltype(wave_grad(x, 3, 2, d_x, d_gain)), float>);
    const double sines = std::sin(0.5) + std::sin(1) + std::sin(2);
    test::expect_near("value", wave_grad(x, 3, 2, d_x, d_gain), 2 * sines, 1e-6);
    test::expect_all("d_x", {d_x[0], d_x[1], d_x[2]}, {2 * std::cos(0.5), 2 * std::cos(1), 2 * std::cos(2)}, 1e-6);
    test::expect_near("d_gain", d_gain, sines, 1e-6);

    float d_narrow = 0;
    double d_wide = 0;
    test::expect_near("mixed", mixed_grad(4, 3, d_narrow, d_wide), 18);
    test::expect_all("mixed gradient", {d_narrow, d_wide}, {3.75, 6});
    return test::verdict();
}
#endif
