// What the derivatives of a matrix product need: copies of the factors, and more products.
#pragma once

#include <Eigen/Core>
#include <cstddef>

#include "../arena.hpp"
#include "../math.hpp"
#include "views.hpp"

namespace adjoin {
namespace detail {

/// Quicker than allFinite, because it has no branch.
template <class Matrix>
inline bool is_finite(const Matrix& matrix) {
    return (matrix.array() * 0).sum() == 0;
}

/// A map with a short stride shows one number at several places, and Eigen's kernels would lose some of the sums.
template <class Matrix>
inline bool has_distinct_entries(const Matrix& view) {
    return (view.innerSize() <= 1 || view.innerStride() > 0) &&
           (view.outerSize() <= 1 || view.outerStride() >= view.innerSize() * view.innerStride());
}

/// Zero beats infinity, as in `scale`. That matters only if a number is not finite, which is looked for in the factors
/// or in the result, whichever is smaller.
template <bool adds, class Adjoint, class Product>
inline void accumulate(Adjoint& adjoint, const Product& product) {
    const auto& left = product.lhs();
    const auto& right = product.rhs();
    if (!adjoint.data() || !left.data() || !right.data()) return;
    if (left.size() + right.size() < adjoint.size() && has_distinct_entries(adjoint) && is_finite(left) &&
        is_finite(right)) {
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

/// A copy by columns for the reverse sweep. A large matrix that has not changed since its latest copy shares that.
template <class Matrix, class T = typename Matrix::Scalar>
inline T* keep(Arena& arena, const Matrix& matrix) {
    if (!matrix.data()) return nullptr;
    const auto view_of = [&](void* first) { return by_columns(static_cast<T*>(first), matrix.rows(), matrix.cols()); };
    void* unshared = nullptr;
    void*& copy = matrix.size() < Arena::smallest_shared_copy
                      ? unshared
                      : arena.latest_copy(matrix.data(), static_cast<std::size_t>(matrix.size()) * sizeof(T));
    if (!copy || view_of(copy) != matrix) view_of(copy = arena.reserve<T>(matrix.size())) = matrix;
    return static_cast<T*>(copy);
}

/// `adjoint += product`, unless there is no adjoint.
template <class Adjoint, class Product>
inline void add_adjoint(Adjoint adjoint, const Product& product) {
    detail::accumulate<true>(adjoint, product);
}

template <class Adjoint, class Product>
inline void subtract_adjoint(Adjoint adjoint, const Product& product) {
    detail::accumulate<false>(adjoint, product);
}

/// `tangent += product`, unless a factor is a tangent that does not exist.
template <class Tangent, class Product>
inline void add_tangent(Tangent tangent, const Product& product) {
    detail::accumulate<true>(tangent, product);
}

template <class Tangent, class Product>
inline void subtract_tangent(Tangent tangent, const Product& product) {
    detail::accumulate<false>(tangent, product);
}

}  // namespace adjoin
