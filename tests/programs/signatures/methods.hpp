// Methods with private members: const, mutating and static.
// adjoin: -f Spring::energy --wrt this,length
// adjoin: -f Spring::stiffen --wrt this,factor --emit vjp
// adjoin: -f Spring::in_series --wrt a
#pragma once

class Spring {
public:
    Spring(double stiffness, double rest) : stiffness_(stiffness), rest_(rest) {}
    double energy(double length) const { return 0.5 * stiffness_ * strain(length) * strain(length); }
    void stiffen(double factor) { stiffness_ *= factor; }
    static double in_series(double a, double b) { return a * b / (a + b); }
    double stiffness() const { return stiffness_; }
    double rest() const { return rest_; }

private:
    double strain(double length) const { return length - rest_; }
    double stiffness_, rest_;
};

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    Spring spring(4, 1), d_spring(0, 0);
    double d_length = 0;
    test::expect_near("energy", energy_grad(spring, 3, d_spring, d_length), 8);
    test::expect_all("gradient", {d_spring.stiffness(), d_spring.rest(), d_length}, {2, -8, 8});

    Spring seeds(10, 7);
    double d_factor = 0;
    stiffen_vjp(spring, 3, seeds, d_factor);
    test::expect_all("state", {spring.stiffness(), spring.rest()}, {12, 1});
    test::expect_all("vjp", {seeds.stiffness(), seeds.rest(), d_factor}, {30, 7, 40});

    double d_a = 0;
    test::expect_near("in series", in_series_grad(1, 3, d_a), 0.75);
    test::expect_near("d_a", d_a, 9.0 / 16);
    return test::verdict();
}
#endif
