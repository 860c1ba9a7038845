// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// builds: default native
#pragma once
#include "../../../bench/workloads/reprojection.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    Data data{3, 5, {}};
    for (int i = 0; i < 19; ++i) data.sightings.push_back({i % 3, i * i % 5, 0.05 * i, 1 - 0.03 * i});
    test::expect_gradient("reprojection", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
