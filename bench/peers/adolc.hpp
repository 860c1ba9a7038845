// A workload's gradient by ADOL-C. Each call records anew, because branches may go another way.
#pragma once

#include <adolc/adolc.h>

#include <vector>

namespace bench {

using Active = adouble;

template <class Model>
double add_gradient(const Model& model, const double* x, std::size_t count, double* d_x) {
    // With smaller buffers, the tape would go to files.
    constexpr unsigned entries = 400'000'000;
    trace_on(1, 1, entries, entries, entries, entries, 1);
    double value = 0;
    {
        std::vector<Active> inputs(count);
        for (std::size_t i = 0; i < count; ++i) inputs[i] <<= x[i];
        Active result = model(inputs.data());
        result >>= value;
    }
    trace_off();
    double seed = 1;
    std::vector<double> gradient(count);
    fos_reverse(1, 1, static_cast<int>(count), &seed, gradient.data());
    for (std::size_t i = 0; i < count; ++i) d_x[i] += gradient[i];
    return value;
}

}  // namespace bench
