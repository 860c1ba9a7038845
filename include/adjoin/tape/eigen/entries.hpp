// What the rules for Eigen share: how matrices of active numbers become the inputs and outputs of an entry.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "../external.hpp"
#include "../recorder.hpp"
#include "scalars.hpp"

namespace adjoin::active::in_eigen {

using Eigen::Index;

/// The variables that have rules: those of a tape whose values are `double`.
template <template <class, class> class Storage, class Identifiers, class Tag, bool is_checked, class Stored>
using Taped = Active<Tape<double, Storage, Identifiers, Tag, is_checked>, Stored>;

template <class Scalar>
inline constexpr bool has_rules = false;
template <class Tape, class Stored>
inline constexpr bool has_rules<Active<Tape, Stored>> = std::is_same_v<typename Tape::Value, double>;

/// A graph takes no entries. It has statements, and these rules where statements would lose derivatives.
template <class Scalar>
struct GraphRules;
template <class Scalar>
inline constexpr bool is_on_graph = false;

/// It is `double`, but being dependent it keeps Eigen's kernels from being compiled until a rule is used.
template <class Scalar>
using ValueOf = typename Scalar::Tape::Value;

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

/// With fewer multiplications than this, statements are cheaper than an entry.
inline constexpr Index fewest_for_entry = 128;

[[noreturn]] inline void no_derivative(const char* what) {
    detail::fail<std::domain_error>(std::string("adjoin: the tape has no derivative of ") + what);
}

/// A matrix as Eigen hands it to its kernels.
template <class T>
struct Strided {
    T* first;
    Index down, across;

    static Strided in_order(int order, T* first, Index stride) {
        return order == Eigen::RowMajor ? Strided{first, stride, 1} : Strided{first, 1, stride};
    }
    T& operator()(Index row, Index column) const { return first[row * down + column * across]; }
    Strided transposed() const { return {first, across, down}; }
};

/// Appends the elements by columns.
template <class T, class Matrix>
void append(std::vector<T>& all, const Matrix& matrix, Index rows, Index columns) {
    for (Index j = 0; j < columns; ++j)
        for (Index i = 0; i < rows; ++i) all.push_back(static_cast<T>(matrix(i, j)));
}
template <class T, class Matrix>
void append(std::vector<T>& all, const Matrix& matrix) {
    append(all, matrix, matrix.rows(), matrix.cols());
}
/// The same for those on the diagonal and below. The others may never have been assigned.
template <class T, class Matrix>
void append_lower(std::vector<T>& all, const Matrix& matrix, Index order) {
    for (Index j = 0; j < order; ++j)
        for (Index i = j; i < order; ++i) all.push_back(static_cast<T>(matrix(i, j)));
}

template <class T, class Matrix>
std::vector<T> listed(const Matrix& matrix) {
    std::vector<T> all;
    append(all, matrix);
    return all;
}

/// Takes back, in the same order, what has been appended.
template <class T, class Held = T>
class Reader {
public:
    explicit Reader(const std::vector<Held>& all) : next_(all.data()) {}

    template <class Matrix>
    void fill(Matrix&& matrix, Index rows, Index columns) {
        for (Index j = 0; j < columns; ++j)
            for (Index i = 0; i < rows; ++i) matrix(i, j) = static_cast<T>(*next_++);
    }
    template <class Matrix>
    void fill_lower(Matrix&& matrix, Index order) {
        for (Index j = 0; j < order; ++j)
            for (Index i = j; i < order; ++i) matrix(i, j) = static_cast<T>(*next_++);
    }

    Dense<T> take(Index rows, Index columns) {
        Dense<T> matrix(rows, columns);
        fill(matrix, rows, columns);
        return matrix;
    }
    Dense<T> take_lower(Index order) {
        Dense<T> matrix = Dense<T>::Zero(order, order);
        fill_lower(matrix, order);
        return matrix;
    }

private:
    const Held* next_;
};

/// The values of a matrix, in a plain one.
template <class Result, class Matrix>
Result values_of(const Matrix& matrix, Index rows, Index columns) {
    Result result;
    result.resize(rows, columns);
    for (Index j = 0; j < columns; ++j)
        for (Index i = 0; i < rows; ++i) result(i, j) = static_cast<typename Result::Scalar>(plain(matrix(i, j)));
    return result;
}

}  // namespace adjoin::active::in_eigen

// The parameters of a partial specialisation for `Taped`, and that type.
#define ADJOIN_TAPED_PARAMETERS \
    template <class, class>     \
    class Storage, class Ids, class Tag, bool checks, class Stored
#define ADJOIN_TAPED adjoin::active::in_eigen::Taped<Storage, Ids, Tag, checks, Stored>
// The same for a matrix of them.
#define ADJOIN_MATRIX_PARAMETERS ADJOIN_TAPED_PARAMETERS, int height, int width, int layout, int tallest, int widest
#define ADJOIN_TAPED_MATRIX Eigen::Matrix<ADJOIN_TAPED, height, width, layout, tallest, widest>
