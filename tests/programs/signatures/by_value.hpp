// Scalars passed by value and by reference, and a choice of several parameters.
// adjoin: -f energy --wrt speed,mass --emit grad,vjp
// adjoin: -f cube --wrt x
// adjoin: -f ignores --wrt unused
#pragma once

inline double energy(double mass, int count, double height, const double& speed) {
    return count * mass * (0.5 * speed * speed + height);
}

inline double cube(double x) {
    x *= x * x;
    return x;
}

inline double ignores(double unused, double other) { return unused > 0 ? other : 2 * other; }

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    // The adjoints come in the order of the parameters, not of --wrt.
    double d_mass = 1, d_speed = 2;
    test::expect_near("value", energy_grad(3, 2, 5, 4, d_mass, d_speed), 78);
    test::expect_all("gradient", {d_mass, d_speed}, {1 + 26, 2 + 24});
    d_mass = d_speed = 0;
    test::expect_near("vjp value", energy_vjp(3, 2, 5, 4, d_mass, d_speed, -0.5), 78);
    test::expect_all("vjp", {d_mass, d_speed}, {-13, -12});

    double d_x = 0;
    test::expect_near("cube", cube_grad(2, d_x), 8);
    test::expect_near("an overwritten parameter", d_x, 12);

    double d_unused = 7;
    test::expect_near("ignores", ignores_grad(-1, 3, d_unused), 6);
    test::expect_near("a zero derivative", d_unused, 7);
    return test::verdict();
}
#endif
