// Only the winner of a search is reversed, and it is the one that wins without lanes, whatever ties and NaNs there are.
// adjoin: -f first_least --wrt x
// ir shows: in_lanes winner
// adjoin: -f last_least --wrt x
// ir shows: in_lanes
// adjoin: -f by_fmax --wrt x
// ir shows: in_lanes
// adjoin: -f by_element --wrt x
// ir shows: in_lanes
// adjoin: -f 'nearest<double>' --wrt x
// ir shows: at_once winner
// adjoin: -f 'records<double>' --wrt x
// builds: default native no-vectors
#pragma once
#include <algorithm>
#include <cmath>
#include <vector>

inline double first_least(const double* x, int n) {
    double best = 5;
    for (int i = 0; i < n; ++i)
        if (x[i] < best) best = x[i];
    return best;
}

inline double last_least(const double* x, int n) {
    double best = 5;
    for (int i = 0; i < n; ++i)
        if (best >= x[i]) best = x[i];
    return best;
}

inline double by_fmax(const double* x, int n) {
    double best = NAN;
    for (int i = 0; i < n; ++i) best = std::fmax(best, -x[i]);
    return -best;
}

inline double by_element(const double* x, int n) { return *std::min_element(x, x + n); }

template <class Real>
Real nearest(const Real* x, int n) {
    using std::exp;
    std::vector<Real> gaps(n);
    Real sum = 0;
    for (int i = 0; i < n; ++i) {
        for (int k = 0; k < n; ++k) gaps[k] = x[i] - x[n + k];
        Real best = 0.05, weight = x[0];
        for (int k = 0; k < n; ++k) {
            if (k == i) continue;
            if (gaps[k] * gaps[k] < best) {
                best = gaps[k] * gaps[k];
                weight = exp(x[k]);
            }
        }
        sum += best * weight;
    }
    return sum;
}

/// Every record counts, and not only the last.
template <class Real>
Real records(const Real* x, int n) {
    Real best = x[n], sum = 0;
    for (int i = 0; i < n; ++i) {
        if (x[i] > best) best = x[i];
        sum += best * x[i];
    }
    return sum * best;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "trip_counts.hpp"

int main() {
    for (const int n : {2, 7, 8, 9, 33})
        for (int first = 0; first < n; ++first)
            for (int last = first; last < n; last += 3) {
                std::vector<double> x(n, 2);
                x[n / 2] = NAN;
                x[first] = x[last] = 1;
                const auto check = [&](const char* what, const auto& gradient, int winner) {
                    std::vector<double> d_x(n), want(n);
                    want[winner] = 1;
                    test::expect_near(what, gradient(x.data(), n, d_x.data()), 1);
                    test::expect_all(what, d_x, want);
                };
                check("first least", first_least_grad, first);
                check("last least", last_least_grad, last);
                check("fmax", by_fmax_grad, first);
                check("min_element", by_element_grad, first);
            }
    const std::vector<double> high(9, 6);
    std::vector<double> d_x(9);
    test::expect_near("no winner", first_least_grad(high.data(), 9, d_x.data()), 5);
    test::expect_all("no winner", d_x, std::vector<double>(9));
    test::expect_gradient_at_all_trip_counts("nearest", nearest<test::Dual>, nearest_grad);
    test::expect_gradient_at_all_trip_counts("records", records<test::Dual>, records_grad);
    return test::verdict();
}
#endif
