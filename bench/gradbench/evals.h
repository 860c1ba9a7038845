// What the protocol needs of the evals.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "json.h"

namespace gradbench {

/// Repeats a computation as often as the input asks, and keeps the time of each run.
class Timer {
public:
    explicit Timer(const Input& input);

    void measure(const std::function<void()>& run);
    Output timings() const;

private:
    int least_runs_;
    double least_seconds_;
    std::vector<std::int64_t> nanoseconds_;
};

/// `evaluate` checks and reads its input, and then gives the timer the computation alone.
struct Function {
    const char* module;
    const char* name;
    Output (*evaluate)(const Input&, Timer&);
};

std::vector<Function> gradient_evals();
std::vector<Function> jacobian_evals();
std::vector<Function> nested_evals();

}  // namespace gradbench
