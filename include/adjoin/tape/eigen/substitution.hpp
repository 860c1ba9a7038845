// Triangular solves. Eigen's own skip the zeros of a right-hand side, and lose their derivatives.
#pragma once

#include <complex>
#include <vector>

#include "products.hpp"

namespace Eigen {
template <class Scalar, int options, class StorageIndex>
class SparseMatrix;
namespace internal {
template <class Sparse, class Dense, int mode, int half, int order>
struct sparse_solve_triangular_selector;
}
}  // namespace Eigen

namespace adjoin::active::in_eigen {

/// X = L^-1 B as one entry. The adjoint of B is L^-T d_X, and that of L is minus this times X^T.
template <class Scalar, class Triangle>
void record_substitution(Index order, Index columns, const Triangle& lower, Strided<Scalar> solution) {
    using Value = ValueOf<Scalar>;
    using Values = std::vector<Value>;
    const auto forward = [order, columns](const Values& x) {
        Reader<Value> given(x);
        const Dense<Value> triangle = given.take_lower(order);
        Dense<Value> b = given.take(order, columns);
        triangle.template triangularView<Eigen::Lower>().solveInPlace(b);
        return listed<Value>(b);
    };
    const auto reverse = [order, columns](const Values& x, const Values& y, const Values& d_y, Values& d_x) {
        const Dense<Value> triangle = Reader<Value>(x).take_lower(order).transpose().reverse();
        // With rows and columns reversed, the transpose is lower too, and one kernel serves both.
        Dense<Value> d_b = Reader<Value>(d_y).take(order, columns).colwise().reverse();
        triangle.template triangularView<Eigen::Lower>().solveInPlace(d_b);
        d_b = Dense<Value>(d_b.colwise().reverse());
        d_x.clear();
        append_lower(d_x, careful_product<Value>(d_b, -Reader<Value>(y).take(order, columns).transpose()), order);
        append(d_x, d_b);
    };
    std::vector<Scalar> inputs;
    append_lower(inputs, lower, order);
    append(inputs, solution, order, columns);
    const std::vector<Scalar> outputs = external(inputs, forward, reverse);
    Reader<Scalar>(outputs).fill(solution, order, columns);
}

/// Solves from the left with a triangular matrix, in place.
template <int mode, bool conjugates, class Element, class Scalar>
void substitute(Index order, Index columns, Strided<const Element> triangle, Strided<Scalar> x) {
    if (order == 0) return;
    if constexpr ((mode & Eigen::Lower) == 0) {
        triangle = {&triangle(order - 1, order - 1), -triangle.down, -triangle.across};
        x = {&x(order - 1, 0), -x.down, x.across};
    }
    constexpr bool is_unit = (mode & Eigen::UnitDiag) != 0;
    const auto lower = [&](Index row, Index column) -> Element {
        if (is_unit && row == column) return Element(1);
        return Eigen::internal::conj_if<conjugates && Eigen::NumTraits<Element>::IsComplex>()(triangle(row, column));
    };
    if constexpr (has_rules<Scalar>) {
        if (order * order * columns >= 2 * fewest_for_entry) return record_substitution(order, columns, lower, x);
    }
    for (Index k = 0; k < columns; ++k) {
        for (Index j = 0; j < order; ++j) {
            if (can_skip(x(j, k))) continue;
            if constexpr (!is_unit) x(j, k) /= lower(j, j);
            for (Index i = j + 1; i < order; ++i) x(i, k) -= lower(i, j) * x(j, k);
        }
    }
}

template <class Element, class Scalar, int mode, bool conjugates, int layout>
struct VectorSubstitution {
    static void run(Index order, const Element* triangle, Index stride, Scalar* x) {
        substitute<mode, conjugates>(order, 1, Strided<const Element>::in_order(layout, triangle, stride),
                                     Strided<Scalar>{x, 1, 0});
    }
};

template <class Scalar, int side, int mode, int layout>
struct MatrixSubstitution {
    template <class Blocking>
    static void run(Index order, Index count, const Scalar* first, Index triangle_stride, Scalar* solution, Index step,
                    Index stride, Blocking& /*blocking*/) {
        const auto triangle = Strided<const Scalar>::in_order(layout, first, triangle_stride);
        const Strided<Scalar> x = {solution, step, stride};
        if constexpr (side == Eigen::OnTheLeft)
            substitute<mode, false>(order, count, triangle, x);
        else
            substitute<mode ^ (Eigen::Lower | Eigen::Upper), false>(order, count, triangle.transposed(),
                                                                    x.transposed());
    }
};

/// With a sparse matrix that is stored by columns.
template <int mode>
struct SparseSubstitution {
    template <class Sparse, class Solution>
    static void run(const Sparse& matrix, Solution& x) {
        using Entries = Eigen::internal::evaluator<Sparse>;
        constexpr bool is_lower = (mode & Eigen::Lower) != 0;
        const Entries entries(matrix);
        for (Index k = 0; k < x.cols(); ++k) {
            for (Index step = 0; step < matrix.cols(); ++step) {
                const Index j = is_lower ? step : matrix.cols() - 1 - step;
                if (can_skip(x(j, k))) continue;
                if constexpr ((mode & Eigen::UnitDiag) == 0) {
                    typename Entries::InnerIterator diagonal(entries, j);
                    while (diagonal && diagonal.index() != j) ++diagonal;
                    x(j, k) /= diagonal ? diagonal.value() : typename Sparse::Scalar(0);
                }
                for (typename Entries::InnerIterator entry(entries, j); entry; ++entry)
                    if (is_lower ? entry.index() > j : entry.index() < j)
                        x(entry.index(), k) -= entry.value() * x(j, k);
            }
        }
    }
};

}  // namespace adjoin::active::in_eigen

namespace Eigen::internal {

#define ADJOIN_MATRIX(side)                                                                            \
    template <ADJOIN_TAPED_PARAMETERS, class Size, int mode, bool conjugates, int layout, int step>    \
    struct triangular_solve_matrix<ADJOIN_TAPED, Size, side, mode, conjugates, layout, ColMajor, step> \
        : adjoin::active::in_eigen::MatrixSubstitution<ADJOIN_TAPED, side, mode, layout> {};
ADJOIN_MATRIX(OnTheLeft)
ADJOIN_MATRIX(OnTheRight)

// These replace whole solvers: an overload of `numext::not_equal_strict` would count only if it came before Eigen.
#define ADJOIN_VECTOR(layout, ...)                                                                  \
    template <class Element, class P, class Q, class Size, int mode, bool conjugates>               \
    struct triangular_solve_vector<Element, __VA_ARGS__, Size, OnTheLeft, mode, conjugates, layout> \
        : adjoin::active::in_eigen::VectorSubstitution<Element, __VA_ARGS__, mode, conjugates, layout> {};

// Either operand can show that the scalar is active, and where both do, a third form settles the tie.
#define ADJOIN_SHAPE int rows, int columns, int layout, int tallest, int widest
#define ADJOIN_SOLUTION(...) Matrix<__VA_ARGS__, rows, columns, layout, tallest, widest>
#define ADJOIN_BY_MATRIX(half, qualifier, ...)                                                                       \
    template <class P, class Q, class Place, class Solution, int mode>                                               \
    struct sparse_solve_triangular_selector<qualifier SparseMatrix<__VA_ARGS__, ColMajor, Place>, Solution, mode,    \
                                            half, ColMajor> : adjoin::active::in_eigen::SparseSubstitution<mode> {}; \
    template <class P, class Q, class Place, ADJOIN_SHAPE, int mode>                                                 \
    struct sparse_solve_triangular_selector<qualifier SparseMatrix<__VA_ARGS__, ColMajor, Place>,                    \
                                            ADJOIN_SOLUTION(__VA_ARGS__), mode, half, ColMajor>                      \
        : adjoin::active::in_eigen::SparseSubstitution<mode> {};
#define ADJOIN_SPARSE(half, ...)                                                                          \
    template <class Triangle, class P, class Q, ADJOIN_SHAPE, int mode>                                   \
    struct sparse_solve_triangular_selector<Triangle, ADJOIN_SOLUTION(__VA_ARGS__), mode, half, ColMajor> \
        : adjoin::active::in_eigen::SparseSubstitution<mode> {};                                          \
    ADJOIN_BY_MATRIX(half, , __VA_ARGS__)                                                                 \
    ADJOIN_BY_MATRIX(half, const, __VA_ARGS__)
#define ADJOIN_SOLVERS(...)              \
    ADJOIN_VECTOR(RowMajor, __VA_ARGS__) \
    ADJOIN_VECTOR(ColMajor, __VA_ARGS__) \
    ADJOIN_SPARSE(Lower, __VA_ARGS__)    \
    ADJOIN_SPARSE(Upper, __VA_ARGS__)

ADJOIN_SOLVERS(adjoin::active::Active<P, Q>)
ADJOIN_SOLVERS(adjoin::active::Dual<P, Q>)
ADJOIN_SOLVERS(std::complex<adjoin::active::Active<P, Q>>)
ADJOIN_SOLVERS(std::complex<adjoin::active::Dual<P, Q>>)

#undef ADJOIN_SOLVERS
#undef ADJOIN_SPARSE
#undef ADJOIN_BY_MATRIX
#undef ADJOIN_SOLUTION
#undef ADJOIN_SHAPE
#undef ADJOIN_VECTOR
#undef ADJOIN_MATRIX

}  // namespace Eigen::internal
