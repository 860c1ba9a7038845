// Differentiates an iteration at its solution: one more step is taken and undone, and its reverse is repeated until
// the adjoint of the iterate has died away.
#pragma once

#include <cmath>
#include <stdexcept>
#include <string>

#include "failure.hpp"
#include "linear_solve.hpp"
#include "stack.hpp"
#include "undo_log.hpp"

namespace adjoin {

/// Thrown if the adjoint of a loop that `--fixed-point` names does not converge.
class NotConverged : public std::runtime_error {
public:
    NotConverged(int line, std::size_t iterations)
        : std::runtime_error("the adjoint of the fixed-point loop at line " + std::to_string(line) +
                             " has not converged after " + std::to_string(iterations) + " iterations") {}
};

class FixedPoints {
public:
    void reset(detail::Stacks& memory) {
        memory_ = &memory;
        log_.reset();
        trials_.clear();
        iterations_.clear();
    }

    void begin_trial() {
        trials_.push_back(log_.end());
        log_.forget();
    }

    template <class T>
    void save(T* first, std::ptrdiff_t count = 1) {
        if (count > 0) log_.save(first, static_cast<std::size_t>(count) * sizeof(T));
    }

    void undo_trial() {
        log_.restore(trials_.back());
        log_.truncate(trials_.back());
        trials_.pop_back();
    }

    void begin_reverse(int line) { iterations_.push_back({line, memory_->pushed.mark()}); }

    /// Takes each adjoint that the step hands back.
    template <class T>
    void observe(T adjoint) {
        double& size = iterations_.back().size;
        const auto magnitude = static_cast<double>(std::abs(adjoint));
        if (magnitude > size || std::isnan(magnitude)) size = magnitude;
    }

    /// Whether to reverse the step once more.
    bool again() {
        Iteration& last = iterations_.back();
        const double size = std::exchange(last.size, 0);
        last.largest = std::max(last.largest, size);
        if (std::isfinite(size) && size <= tolerance * last.largest) {
            iterations_.pop_back();
            return false;
        }
        // The adjoint converges as fast as the loop itself does, so a long run without progress is the end.
        if (++last.count % patience == 0 && !(size < 0.999 * std::exchange(last.earlier, size)))
            detail::fail<NotConverged>(last.line, last.count);
        if (!std::isfinite(size)) detail::fail<NotConverged>(last.line, last.count);
        memory_->pushed.rewind(last.pushed);
        return true;
    }

    static void expect_square(bool holds) {
        if (!holds)
            detail::fail<std::invalid_argument>(
                "a solver that --fixed-point names has a solution and a residual of different lengths");
    }

    template <class T>
    void begin_solve(T* seed, std::size_t count) {
        solve_.begin(seed, count);
    }

    /// The same for a linear solve.
    template <class T>
    bool again(T* seed, T* product) {
        const detail::LinearSolve::State state = solve_.next(seed, product);
        if (state == detail::LinearSolve::State::Failed)
            detail::fail<NotConverged>(iterations_.back().line, solve_.count());
        if (state == detail::LinearSolve::State::Done)
            iterations_.pop_back();
        else
            memory_->pushed.rewind(iterations_.back().pushed);
        return state == detail::LinearSolve::State::Running;
    }

private:
    static constexpr double tolerance = 1e-15;
    static constexpr std::size_t patience = 1000;
    struct Iteration {
        int line;
        detail::Stack::Mark pushed;
        std::size_t count = 0;
        /// The largest adjoint in this iteration, in any, and in the one that was last compared.
        double size = 0, largest = 0, earlier = HUGE_VAL;
    };

    detail::Stacks* memory_ = nullptr;
    detail::UndoLog log_;
    detail::LinearSolve solve_;
    std::vector<std::size_t> trials_;
    std::vector<Iteration> iterations_;
};

}  // namespace adjoin
