// The adjoint of a factor of a matrix product, which is a product too.
#pragma once

#include <Eigen/Core>

#include "../math.hpp"
#include "views.hpp"

namespace adjoin {
namespace detail {

/// Quicker than allFinite, because it has no branch.
template <class Matrix>
inline bool is_finite(const Matrix& matrix) {
    return (matrix.array() * 0).sum() == 0;
}

/// Zero beats infinity, as in `scale`. That matters only if a number is not finite, which is looked for in the factors
/// or in the result, whichever is smaller.
template <bool adds, class Adjoint, class Product>
inline void accumulate(Adjoint& adjoint, const Product& product) {
    const auto& left = product.lhs();
    const auto& right = product.rhs();
    if (!adjoint.data() || !left.data() || !right.data()) return;
    if (left.size() + right.size() < adjoint.size() && is_finite(left) && is_finite(right)) {
        if constexpr (adds)
            adjoint.noalias() += product;
        else
            adjoint.noalias() -= product;
        return;
    }
    typename Adjoint::PlainObject change = product;
    if (!is_finite(change))
        for (Eigen::Index j = 0; j < change.cols(); ++j)
            for (Eigen::Index i = 0; i < change.rows(); ++i) {
                change(i, j) = 0;
                for (Eigen::Index k = 0; k < left.cols(); ++k) change(i, j) += adjoin::scale(left(i, k), right(k, j));
            }
    if constexpr (adds)
        adjoint += change;
    else
        adjoint -= change;
}

}  // namespace detail

/// `adjoint += product`, unless there is no adjoint.
template <class Adjoint, class Product>
inline void add_adjoint(Adjoint adjoint, const Product& product) {
    detail::accumulate<true>(adjoint, product);
}

template <class Adjoint, class Product>
inline void subtract_adjoint(Adjoint adjoint, const Product& product) {
    detail::accumulate<false>(adjoint, product);
}

}  // namespace adjoin
