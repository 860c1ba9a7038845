// Forward-mode dual numbers: the reference that Adjoin's gradients are compared with.
#pragma once

#include <array>

namespace dual {

constexpr int input_count = 33;

/// What one evaluation met on its way. The driver resets it before each.
struct Watch {
    double margin = 0.0;    ///< Operands closer than this, relative to their size, are a near tie.
    bool near_tie = false;  ///< Rounding could have changed a branch, or a kink was touched.
    bool too_large = false;
    double peak = 0.0;  ///< The largest value or derivative, which bounds the error from cancellation.
};
extern Watch watch;

struct Real {
    double value;
    std::array<double, input_count> tangent;

    Real() = default;
    Real(double constant);  // NOLINT(google-explicit-constructor): it stands in for double.
    explicit operator int() const;
    Real& operator+=(const Real& other);
    Real& operator-=(const Real& other);
    Real& operator*=(const Real& other);
    Real& operator/=(const Real& other);
    Real operator--(int);
};

using In = const Real&;

Real operator-(In a);
Real operator+(In a, In b);
Real operator-(In a, In b);
Real operator*(In a, In b);
Real operator/(In a, In b);
bool operator<(In a, In b);
bool operator>(In a, In b);
bool operator<=(In a, In b);
bool operator>=(In a, In b);

Real sin(In a);
Real cos(In a);
Real tan(In a);
Real asin(In a);
Real acos(In a);
Real atan(In a);
Real sinh(In a);
Real cosh(In a);
Real tanh(In a);
Real asinh(In a);
Real acosh(In a);
Real atanh(In a);
Real exp(In a);
Real exp2(In a);
Real expm1(In a);
Real log(In a);
Real log2(In a);
Real log10(In a);
Real log1p(In a);
Real sqrt(In a);
Real cbrt(In a);
Real erf(In a);
Real erfc(In a);
Real fabs(In a);
Real abs(In a);
Real floor(In a);
Real ceil(In a);
Real pow(In a, In b);
Real atan2(In a, In b);
Real hypot(In a, In b);
Real fmin(In a, In b);
Real fmax(In a, In b);
Real fmod(In a, In b);
Real copysign(In a, In b);
Real fma(In a, In b, In c);

}  // namespace dual
