#include "dual.hpp"

#include <algorithm>
#include <cmath>

namespace dual {

Watch watch;

namespace {

constexpr double largest = 1e5;

/// The chain rule. A result that is too large spoils the evaluation, and is replaced so that the rest stays defined.
Real chain(double value, In a, double by_a, In b, double by_b) {
    Real result;
    result.value = value;
    double size = std::fabs(value);
    for (int i = 0; i < input_count; ++i) {
        result.tangent[i] = by_a * a.tangent[i] + by_b * b.tangent[i];
        size += std::fabs(result.tangent[i]);
    }
    if (!(size < largest)) {
        watch.too_large = true;
        return 0.5;
    }
    watch.peak = std::max(watch.peak, size);
    return result;
}

Real chain(double value, In a, double by_a) { return chain(value, a, by_a, a, 0.0); }

/// Copies of one number are no tie: a minimum or a sort gives the same result whichever it takes.
void note_comparison(In a, In b) {
    if (a.value == b.value && a.tangent == b.tangent) return;
    if (std::fabs(a.value - b.value) < watch.margin * (1 + std::fabs(a.value))) watch.near_tie = true;
}

void note_rounding(In a) { note_comparison(a, std::round(a.value)); }

}  // namespace

Real::Real(double constant) : value(constant), tangent{} {}

Real::operator int() const {
    note_rounding(*this);
    return static_cast<int>(value);
}

Real& Real::operator+=(In other) { return *this = *this + other; }
Real& Real::operator-=(In other) { return *this = *this - other; }
Real& Real::operator*=(In other) { return *this = *this * other; }
Real& Real::operator/=(In other) { return *this = *this / other; }

Real Real::operator--(int) {
    const Real before = *this;
    *this -= 1.0;
    return before;
}

Real operator-(In a) { return chain(-a.value, a, -1.0); }
Real operator+(In a, In b) { return chain(a.value + b.value, a, 1.0, b, 1.0); }
Real operator-(In a, In b) { return chain(a.value - b.value, a, 1.0, b, -1.0); }
Real operator*(In a, In b) { return chain(a.value * b.value, a, b.value, b, a.value); }
Real operator/(In a, In b) { return chain(a.value / b.value, a, 1 / b.value, b, -a.value / (b.value * b.value)); }

bool operator<(In a, In b) {
    note_comparison(a, b);
    return a.value < b.value;
}
bool operator>(In a, In b) { return b < a; }
bool operator<=(In a, In b) { return !(b < a); }
bool operator>=(In a, In b) { return !(a < b); }

Real sin(In a) { return chain(std::sin(a.value), a, std::cos(a.value)); }
Real cos(In a) { return chain(std::cos(a.value), a, -std::sin(a.value)); }
Real tan(In a) { return chain(std::tan(a.value), a, 1 / (std::cos(a.value) * std::cos(a.value))); }
Real asin(In a) { return chain(std::asin(a.value), a, 1 / std::sqrt(1 - a.value * a.value)); }
Real acos(In a) { return chain(std::acos(a.value), a, -1 / std::sqrt(1 - a.value * a.value)); }
Real atan(In a) { return chain(std::atan(a.value), a, 1 / (1 + a.value * a.value)); }
Real sinh(In a) { return chain(std::sinh(a.value), a, std::cosh(a.value)); }
Real cosh(In a) { return chain(std::cosh(a.value), a, std::sinh(a.value)); }
Real tanh(In a) { return chain(std::tanh(a.value), a, 1 - std::tanh(a.value) * std::tanh(a.value)); }
Real asinh(In a) { return chain(std::asinh(a.value), a, 1 / std::sqrt(a.value * a.value + 1)); }
Real acosh(In a) { return chain(std::acosh(a.value), a, 1 / std::sqrt(a.value * a.value - 1)); }
Real atanh(In a) { return chain(std::atanh(a.value), a, 1 / (1 - a.value * a.value)); }
Real exp(In a) { return chain(std::exp(a.value), a, std::exp(a.value)); }
Real exp2(In a) { return chain(std::exp2(a.value), a, std::exp2(a.value) * M_LN2); }
Real expm1(In a) { return chain(std::expm1(a.value), a, std::exp(a.value)); }
Real log(In a) { return chain(std::log(a.value), a, 1 / a.value); }
Real log2(In a) { return chain(std::log2(a.value), a, 1 / (a.value * M_LN2)); }
Real log10(In a) { return chain(std::log10(a.value), a, 1 / (a.value * M_LN10)); }
Real log1p(In a) { return chain(std::log1p(a.value), a, 1 / (1 + a.value)); }
Real sqrt(In a) { return chain(std::sqrt(a.value), a, 0.5 / std::sqrt(a.value)); }
Real cbrt(In a) { return chain(std::cbrt(a.value), a, std::cbrt(a.value) / (3 * a.value)); }
Real erf(In a) { return chain(std::erf(a.value), a, M_2_SQRTPI * std::exp(-a.value * a.value)); }
Real erfc(In a) { return chain(std::erfc(a.value), a, -M_2_SQRTPI * std::exp(-a.value * a.value)); }
Real fabs(In a) { return a < 0.0 ? -a : a; }
Real abs(In a) { return fabs(a); }

Real floor(In a) {
    note_rounding(a);
    return std::floor(a.value);
}
Real ceil(In a) { return -floor(-a); }

/// Programs raise a base that is not positive only to a constant power.
Real pow(In a, In b) {
    const double power = std::pow(a.value, b.value);
    const double by_exponent = a.value > 0 ? power * std::log(a.value) : 0.0;
    return chain(power, a, b.value * std::pow(a.value, b.value - 1), b, by_exponent);
}

Real atan2(In a, In b) {
    const double norm = a.value * a.value + b.value * b.value;
    return chain(std::atan2(a.value, b.value), a, b.value / norm, b, -a.value / norm);
}

Real hypot(In a, In b) { return sqrt(a * a + b * b); }
Real fmin(In a, In b) { return b < a ? b : a; }
Real fmax(In a, In b) { return a < b ? b : a; }
Real fmod(In a, In b) { return a - b * static_cast<int>(a / b); }
Real copysign(In a, In b) { return b < 0.0 ? -fabs(a) : fabs(a); }
Real fma(In a, In b, In c) { return a * b + c; }

}  // namespace dual
