// The reverse half of a vjp, which can run any number of times. C++17, header only. See docs/jacobians.md.
#pragma once

#include <functional>
#include <stdexcept>

#include "failure.hpp"

namespace adjoin {

/// `Added` are the types of the parameters that the function's vjp adds. Copies share one recording.
template <class... Added>
class Pullback {
public:
    /// Whether a function has filled it.
    explicit operator bool() const { return static_cast<bool>(sweep_); }

    void operator()(Added... added) const {
        if (!sweep_) detail::fail<std::logic_error>("adjoin: this pullback has not been filled");
        sweep_(added...);
    }

    /// For generated code. See Note [Sweepers].
    template <class Sweeper>
    void fill(Sweeper& sweeper) {
        sweep_ = sweeper.release_reverse();
    }

private:
    std::function<void(Added&...)> sweep_;
};

}  // namespace adjoin
