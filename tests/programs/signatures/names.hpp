// The ways to name a function: in namespaces, as a functor, and as a template with its arguments.
// adjoin: -f outer::inner::area --wrt r
// adjoin: -f other::area --wrt r
// adjoin: -f Parabola --wrt this,x
// adjoin: -f 'power<double, 3>' --wrt x
// adjoin: -f 'Scaled<float>::apply' --wrt x
#pragma once

namespace outer::inner {
inline double area(double r) { return 3 * r * r; }
}

namespace other {
inline double area(double r) { return r * outer::inner::area(r); }
}

struct Parabola {
    double curvature;
    double operator()(double x) const { return curvature * x * x; }
};

template <class Real, int exponent>
Real power(Real x) {
    if constexpr (exponent == 0) return 1;
    else return x * power<Real, exponent - 1>(x);
}

template <class Real>
struct Scaled {
    Real factor;
    Real apply(Real x) const { return factor * x; }
};

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    double d_inner = 0, d_other = 0;
    outer::inner::area_grad(2, d_inner);
    other::area_grad(2, d_other);
    test::expect_all("namespaces", {d_inner, d_other}, {12, 36});

    Parabola d_parabola{};
    double d_x = 0;
    test::expect_near("functor", Parabola_grad({5}, 3, d_parabola, d_x), 45);
    test::expect_all("functor gradient", {d_parabola.curvature, d_x}, {9, 30});

    d_x = 0;
    test::expect_near("template", power_grad(2, d_x), 8);
    test::expect_near("template gradient", d_x, 12);

    float d_narrow = 0;
    test::expect_near("class template", apply_grad({7}, 2, d_narrow), 14);
    test::expect_near("class template gradient", d_narrow, 7);
    return test::verdict();
}
#endif
