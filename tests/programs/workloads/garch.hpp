// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
#pragma once
#include "../../../bench/workloads/garch.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{uniform(13, -1, 1, 71)};
    test::expect_gradient("garch", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
