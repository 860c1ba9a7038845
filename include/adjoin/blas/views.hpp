// Memory seen as a matrix, and brought to a form that BLAS takes. These views follow Note [Matrix rules], without
// Eigen.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace adjoin::blas {

using Index = std::ptrdiff_t;

template <class T>
struct View {
    using Readable = View<const T>;

    T* first;
    Index rows, cols, row_step, col_step;

    template <class Const, class = std::enable_if_t<std::is_same_v<Const, const T>>>
    // NOLINTNEXTLINE(google-explicit-constructor): as a pointer converts.
    operator View<Const>() const {
        return {first, rows, cols, row_step, col_step};
    }

    T& operator()(Index i, Index j) const { return first[i * row_step + j * col_step]; }
    Index size() const { return rows * cols; }
    View transpose() const { return {first, cols, rows, col_step, row_step}; }
    View block(Index top, Index left, Index height, Index width) const {
        return {height * width == 0 ? first : &(*this)(top, left), height, width, row_step, col_step};
    }
};

/// A parameter that is only read, and that takes its scalar from the others.
template <class T>
using Input = typename View<T>::Readable;

template <class T>
View<T> strided(T* first, Index rows, Index cols, Index row_step, Index col_step) {
    return {first, rows, cols, row_step, col_step};
}

template <class T>
View<T> by_columns(T* first, Index rows, Index cols, Index step) {
    return {first, rows, cols, 1, step};
}

template <class T>
View<T> by_columns(T* first, Index rows, Index cols) {
    return {first, rows, cols, 1, rows};
}

template <class T>
View<T> by_rows(T* first, Index rows, Index cols, Index step) {
    return {first, rows, cols, step, 1};
}

template <class T>
View<T> by_rows(T* first, Index rows, Index cols) {
    return {first, rows, cols, cols, 1};
}

template <class T>
View<T> column(T* first, Index size, Index step = 1) {
    return {first, size, 1, step, size};
}

template <class T>
View<T> row(T* first, Index size, Index step = 1) {
    return {first, 1, size, size, step};
}

namespace detail {

/// Calls `visit(i, j)` for each entry, in the order of the view's memory.
template <class T, class Visit>
void for_entries(View<T> view, const Visit& visit) {
    if (view.rows == 1 || (view.col_step == 1 && view.cols > 1)) {
        for (Index i = 0; i < view.rows; ++i)
            for (Index j = 0; j < view.cols; ++j) visit(i, j);
    } else {
        for (Index j = 0; j < view.cols; ++j)
            for (Index i = 0; i < view.rows; ++i) visit(i, j);
    }
}

/// Entries on or below the diagonal, on or above it, or the same without the diagonal.
struct Part {
    bool has_lower = true;
    bool has_diagonal = true;
    bool has_upper = true;

    bool has(Index i, Index j) const { return i > j ? has_lower : i == j ? has_diagonal : has_upper; }
};

inline Part triangle(bool is_lower, bool is_unit = false) { return {is_lower, !is_unit, !is_lower}; }

template <class T>
bool is_zero(View<T> view, Part part = {}) {
    for (Index j = 0; view.first && j < view.cols; ++j)
        for (Index i = 0; i < view.rows; ++i)
            if (part.has(i, j) && view(i, j) != 0) return false;
    return true;
}

template <class T>
void copy_part(View<T> to, Input<T> from, Part part) {
    for_entries(to, [&](Index i, Index j) {
        if (part.has(i, j)) to(i, j) = from(i, j);
    });
}

/// A matrix of its own, by columns.
template <class T>
class Scratch {
public:
    Scratch(Index rows, Index cols)
        : entries_(static_cast<std::size_t>(rows * cols)), view_(by_columns(entries_.data(), rows, cols)) {}
    /// A part of `from`, and zeros elsewhere.
    explicit Scratch(Input<T> from, Part part = {}) : Scratch(from.rows, from.cols) {
        if (from.first) detail::copy_part(view_, from, part);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() = default;

    View<T> view() const { return view_; }

private:
    std::vector<T> entries_;
    View<T> view_;
};

template <class T>
bool is_by_columns(View<T> view) {
    return (view.row_step == 1 || view.rows <= 1) && (view.cols <= 1 || view.col_step >= view.rows);
}

/// Whether BLAS can take the view, or its transpose.
template <class T>
bool is_usable(View<T> view) {
    return is_by_columns(view) || is_by_columns(view.transpose());
}

}  // namespace detail

template <class T>
void copy(View<T> to, Input<T> from) {
    detail::for_entries(to, [&](Index i, Index j) { to(i, j) = from(i, j); });
}

template <class T>
void clear(View<T> view) {
    if (view.first) detail::for_entries(view, [&](Index i, Index j) { view(i, j) = 0; });
}

}  // namespace adjoin::blas
