// Active numbers as the scalars of Eigen 3.4. docs/tape.md lists the algorithms that still lose derivatives.
#pragma once

#include <Eigen/Core>
#include <complex>

#include "complex.hpp"

namespace adjoin::active {

template <class T>
struct EigenTraits : Eigen::GenericNumTraits<T> {
    // NOLINTNEXTLINE(performance-enum-size): Eigen compares these with enumerators of its own.
    enum { ReadCost = 2, AddCost = 4, MulCost = 4 };
    static T dummy_precision() { return Eigen::NumTraits<Plain<T>>::dummy_precision(); }
};

/// Eigen's own solvers skip each entry that equals zero, whatever its derivatives.
template <class Scalar>
bool can_skip(const Scalar& x) {
    return vanishes(Eigen::numext::real(x)) && vanishes(Eigen::numext::imag(x));
}

/// Solves with a triangular matrix, in place.
template <class Entry, class Scalar, int mode, bool conjugates, int order>
struct Substitution {
    using Index = Eigen::Index;

    static void run(Index size, const Entry* matrix, Index stride, Scalar* x) {
        constexpr bool is_lower = (mode & Eigen::Lower) != 0;
        const auto at = [&](Index row, Index column) -> Entry {
            const Entry& entry = matrix[order == Eigen::RowMajor ? row * stride + column : column * stride + row];
            return Eigen::internal::conj_if<conjugates && Eigen::NumTraits<Entry>::IsComplex>()(entry);
        };
        for (Index step = 0; step < size; ++step) {
            const Index j = is_lower ? step : size - 1 - step;
            if (can_skip(x[j])) continue;
            if constexpr ((mode & Eigen::UnitDiag) == 0) x[j] /= at(j, j);
            for (Index i = is_lower ? j + 1 : 0; i < (is_lower ? size : j); ++i) x[i] -= at(i, j) * x[j];
        }
    }
};

/// The same with a sparse matrix that is stored by columns.
template <int mode>
struct SparseSubstitution {
    template <class Sparse, class Dense>
    static void run(const Sparse& matrix, Dense& x) {
        using Entries = Eigen::internal::evaluator<Sparse>;
        constexpr bool is_lower = (mode & Eigen::Lower) != 0;
        const Entries entries(matrix);
        for (Eigen::Index k = 0; k < x.cols(); ++k) {
            for (Eigen::Index step = 0; step < matrix.cols(); ++step) {
                const Eigen::Index j = is_lower ? step : matrix.cols() - 1 - step;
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

}  // namespace adjoin::active

namespace Eigen {

// Eigen calls its scalar functions on expressions too, as in `numext::abs2(a / b)`.
template <class Tape, class... Parts>
struct NumTraits<adjoin::active::Node<Tape, Parts...>>
    : NumTraits<typename adjoin::active::Settled<adjoin::active::Node<Tape, Parts...>>::Type> {};

template <class Tape, class... Parts>
struct internal::global_math_functions_filtering_base<adjoin::active::Node<Tape, Parts...>> {
    using type = typename adjoin::active::Settled<adjoin::active::Node<Tape, Parts...>>::Type;
};

namespace internal {
template <class Sparse, class Dense, int mode, int half, int order>
struct sparse_solve_triangular_selector;
}

// These replace whole solvers: an overload of `numext::not_equal_strict` would count only if it came before Eigen.
#define ADJOIN_DENSE(order, ...)                                                                           \
    template <class Entry, class P, class Q, class Size, int mode, bool conjugates>                        \
    struct internal::triangular_solve_vector<Entry, __VA_ARGS__, Size, OnTheLeft, mode, conjugates, order> \
        : adjoin::active::Substitution<Entry, __VA_ARGS__, mode, conjugates, order> {};
#define ADJOIN_SPARSE(half, ...)                                                                                   \
    template <class Sparse, class P, class Q, int rows, int columns, int options, int most_rows, int most_columns, \
              int mode>                                                                                            \
    struct internal::sparse_solve_triangular_selector<                                                             \
        Sparse, Matrix<__VA_ARGS__, rows, columns, options, most_rows, most_columns>, mode, half, ColMajor>        \
        : adjoin::active::SparseSubstitution<mode> {};
#define ADJOIN_SOLVERS(...)             \
    ADJOIN_DENSE(RowMajor, __VA_ARGS__) \
    ADJOIN_DENSE(ColMajor, __VA_ARGS__) \
    ADJOIN_SPARSE(Lower, __VA_ARGS__)   \
    ADJOIN_SPARSE(Upper, __VA_ARGS__)

#define ADJOIN_SCALAR(Kind)                                                                 \
    template <class P, class Q>                                                             \
    struct NumTraits<Kind<P, Q>> : adjoin::active::EigenTraits<Kind<P, Q>> {};              \
    template <class P, class Q, class Operation>                                            \
    struct ScalarBinaryOpTraits<Kind<P, Q>, adjoin::active::Plain<Kind<P, Q>>, Operation> { \
        using ReturnType = Kind<P, Q>;                                                      \
    };                                                                                      \
    template <class P, class Q, class Operation>                                            \
    struct ScalarBinaryOpTraits<adjoin::active::Plain<Kind<P, Q>>, Kind<P, Q>, Operation> { \
        using ReturnType = Kind<P, Q>;                                                      \
    };                                                                                      \
    ADJOIN_SOLVERS(Kind<P, Q>)                                                              \
    ADJOIN_SOLVERS(std::complex<Kind<P, Q>>)

ADJOIN_SCALAR(adjoin::active::Active)
ADJOIN_SCALAR(adjoin::active::Dual)

#undef ADJOIN_SCALAR
#undef ADJOIN_SOLVERS
#undef ADJOIN_SPARSE
#undef ADJOIN_DENSE

}  // namespace Eigen
