// Loops in lanes. `body(first, present)` runs the iterations from `first` on, in the lanes of the mask `present`. It is
// compiled once for whole sets of lanes, which need no mask, and once for the rest.
#pragma once

#include <cstddef>
#include <cstdint>

#include "values.hpp"

namespace adjoin {
inline namespace ADJOIN_LANES {

/// In which order iterations must run. Only with `any` do they run side by side.
enum class Order : unsigned char { any, ascending, descending };

/// Whether two arrays that a loop goes through make no iteration depend on another. Each is given by its first address,
/// the elements from one iteration to the next, and the elements that one iteration uses.
template <class A, class B, class Count>
ADJOIN_INLINE bool apart(const A* a, std::ptrdiff_t a_stride, std::ptrdiff_t a_length, const B* b,
                         std::ptrdiff_t b_stride, std::ptrdiff_t b_length, Count count) {
    const auto steps = static_cast<std::ptrdiff_t>(count) - 1;
    const auto begin = [&](const auto* first, std::ptrdiff_t stride) {
        return reinterpret_cast<std::uintptr_t>(first) +
               static_cast<std::uintptr_t>(stride < 0 ? steps * stride : 0) * sizeof(*first);
    };
    const auto end = [&](const auto* first, std::ptrdiff_t stride, std::ptrdiff_t length) {
        return reinterpret_cast<std::uintptr_t>(first) +
               static_cast<std::uintptr_t>((stride < 0 ? 0 : steps * stride) + length) * sizeof(*first);
    };
    const bool go_together = static_cast<const void*>(a) == b && sizeof(A) == sizeof(B) && a_stride == b_stride &&
                             a_length <= (a_stride < 0 ? -a_stride : a_stride) &&
                             b_length <= (a_stride < 0 ? -a_stride : a_stride);
    return go_together || end(a, a_stride, a_length) <= begin(b, b_stride) ||
           end(b, b_stride, b_length) <= begin(a, a_stride);
}

/// The iterations that are left over run together, under a mask.
template <int N = lane_count, class Index, class Body>
ADJOIN_INLINE void for_lanes(Index low, Index high, Order order, const Body& body) {
    Index first = low;
    if (ADJOIN_LIKELY(order == Order::any))
        for (; first < high && high - first >= N; first += N) body(first, AllLanes<N>());
    for (Index last = high; first < last;) {
        const Index at = order == Order::descending ? last - 1 : first;
        const Index end = order == Order::any ? last : at + 1;
        body(at, present<N>(at, end));
        if (order == Order::descending)
            last = at;
        else
            first = end;
    }
}

/// For a body that does little: the iterations that are left over run one at a time, as fast as without lanes.
template <int N = lane_count, class Index, class Body>
ADJOIN_INLINE void for_light_lanes(Index low, Index high, Order order, const Body& body) {
    Index first = low;
    if (ADJOIN_LIKELY(order == Order::any))
        for (; first < high && high - first >= N; first += N) body(first, AllLanes<N>());
    for (; first < high; ++first) body(order == Order::descending ? high - 1 - (first - low) : first, FirstLane<N>());
}

template <int N = lane_count, class Index, class Body>
ADJOIN_INLINE void for_lanes(Index low, Index high, const Body& body) {
    for_lanes<N>(low, high, Order::any, body);
}

template <int N = lane_count, class Index, class Body>
ADJOIN_INLINE void for_light_lanes(Index low, Index high, const Body& body) {
    for_light_lanes<N>(low, high, Order::any, body);
}

/// The bounds of an inner loop that cover those of all lanes. The first lane is always present.
template <class Index, int N, class Truths>
ADJOIN_INLINE Index lowest(Lanes<Index, N> bounds, const Truths& present) {
    Index least = bounds[0];
    ADJOIN_UNROLL
    for (int lane = 1; lane < N; ++lane) least = present[lane] && bounds[lane] < least ? bounds[lane] : least;
    return least;
}

template <class Index, int N, class Truths>
ADJOIN_INLINE Index highest(Lanes<Index, N> bounds, const Truths& present) {
    Index most = bounds[0];
    ADJOIN_UNROLL
    for (int lane = 1; lane < N; ++lane) most = present[lane] && bounds[lane] > most ? bounds[lane] : most;
    return most;
}

/// Ends a search in lanes: gives the iteration that would have won, one after another. A lane that has found nothing
/// holds `none`.
template <class T, class Index, int N>
inline Index winner(Lanes<T, N> bests, Lanes<Index, N> winners, Index none, bool seeks_least, bool last_wins_ties) {
    int chosen = 0;
    for (int lane = 1; lane < N; ++lane) {
        const T own = bests[lane];
        const T best = bests[chosen];
        const bool is_better = seeks_least ? own < best : own > best;
        const bool wins_tie = own == best && (winners[lane] > winners[chosen]) == last_wins_ties;
        // NOLINTNEXTLINE(misc-redundant-expression): it tests for NaN, and T may be an integer.
        if (winners[lane] != none && (winners[chosen] == none || is_better || wins_tie || best != best)) chosen = lane;
    }
    return winners[chosen];
}

}  // namespace ADJOIN_LANES
}  // namespace adjoin
