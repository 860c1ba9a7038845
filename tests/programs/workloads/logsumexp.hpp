// The gradient of a workload, at a size that dual numbers can check.
// adjoin: -f f --wrt x
// builds: default native
#pragma once
#include "../../../bench/workloads/logsumexp.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "dual.hpp"

int main() {
    const Data data{19};
    test::expect_gradient("logsumexp", model<test::Dual>, f_grad, make_input(data), data);
    return test::verdict();
}
#endif
