// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// builds: default native
#pragma once
#include "../../../bench/workloads/kmeans.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{3, 5, 19, uniform(3 * 19, 0, 1, 5)};
    test::expect_gradient("kmeans", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
