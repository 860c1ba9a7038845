// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// ir shows: replay at_once in_lanes
#pragma once
#include "../../../bench/workloads/logistic.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{19, 5, uniform(5 * 19, -1, 1, 21), uniform(19, 0, 1, 22)};
    test::expect_gradient("logistic", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
