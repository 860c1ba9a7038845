// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
#pragma once
#include "../../../bench/workloads/burgers.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{7, 5};
    test::expect_gradient("burgers", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
