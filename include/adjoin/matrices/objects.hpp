// How generated code reaches the storage of Eigen's own objects.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "../failure.hpp"
#include "../objects.hpp"
#include "views.hpp"

namespace adjoin {
template <class T>
class Factors;

/// The memory of a matrix whose size is given at run time. It is laid out, and allocated, as Eigen's own storage is, so
/// that it can stand in that place. Only the matrix sets its sizes.
template <class T, int rows, int columns, int options>
class Buffer {
public:
    Buffer() = default;
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer&&) = delete;
    ~Buffer() { Eigen::internal::conditional_aligned_free<is_aligned>(data()); }

    T* data() const { return *reinterpret_cast<T* const*>(this); }
    std::size_t size() const {
        const auto* sizes = reinterpret_cast<const Eigen::Index*>(reinterpret_cast<T* const*>(this) + 1);
        return static_cast<std::size_t>((rows < 0 ? sizes[0] : rows) * (columns < 0 ? sizes[count - 1] : columns));
    }
    /// For one that has no memory. The elements are zeros, as those of a shadow must be.
    void reserve(std::size_t length) {
        first() = Eigen::internal::conditional_aligned_new_auto<T, is_aligned>(length);
        std::fill_n(first(), length, T());
    }
    void swap(Buffer& other) noexcept { std::swap(first(), other.first()); }

private:
    static constexpr bool is_aligned = (options & Eigen::DontAlign) == 0;
    static constexpr int count = rows < 0 && columns < 0 ? 2 : 1;
    /// As a plain pointer, which may alias the member of Eigen's class.
    T*& first() { return *reinterpret_cast<T**>(this); }

    [[maybe_unused]] T* first_ = nullptr;
    [[maybe_unused]] Eigen::Index sizes_[count] = {};
};

namespace detail {
template <class T, int rows, int columns, int options>
inline constexpr bool is_vector<Buffer<T, rows, columns, options>> = true;
}  // namespace detail

template <class T, int rows, int columns, int options>
inline Buffer<T, rows, columns, options>& buffer(
    const Eigen::DenseStorage<T, Eigen::Dynamic, rows, columns, options>& storage) {
    static_assert(sizeof(storage) == sizeof(Buffer<T, rows, columns, options>), "this needs Eigen 3.4");
    return *reinterpret_cast<Buffer<T, rows, columns, options>*>(adjoin::unconst(&storage));
}

template <class Matrix>
inline auto& buffer(const Eigen::PlainObjectBase<Matrix>& matrix) {
    using Storage = Eigen::DenseStorage<typename Matrix::Scalar, Eigen::Dynamic, Matrix::RowsAtCompileTime,
                                        Matrix::ColsAtCompileTime, Matrix::Options>;
    static_assert(sizeof(matrix) == sizeof(Storage), "a plugin has added members to Eigen's matrices");
    return adjoin::buffer(*reinterpret_cast<const Storage*>(&matrix));
}

template <class T, int size, int rows, int columns, int options>
inline auto elements(const Eigen::DenseStorage<T, size, rows, columns, options>& storage) -> T (&)[size] {
    return *reinterpret_cast<T(*)[size]>(adjoin::unconst(storage.data()));
}

template <class Matrix, class Array = typename Matrix::Scalar[Matrix::MaxSizeAtCompileTime]>
inline Array& elements(const Eigen::PlainObjectBase<Matrix>& matrix) {
    return *reinterpret_cast<Array*>(adjoin::unconst(matrix.data()));
}

template <class T, int rows, int columns, int options>
inline void release(Buffer<T, rows, columns, options>& memory) {
    Buffer<T, rows, columns, options>().swap(memory);
}

namespace detail {
template <class Original, class Adjoint>
inline bool have_same_entries(const Original& original, const Adjoint& adjoint) {
    for (Eigen::Index k = 0; k < original.outerSize(); ++k) {
        typename Original::InnerIterator one(original, k);
        typename Adjoint::InnerIterator other(adjoint, k);
        for (; one && other; ++one, ++other)
            if (one.index() != other.index() ||
                &one.value() - original.valuePtr() != &other.value() - adjoint.valuePtr())
                return false;
        if (one || other) return false;
    }
    return true;
}
}  // namespace detail

/// An adjoint is found at the same offset as its value.
template <class Original, class Adjoint>
inline void check_layout(const Original& original, const Adjoint& adjoint) {
    if (original.rows() != adjoint.rows() || original.cols() != adjoint.cols())
        detail::fail<std::invalid_argument>("an adjoint matrix does not have the rows and columns of its original");
    if constexpr (!std::is_same_v<typename Original::StorageKind, Eigen::Dense>) {
        if (!detail::have_same_entries(original, adjoint))
            detail::fail<std::invalid_argument>(
                "a sparse adjoint does not store the entries of its original in the same places; compress both");
    } else if constexpr ((Original::Flags & Eigen::DirectAccessBit) != 0) {
        if ((original.rows() > 1 && original.rowStride() != adjoint.rowStride()) ||
            (original.cols() > 1 && original.colStride() != adjoint.colStride()))
            detail::fail<std::invalid_argument>("an adjoint matrix does not have the strides of its original");
    }
}

}  // namespace adjoin
