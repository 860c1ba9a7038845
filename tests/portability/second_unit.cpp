// A second translation unit with the same derivatives as check_kernels.cpp. It checks them before `main` starts.
#include <cstdio>

#include "kernels_grad.hpp"
#include "trip_counts.hpp"

static bool check() {
    test::expect_gradient_at_all_trip_counts("second unit", mixture<test::Dual>, mixture_grad);
    std::printf("second unit: %d lanes\n", adjoin::lane_count);
    return true;
}

[[maybe_unused]] static const bool is_checked = check();
