// The gradient of a workload, at a size that differences can check.
// adjoin: -f f --wrt x --fallback=none
#pragma once
#include "../../../bench/workloads/eigen_network.hpp"

#ifdef DERIVATIVES
#include DERIVATIVES
#include "differences.hpp"

int main() {
    const Data data = {5, Eigen::MatrixXd::Map(uniform(28, -1, 1, 71).data(), 4, 7),
                       Eigen::MatrixXd::Map(uniform(21, -1, 1, 72).data(), 3, 7)};
    std::vector<double> x = make_input(data), d_x(x.size());
    const auto value = [&] { return f(x.data(), data); };
    test::expect_near("value", f_grad(x.data(), data, d_x.data()), value());
    for (std::size_t i = 0; i < x.size(); ++i)
        test::expect_near("gradient", d_x[i], test::slope_of(value, x[i]), test::differences_tolerance);
    return test::verdict();
}
#endif
