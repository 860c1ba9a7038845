// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// ir shows: at_once lowest
#pragma once
#include "../../../bench/workloads/particles.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{19, 6, uniform(19, -1, 1, 51)};
    test::expect_gradient("particles", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
