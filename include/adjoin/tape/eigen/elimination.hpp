// The factorisations of `PartialPivLU` and `LLT`, each as one entry.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <complex>
#include <utility>
#include <vector>

#include "../../matrices/cholesky.hpp"
#include "entries.hpp"

namespace adjoin::active::in_eigen {

/// A replay has to notice another pivot, or a failure, and does so only from statements.
template <class Scalar>
constexpr bool factorizes_at_once() {
    if constexpr (has_rules<Scalar>)
        return !Scalar::Tape::replays;
    else
        return false;
}

inline bool is_worth_an_entry(Index order) { return order * order * order >= 3 * fewest_for_entry; }

/// Records outputs that are known already.
template <class Scalar, class Reverse>
std::vector<Scalar> record_known(const std::vector<Scalar>& inputs, std::vector<ValueOf<Scalar>> outputs,
                                 Reverse reverse) {
    return external(
        inputs, [known = std::move(outputs)](const auto& /*x*/) mutable { return std::move(known); }, reverse);
}

/// Turns the adjoint of the factors into that of the matrix, by taking back one step of elimination after another.
template <class Value>
void reverse_lu(const Dense<Value>& lu, Dense<Value>& d) {
    for (Index k = lu.rows() - 1; k-- > 0;) {
        const Index rest = lu.rows() - 1 - k;
        for (Index j = k + 1; j < lu.rows(); ++j) {
            d.col(k).tail(rest) -= lu(k, j) * d.col(j).tail(rest);
            d(k, j) -= lu.col(k).tail(rest).dot(d.col(j).tail(rest));
        }
        d.col(k).tail(rest) /= lu(k, k);
        d(k, k) -= lu.col(k).tail(rest).dot(d.col(k).tail(rest));
    }
}

template <class Scalar, int layout, class Pivot>
class PartialPivoting {
public:
    static void blocked_lu(Index order, Index /*columns*/, Scalar* first, Index stride, Pivot* swaps, Pivot& count) {
        const auto a = Strided<Scalar>::in_order(layout, first, stride);
        bool is_done = false;
        if constexpr (factorizes_at_once<Scalar>()) is_done = is_worth_an_entry(order) && record(order, a, swaps);
        if (!is_done) eliminate(order, a, swaps);
        count = 0;
        for (Index k = 0; k < order; ++k) count += swaps[k] != k ? 1 : 0;
    }

private:
    static void swap_rows(Index order, Strided<Scalar> a, Index one, Index other) {
        for (Index j = 0; one != other && j < order; ++j) std::swap(a(one, j), a(other, j));
    }

    /// False, with the matrix as it was, if a pivot is zero.
    static bool record(Index order, Strided<Scalar> a, Pivot* swaps) {
        using Value = ValueOf<Scalar>;
        using Values = std::vector<Value>;
        auto lu = values_of<Dense<Value>>(a, order, order);
        Eigen::Transpositions<Eigen::Dynamic, Eigen::Dynamic, Pivot> rows(order);
        Pivot count = 0;
        Eigen::internal::partial_lu_inplace(lu, rows, count);
        if ((lu.diagonal().array() == 0).any()) return false;
        for (Index k = 0; k < order; ++k) swap_rows(order, a, k, swaps[k] = rows[k]);

        const auto reverse = [order](const Values& /*x*/, const Values& y, const Values& d_y, Values& d_x) {
            Dense<Value> d = Reader<Value>(d_y).take(order, order);
            reverse_lu(Reader<Value>(y).take(order, order), d);
            d_x = listed<Value>(d);
        };
        std::vector<Scalar> inputs;
        append(inputs, a, order, order);
        const std::vector<Scalar> outputs = record_known(inputs, listed<Value>(lu), reverse);
        Reader<Scalar>(outputs).fill(a, order, order);
        return true;
    }

    static void eliminate(Index order, Strided<Scalar> a, Pivot* swaps) {
        for (Index k = 0; k < order; ++k) {
            Index best = k;
            for (Index i = k + 1; i < order; ++i)
                if (active::abs(a(i, k)) > active::abs(a(best, k))) best = i;
            swaps[k] = static_cast<Pivot>(best);
            swap_rows(order, a, k, best);
            const bool is_singular = a(k, k) == Scalar(0);
            for (Index i = k + 1; i < order; ++i) {
                // The determinant has a derivative by this element, but the product of the pivots has none.
                if (is_singular && !can_skip(a(i, k))) no_derivative("the LU factors of a singular matrix");
                if (!is_singular) a(i, k) /= a(k, k);
                for (Index j = k + 1; j < order; ++j) a(i, j) -= a(i, k) * a(k, j);
            }
        }
    }
};

/// By the minors of the upper two rows and those of the lower. Eigen's own does not compile for expressions.
struct DeterminantOfFour {
    template <class Matrix, class Scalar = typename Matrix::Scalar>
    static Scalar run(const Matrix& a) {
        const auto pair = [&](Index i, Index j, Index k, Index l) -> Scalar {
            return (a(0, i) * a(1, j) - a(0, j) * a(1, i)) * (a(2, k) * a(3, l) - a(2, l) * a(3, k));
        };
        return pair(0, 1, 2, 3) + pair(0, 2, 3, 1) + pair(0, 3, 1, 2) + pair(1, 2, 0, 3) + pair(1, 3, 2, 0) +
               pair(2, 3, 0, 1);
    }
};

/// Each function returns -1, or the place of the first pivot that is not positive.
template <class Scalar>
struct Cholesky {
    template <class Matrix>
    static Index blocked(Matrix& a) {
        if constexpr (factorizes_at_once<Scalar>()) {
            if (is_worth_an_entry(a.rows()) && record(a)) return -1;
        }
        for (Index j = 0; j < a.rows(); ++j) {
            for (Index i = j; i < a.rows(); ++i) {
                Scalar rest = a(i, j);
                for (Index k = 0; k < j; ++k) rest -= a(i, k) * a(j, k);
                if (i == j && rest <= 0) return j;
                a(i, j) = i == j ? Scalar(active::sqrt(rest)) : Scalar(rest / a(j, j));
            }
        }
        return -1;
    }

    /// Makes it the factor of L L^T + weight v v^T. Eigen's rotations skip the zeros of v.
    template <class Matrix, class Vector>
    static Index rankUpdate(Matrix& lower, const Vector& vector, Scalar weight) {
        std::vector<Scalar> rest = listed<Scalar>(vector.eval());
        Scalar* v = rest.data();
        for (Index j = 0; j < lower.rows(); ++j) {
            const Scalar before = lower(j, j);
            const Scalar square = before * before + weight * v[j] * v[j];
            if (square <= 0) return j;
            const Scalar after = lower(j, j) = active::sqrt(square);
            for (Index i = j + 1; i < lower.rows(); ++i) {
                const Scalar old = lower(i, j);
                lower(i, j) = (before * old + weight * v[j] * v[i]) / after;
                v[i] -= v[j] * old / before;
            }
            weight *= before * before / square;
        }
        return -1;
    }

private:
    /// False, with the matrix as it was, if that is not positive definite.
    template <class Matrix>
    static bool record(Matrix& a) {
        using Value = ValueOf<Scalar>;
        using Values = std::vector<Value>;
        const Index order = a.rows();
        std::vector<Scalar> inputs;
        append_lower(inputs, a, order);
        Values values;
        for (const Scalar& input : inputs) values.push_back(static_cast<Value>(input.value()));
        Dense<Value> factor = Reader<Value>(values).take_lower(order);
        if (cholesky(factor) >= 0) return false;
        values.clear();
        append_lower(values, factor, order);

        const auto reverse = [order](const Values& /*x*/, const Values& y, const Values& d_y, Values& d_x) {
            Dense<Value> d = Reader<Value>(d_y).take_lower(order);
            cholesky_reverse(Reader<Value>(y).take_lower(order), d);
            d_x.clear();
            append_lower(d_x, d, order);
        };
        const std::vector<Scalar> outputs = record_known(inputs, std::move(values), reverse);
        Reader<Scalar>(outputs).fill_lower(a, order);
        return true;
    }
};

}  // namespace adjoin::active::in_eigen

namespace Eigen::internal {

#define ADJOIN_LU(...)                                              \
    template <class P, class Q, int layout, class Pivot, int order> \
    struct partial_lu_impl<__VA_ARGS__, layout, Pivot, order>       \
        : adjoin::active::in_eigen::PartialPivoting<__VA_ARGS__, layout, Pivot> {};
ADJOIN_LU(adjoin::active::Active<P, Q>)
ADJOIN_LU(adjoin::active::Dual<P, Q>)
ADJOIN_LU(std::complex<adjoin::active::Active<P, Q>>)
ADJOIN_LU(std::complex<adjoin::active::Dual<P, Q>>)
#undef ADJOIN_LU

template <class P, class Q, int layout>
struct determinant_impl<Matrix<adjoin::active::Active<P, Q>, 4, 4, layout, 4, 4>, 4>
    : adjoin::active::in_eigen::DeterminantOfFour {};

template <class P, class Q>
struct llt_inplace<adjoin::active::Active<P, Q>, Lower>
    : adjoin::active::in_eigen::Cholesky<adjoin::active::Active<P, Q>> {};

}  // namespace Eigen::internal
