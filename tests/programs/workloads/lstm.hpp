// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
#pragma once
#include "../../../bench/workloads/lstm.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{2, 5, 7, uniform(5 * 7, 0, 1, 13)};
    test::expect_gradient("lstm", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
