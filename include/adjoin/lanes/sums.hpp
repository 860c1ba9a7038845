// Adjoints that all lanes add to.
#pragma once

#include <cstddef>

#include "../hints.hpp"
#include "../zero_blocks.hpp"
#include "values.hpp"

namespace adjoin {
inline namespace ADJOIN_LANES {

/// Each lane gets its own sum, and they meet once, in `close`. Before the first element, or far past it,
/// the lanes are added at once. `add` calls nothing, because a call in an inner loop makes compilers
/// keep its vectors in memory.
template <class T>
class LaneSums {
public:
    explicit LaneSums(T* first) : first_(first), sums_(static_cast<Lanes<T>*>(ZeroBlocks::take())) {}
    LaneSums(const LaneSums&) = delete;
    LaneSums& operator=(const LaneSums&) = delete;
    ADJOIN_INLINE ~LaneSums() {
        for (std::size_t i = 0; i < count_; ++i) sums_[i] = Lanes<T>(0);
        ZeroBlocks::give_back(sums_);
    }

    ADJOIN_INLINE void add(T* target, Lanes<T> values, Mask mask) {
        const auto offset = static_cast<std::size_t>(target - first_);
        values = select(mask, values, Lanes<T>(0));
        if (!ADJOIN_LIKELY(offset < count_)) {
            if (offset >= ZeroBlocks::usable_bytes / sizeof(Lanes<T>)) {
                *target += total(values);
                return;
            }
            count_ = offset + 1;
        }
        sums_[offset] += values;
    }

    ADJOIN_INLINE void close() {
        // An element that got nothing may not be an adjoint at all, so it is left alone.
        for (std::size_t i = 0; i < count_; ++i)
            if (const T sum = total(sums_[i]); sum != 0) first_[i] += sum;
    }

private:
    T* first_;
    Lanes<T>* sums_;
    std::size_t count_ = 0;
};

}  // namespace ADJOIN_LANES
}  // namespace adjoin
