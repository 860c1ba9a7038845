// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// builds: default native
#pragma once
#include "../../../bench/workloads/libor.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{6, 4, 19, uniform(4 * 19, -1.732, 1.732, 9)};
    test::expect_gradient("libor", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
