// Checks the derivatives of inputs/kernels.hpp. With an argument, it reads past the end of a vector instead.
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include "kernels_grad.hpp"
#include "trip_counts.hpp"

static void check_narrow() {
    const std::vector<float> x{1, -2, 0.5F, -1, 2, 0.25F, -3, 1.5F, -0.5F};
    std::vector<float> d_x(x.size());
    test::expect_near("narrow", narrow_grad(x.data(), x.size(), d_x.data()), narrow(x.data(), x.size()), 1e-6);
    for (std::size_t i = 0; i < x.size(); ++i)
        test::expect_near("narrow: gradient", d_x[i], x[i] > 0 ? std::exp(x[i]) : 2 * x[i], 1e-6);
}

// With y = x + 1, the array becomes t, t^2, t^4.
static void check_overlap() {
    std::vector<double> x{2, 3, 4};
    std::vector<double> d_x{1, 10, 100};
    square_into_vjp(x.data(), x.data() + 1, 1, 2, d_x.data(), d_x.data() + 1);
    test::expect_all("overlap", d_x, {1 + 10 * 4 + 100 * 32, 0, 0});
}

static void read_past_end() {
    std::vector<double> d_x(1);
    guarded_grad({2}, d_x);
}

static void check_guarded() {
    std::vector<double> d_x(2);
    test::expect_near("guarded", guarded_grad({2, 3}, d_x), 6);
    test::expect_all("guarded: gradient", d_x, {3, 2});
#ifdef __cpp_exceptions
    bool has_thrown = false;
    try {
        read_past_end();
    } catch (const std::out_of_range&) {
        has_thrown = true;
    }
    test::expect("guarded throws", has_thrown);
#endif
    test::expect("the guard is closed", open_guards == 0);
}

int main(int argc, char** /*argv*/) {
    if (argc > 1) read_past_end();
    test::expect_gradient_at_all_trip_counts("mixture", mixture<test::Dual>, mixture_grad);
    test::expect_gradient_at_all_trip_counts("gathered", gathered<test::Dual>, gathered_grad);
    test::expect_gradient_at_all_trip_counts("jittered", jittered<test::Dual>, jittered_grad);
    test::expect_gradient_at_all_trip_counts("stepped", stepped<test::Dual>, stepped_grad);
    test::expect_gradient_at_all_trip_counts("diffused", diffused<test::Dual>, diffused_grad);
    test::expect_gradient_at_all_trip_counts("paired", paired<test::Dual>, paired_grad);
    check_narrow();
    check_overlap();
    check_guarded();
    std::printf("%d lanes\n", adjoin::lane_count);
    return test::verdict();
}
