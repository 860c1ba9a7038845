// The operation of Note [Rules], as compiled code calls it. Its views follow Note [Matrix rules].
#pragma once

#include <algorithm>
#include <cstddef>

#include "../arena.hpp"
#include "../blas/views.hpp"
#include "call.hpp"

namespace adjoin::rules {

using blas::column;

/// Begins a call, with a copy of its inputs.
template <class T>
Call* keep(Arena& arena, blas::View<T> x) {
    Call* begun = arena.make<Call>();
    begun->x.assign(x.first, x.first + x.rows);
    return begun;
}

/// Runs the function, and says how long `y` is.
template <auto function, Mask mask, class... Passives>
double call(Call* begun, bool has_overlap, Passives&&... passives) {
    rules::run<function, mask>(*begun, has_overlap, passives...);
    return static_cast<double>(begun->y.size());
}

inline void results(const Call* done, blas::Input<double> /*x*/, blas::View<double> y) {
    std::copy_n(done->y.begin(), y.rows, y.first);
}

inline void results_reverse(const Call* done, blas::View<double> d_x, blas::View<double> d_y) {
    if (d_x.first && !blas::detail::is_zero(d_y)) {
        const Numbers adjoints = done->reverse(d_y.first);
        for (Index i = 0; i < d_x.rows; ++i) d_x.first[i] += adjoints[static_cast<std::size_t>(i)];
    }
    blas::clear(d_y);
}

inline void results_tangent(const Call* done, blas::Input<double> /*x*/, blas::Input<double> dot_x,
                            blas::Input<double> /*y*/, blas::View<double> dot_y) {
    if (blas::detail::is_zero(dot_x)) return blas::clear(dot_y);
    std::copy_n(done->forward(dot_x.first).begin(), dot_y.rows, dot_y.first);
}

}  // namespace adjoin::rules
