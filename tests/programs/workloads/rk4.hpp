// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
#pragma once
#include "../../../bench/workloads/rk4.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{11, 9};
    test::expect_gradient("rk4", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
