// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// ir shows: in_lanes
#pragma once
#include "../../../bench/workloads/membrane.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    Data data{4, {}};
    for (const int at : {0, 1, 2, 4, 5, 6, 8, 9, 10}) data.triangles.push_back({at, at + 1, at + 4});
    test::expect_gradient("membrane", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
