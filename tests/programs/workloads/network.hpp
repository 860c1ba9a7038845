// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// ir shows: at_once gather_data
#pragma once
#include "../../../bench/workloads/network.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    Data data{3, 5, {}, uniform(11, -1, 1, 31)};
    for (int i = 0; i < 11; ++i) data.samples.push_back(uniform(3, -1, 1, 32 + i));
    test::expect_gradient("network", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
