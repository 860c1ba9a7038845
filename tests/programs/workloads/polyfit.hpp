// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// ir shows: at_once in_lanes
// builds: default native no-vectors
#pragma once
#include "../../../bench/workloads/polyfit.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{6, 19};
    test::expect_gradient("polyfit", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
