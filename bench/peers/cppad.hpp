// A workload's gradient by CppAD. Each call records anew, because branches may go another way.
#pragma once

#include <cppad/cppad.hpp>
#include <vector>

namespace bench {

using Active = CppAD::AD<double>;

template <class Model>
double add_gradient(const Model& model, const double* x, std::size_t count, double* d_x) {
    CppAD::thread_alloc::hold_memory(true);
    std::vector<Active> inputs(x, x + count);
    CppAD::Independent(inputs);
    const std::vector<Active> result = {model(inputs.data())};
    CppAD::ADFun<double> tape(inputs, result);
    const std::vector<double> gradient = tape.Reverse(1, std::vector<double>{1});
    for (std::size_t i = 0; i < count; ++i) d_x[i] += gradient[i];
    return CppAD::Value(result[0]);
}

}  // namespace bench
