// Rules for functions of numbers: without a body, in place of a body, overloaded, in templates and as methods.
// adjoin: -f both --wrt x --emit grad,jvp
// adjoin: -f one_sided --wrt x --emit grad,jvp
// adjoin: -f methods --wrt x --emit grad,jvp
// adjoin: -f guarded --wrt x --emit grad,jvp
// rounds: --fallback=none --fallback=always
#pragma once
#include <cmath>
#include <stdexcept>

#include "adjoin/rules.hpp"

namespace library {
double power(double x, int n, double gain = 1.5);
float power(float x);
long long split(double x, double& whole, int& calls);
double root(double x);
}  // namespace library

inline double power_vjp(double x, int n, double gain, double& d_x, double seed) {
    d_x += seed * gain * n * std::pow(x, n - 1);
    return library::power(x, n, gain);
}
inline void power_jvp(double x, int n, double gain, double dot_x, double& dot_result) {
    dot_result = dot_x * gain * n * std::pow(x, n - 1);
}
ADJOIN_VJP(static_cast<double (*)(double, int, double)>(library::power), power_vjp);
ADJOIN_JVP(static_cast<double (*)(double, int, double)>(library::power), power_jvp);

inline void square_jvp(float x, float& dot_x, float& dot_result) { dot_result = 2 * x * dot_x; }
ADJOIN_JVP(static_cast<float (*)(float)>(library::power), square_jvp);

inline void split_vjp(double, double&, int& calls, double& by_x, double& by_whole) {
    by_x += 3 * by_whole;
    by_whole = 0;
    calls += 100;
}
ADJOIN_VJP(library::split, split_vjp);

inline void root_vjp(double x, double& d_x, double seed) { d_x += seed / (2 * std::sqrt(x)); }
ADJOIN_VJP(library::root, root_vjp);

// Its own derivative is zero.
template <class T>
T quantize(T x) {
    return std::round(x);
}
inline void straight_through(double, double& d_x, double seed) { d_x += seed; }
ADJOIN_VJP(quantize<double>, straight_through);

struct Curve {
    double slope;
    int uses;
    double at(double x) const;
    double twice_at(double x) const { return 2 * at(x); }
    double next(double x) {
        ++uses;
        return std::floor(uses * x);
    }
};
inline void at_vjp(const Curve& curve, double, double& d_x, double seed) { d_x += seed * curve.slope; }
inline void next_vjp(Curve& curve, double, double& d_x, double seed) { d_x += seed * ++curve.uses; }
ADJOIN_VJP(&Curve::at, at_vjp);
ADJOIN_VJP(&Curve::next, next_vjp);

inline double both(double x) {
    double sum = 0;
    for (int n = 1; n <= 3; ++n) sum += library::power(x + 1, n);
    return sum * x + library::power(2.0, 2, 10);
}

inline double one_sided(double x, int& calls) {
    double whole = x * x;
    const long long code = library::split(x, whole, calls);
    return whole * x + library::power(static_cast<float>(x)) + quantize(4 * x) + (code == -(1LL << 60) - 1 ? 100 : 0);
}

inline double methods(double x) {
    Curve curve = {2, 0};
    const Curve* first = &curve;
    double sum = first->at(x) + curve.twice_at(x * x);
    curve.slope = 5;
    for (int i = 0; i < 2; ++i) sum += curve.next(x);
    return sum + curve.at(x) * curve.uses;
}

inline double guarded(double x) {
    try {
        return library::root(x) * x;
    } catch (const std::domain_error&) {
        return 7 * x;
    }
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

double library::power(double x, int n, double gain) { return gain * std::pow(x, n); }
float library::power(float x) { return x * x; }
long long library::split(double x, double& whole, int& calls) {
    whole = 3 * x;
    ++calls;
    return -(1LL << 60) - 1;
}
double library::root(double x) { return x < 0 ? throw std::domain_error("negative") : std::sqrt(x); }
double Curve::at(double x) const { return slope * x; }

template <class Jvp, class... Rest>
std::vector<double> along(Jvp jvp, double x, Rest&&... rest) {
    double one = 1, slope = 0;
    const double value = jvp(x, rest..., one, slope);
    return {value, slope};
}

int main() {
    using namespace test;
    expect_all("both", at(both_grad, 1), {21 + 40, 21 + 1.5 * 17});
    expect_all("both, forward", along(both_jvp, 1), {21 + 40, 21 + 1.5 * 17});
    int calls = 0;
    expect_all("one rule serves both modes", at(one_sided_grad, 2, calls), {12 + 4 + 8 + 100, 12 + 4 + 4});
    expect_all("the same forward", along(one_sided_jvp, 2, calls), {12 + 4 + 8 + 100, 12 + 4 + 4});
    expect("only the function changes the caller's arguments", calls == 2);
    expect_all("a rule sees its object as it was", at(methods_grad, 3), {6 + 36 + 9 + 30, 2 + 24 + 3 + 10});
    expect_all("the same forward", along(methods_jvp, 3), {6 + 36 + 9 + 30, 2 + 24 + 3 + 10});
    expect_all("no exception", at(guarded_grad, 4), {8, 3});
    expect_all("an exception", at(guarded_grad, -1), {-7, 7});
    expect_all("an exception, forward", along(guarded_jvp, -1), {-7, 7});
    return verdict();
}
#endif
