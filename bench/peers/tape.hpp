// A workload's gradient on one of Adjoin's tapes, which BENCH_REAL names. A tape keeps its memory between calls.
#pragma once

#include <vector>

#include "adjoin/tape.hpp"

#ifndef BENCH_REAL
#define BENCH_REAL Real
#endif

namespace bench {

using Active = adjoin::BENCH_REAL;

template <class Model>
double add_gradient(const Model& model, const double* x, std::size_t count, double* d_x) {
    auto& tape = Active::tape();
    tape.reset();
    std::vector<Active> inputs(x, x + count);
    for (Active& input : inputs) tape.input(input);
    const Active result = model(inputs.data());
    tape.seed(result);
    tape.reverse();
    for (std::size_t i = 0; i < count; ++i) d_x[i] += tape.adjoint(inputs[i]);
    return result.value();
}

}  // namespace bench
