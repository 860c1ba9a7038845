// A workload's gradient by Adept. The stack keeps its memory between calls.
#pragma once

#include <adept.h>

#include <vector>

namespace bench {

using Active = adept::adouble;

template <class Model>
double add_gradient(const Model& model, const double* x, std::size_t count, double* d_x) {
    static adept::Stack stack;
    std::vector<Active> inputs(x, x + count);
    stack.new_recording();
    Active result = model(inputs.data());
    result.set_gradient(1.0);
    stack.compute_adjoint();
    for (std::size_t i = 0; i < count; ++i) d_x[i] += inputs[i].get_gradient();
    return result.value();
}

}  // namespace bench
