// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// ir shows: at_once in_lanes
// builds: default native no-vectors
#pragma once
#include "../../../bench/workloads/mixture.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{4, 3, 19, uniform(4 * 19, -1, 1, 1)};
    test::expect_gradient("mixture", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
