// A product of dense matrices as one entry, whose adjoint is two products.
#pragma once

#include <limits>
#include <vector>

#include "entries.hpp"

namespace adjoin::active::in_eigen {

/// A product in which zero beats infinity.
template <class Value>
Dense<Value> careful_product(const Dense<Value>& a, const Dense<Value>& b) {
    Dense<Value> product = a * b;
    if (!product.hasNaN()) return product;
    product.setZero();
    for (Index j = 0; j < b.cols(); ++j)
        for (Index k = 0; k < a.cols(); ++k)
            for (Index i = 0; i < a.rows(); ++i) product(i, j) += times(a(i, k), b(k, j));
    return product;
}

struct ProductSize {
    Index rows, depth, columns;
};

template <class Scalar>
std::vector<Scalar> record_product(ProductSize size, const std::vector<Scalar>& factors) {
    using Value = ValueOf<Scalar>;
    using Values = std::vector<Value>;
    const auto forward = [size](const Values& x) {
        Reader<Value> given(x);
        const Dense<Value> a = given.take(size.rows, size.depth);
        return listed<Value>(Dense<Value>(a * given.take(size.depth, size.columns)));
    };
    const auto reverse = [size](const Values& x, const Values& /*y*/, const Values& d_y, Values& d_x) {
        Reader<Value> given(x);
        const Dense<Value> a_transposed = given.take(size.rows, size.depth).transpose();
        const Dense<Value> b_transposed = given.take(size.depth, size.columns).transpose();
        const Dense<Value> d_product = Reader<Value>(d_y).take(size.rows, size.columns);
        d_x = listed<Value>(careful_product(d_product, b_transposed));
        append(d_x, careful_product(a_transposed, d_product));
    };
    return external(factors, forward, reverse);
}

/// sum += factor * a * b
template <class Scalar, class Left, class Right>
void add_product(ProductSize size, const Left& a, const Right& b, const Scalar& factor, Strided<Scalar> sum) {
    if constexpr (has_rules<Scalar>) {
        if (size.rows * size.depth * size.columns >= fewest_for_entry) {
            std::vector<Scalar> factors;
            append(factors, a, size.rows, size.depth);
            append(factors, b, size.depth, size.columns);
            const std::vector<Scalar> product = record_product(size, factors);
            for (Index j = 0; j < size.columns; ++j)
                for (Index i = 0; i < size.rows; ++i) sum(i, j) += factor * product.data()[j * size.rows + i];
            return;
        }
    }
    for (Index j = 0; j < size.columns; ++j)
        for (Index i = 0; i < size.rows; ++i) {
            Scalar dot = 0;
            for (Index k = 0; k < size.depth; ++k) dot += a(i, k) * b(k, j);
            sum(i, j) += factor * dot;
        }
}

template <class Scalar, int left_order, int right_order>
struct MatrixProduct {
    /// Eigen gives each of its threads at least `nr` columns, so this keeps the work on the tape's own.
    struct Traits {
        static constexpr int mr = 1, nr = std::numeric_limits<int>::max();
    };

    template <class Blocking, class Parallel = void>
    static void run(Index rows, Index columns, Index depth, const Scalar* a, Index a_stride, const Scalar* b,
                    Index b_stride, Scalar* sum, Index step, Index stride, const Scalar& factor, Blocking& /*blocking*/,
                    Parallel* /*threads*/ = nullptr) {
        using Operand = Strided<const Scalar>;
        add_product<Scalar>({rows, depth, columns}, Operand::in_order(left_order, a, a_stride),
                            Operand::in_order(right_order, b, b_stride), factor, {sum, step, stride});
    }
};

template <class Scalar>
struct VectorProduct {
    template <class Left, class Right>
    static void run(Index rows, Index depth, const Left& a, const Right& b, Scalar* sum, Index step,
                    const Scalar& factor) {
        add_product<Scalar>({rows, depth, 1}, a, b, factor, {sum, step, 0});
    }
};

}  // namespace adjoin::active::in_eigen

namespace Eigen::internal {

template <class Size, ADJOIN_TAPED_PARAMETERS, int left, bool conjugates_left, int right, bool conjugates_right,
          int step>
struct general_matrix_matrix_product<Size, ADJOIN_TAPED, left, conjugates_left, ADJOIN_TAPED, right, conjugates_right,
                                     ColMajor, step>
    : adjoin::active::in_eigen::MatrixProduct<ADJOIN_TAPED, left, right> {};

#define ADJOIN_VECTOR_PRODUCT(order)                                                                            \
    template <class Size, ADJOIN_TAPED_PARAMETERS, class Left, bool conjugates_left, class Right,               \
              bool conjugates_right, int version>                                                               \
    struct general_matrix_vector_product<Size, ADJOIN_TAPED, Left, order, conjugates_left, ADJOIN_TAPED, Right, \
                                         conjugates_right, version>                                             \
        : adjoin::active::in_eigen::VectorProduct<ADJOIN_TAPED> {};
ADJOIN_VECTOR_PRODUCT(ColMajor)
ADJOIN_VECTOR_PRODUCT(RowMajor)
#undef ADJOIN_VECTOR_PRODUCT

}  // namespace Eigen::internal
