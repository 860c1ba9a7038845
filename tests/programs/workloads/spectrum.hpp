// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// ir shows: in_lanes
#pragma once
#include "../../../bench/workloads/spectrum.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    Data data = make_data(1);
    data.readings.resize(21);
    test::expect_gradient("spectrum", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
