// What retyped code needs for Eigen: twins of its types and of the caller's matrices, and maps of the caller's memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <type_traits>

#include "../tape/eigen.hpp"
#include "elements.hpp"

static_assert(EIGEN_WORLD_VERSION == 3 && EIGEN_MAJOR_VERSION == 4, "the tape's rules are for Eigen 3.4");

ADJOIN_GUARD_ANGLE_AXIS(adjoin::retyped::Double)
ADJOIN_GUARD_ANGLE_AXIS(adjoin::retyped::Float)
ADJOIN_GUARD_ANGLE_AXIS(adjoin::retyped::LongDouble)

namespace adjoin::retyped {

template <class On, class T>
struct Retyping {
    using Type = Active<On, T>;
};
template <class On, template <class, int...> class Class, class Scalar, int... sizes>
struct Retyping<On, Class<Scalar, sizes...>> {
    using Type = Class<typename Retyping<On, Scalar>::Type, sizes...>;
};
/// The twin of one of Eigen's typedefs, such as `MatrixXd`.
template <class T>
using Retyped = typename Retyping<Tape, T>::Type;

/// Keeps Eigen's products on this thread, which has the tape.
class OneThread {
public:
    OneThread(const OneThread&) = delete;
    OneThread& operator=(const OneThread&) = delete;
#ifdef EIGEN_HAS_OPENMP
    OneThread() : before_(omp_get_max_threads()) {
        omp_set_num_threads(1);
        if (Eigen::nbThreads() == 1) return;
        omp_set_num_threads(before_);
        cannot_follow("the threads that Eigen::setNbThreads has asked for");
    }
    ~OneThread() { omp_set_num_threads(before_); }

private:
    int before_;
#else
    OneThread() = default;
#endif
};

/// How many elements lie from the first of a view to its last.
template <class Dense>
std::size_t extent_of(const Eigen::DenseBase<Dense>& base) {
    const Dense& view = base.derived();
    if (view.innerStride() < 0 || view.outerStride() < 0) cannot_follow("a map with a negative stride");
    if (view.size() == 0) return 0;
    return static_cast<std::size_t>((view.rows() - 1) * view.rowStride() + (view.cols() - 1) * view.colStride() + 1);
}
template <class Derived>
std::size_t extent_of(const Eigen::QuaternionBase<Derived>& /*view*/) {
    return 4;
}

/// A `Map` from a pointer of either sort.
template <class Map, class First, class... Sizes>
Map map_of(First start, const Sizes&... sizes) {
    const auto first = pointer(start);
    decltype(cell(first)) nowhere = nullptr;
    return Map(stretch(first, extent_of(Map(nowhere, sizes...))), sizes...);
}

/// For a constructor that copies a fixed number of elements.
template <std::size_t count, class First>
auto elements_of(First start) {
    return stretch(const_pointer(start), count);
}

struct DenseShape : FixedShape {
    template <class Twin, class Other, class Visit>
    static void zip(Twin& twin, Other& other, const Visit& visit) {
        if (twin.size() > 0 && (other.rows() < twin.rows() || other.cols() < twin.cols()))
            detail::fail<std::invalid_argument>("adjoin: an adjoint is smaller than its matrix");
        for (Eigen::Index outer = 0; outer < twin.outerSize(); ++outer)
            for (Eigen::Index inner = 0; inner < twin.innerSize(); ++inner)
                visit(twin.data()[outer * twin.outerStride() + inner * twin.innerStride()],
                      other.data()[outer * other.outerStride() + inner * other.innerStride()]);
    }
};

template <class Twin>
struct OwnerShape : DenseShape {
    template <class Maker, class Original>
    static Twin make(Maker& maker, Original& original) {
        Twin twin;
        twin.resize(original.rows(), original.cols());
        maker.claim(original.data(), static_cast<std::size_t>(original.size()));
        zip(twin, original, [&](auto& element, auto& given) { maker.assign(element, given); });
        return twin;
    }
    template <class Other>
    static void reshape(const Twin& twin, Other& other) {
        if (other.rows() == twin.rows() && other.cols() == twin.cols()) return;
        other.resize(twin.rows(), twin.cols());
        other.setZero();
    }
};

template <class T, int rows, int columns, int layout, int tallest, int widest>
struct Shape<Eigen::Matrix<T, rows, columns, layout, tallest, widest>>
    : OwnerShape<Eigen::Matrix<T, rows, columns, layout, tallest, widest>> {};
template <class T, int rows, int columns, int layout, int tallest, int widest>
struct Shape<Eigen::Array<T, rows, columns, layout, tallest, widest>>
    : OwnerShape<Eigen::Array<T, rows, columns, layout, tallest, widest>> {};

/// The twin of a `Map` or a `Ref` views the twins of all that lies from its first element to its last.
template <class Twin, class Matrix, int alignment, class Stride>
struct ViewShape : DenseShape {
    template <class Maker, class Original>
    static Twin make(Maker& maker, Original& original) {
        auto* first = const_cast<ConstLike<Matrix, typename Original::Scalar>*>(original.data());
        // Views that only read do not share, as each may have an adjoint of its own.
        auto* twins = maker.template objects<typename Matrix::Scalar>(first, extent_of(original), &original);
        Eigen::Map<Matrix, alignment, Stride> map(twins, original.rows(), original.cols(), stride_of(original));
        return Twin(map);
    }

private:
    template <class Original>
    static Stride stride_of(const Original& original) {
        constexpr Eigen::Index outer = Stride::OuterStrideAtCompileTime;
        constexpr Eigen::Index inner = Stride::InnerStrideAtCompileTime;
        if constexpr (outer != Eigen::Dynamic && inner != Eigen::Dynamic)
            return Stride();
        else if constexpr (std::is_constructible_v<Stride, Eigen::Index>)
            return Stride(outer == Eigen::Dynamic ? original.outerStride() : original.innerStride());
        else
            return Stride(outer == Eigen::Dynamic ? original.outerStride() : outer,
                          inner == Eigen::Dynamic ? original.innerStride() : inner);
    }
};

template <class Matrix, int alignment, class Stride>
struct Shape<Eigen::Map<Matrix, alignment, Stride>>
    : ViewShape<Eigen::Map<Matrix, alignment, Stride>, Matrix, alignment, Stride> {};
template <class Matrix, int alignment, class Stride>
struct Shape<Eigen::Ref<Matrix, alignment, Stride>>
    : ViewShape<Eigen::Ref<Matrix, alignment, Stride>, Matrix, alignment, Stride> {};

/// A class that gives out its members. `Shape<Twin>::members(object)` lists them.
template <class Twin>
struct MembersShape : FixedShape {
    template <class Maker, class Original>
    static Twin make(Maker& maker, Original& original) {
        Twin twin;
        zip(twin, original, [&](auto& member, auto& given) { maker.assign(member, given); });
        return twin;
    }
    template <class Other, class Visit>
    static void zip(Twin& twin, Other& other, const Visit& visit) {
        zip_tuples(Shape<Twin>::members(twin), Shape<Twin>::members(other), visit);
    }
};

/// A const rotation gives out only a copy of its angle.
template <class Rotation>
ConstLike<Rotation, typename Rotation::Scalar>& angle_of(Rotation& rotation) {
    return as_mutable(rotation).angle();
}

#define ADJOIN_MEMBERS(...)               \
    template <class Object>               \
    static auto members(Object& object) { \
        return parts(__VA_ARGS__);        \
    }

template <class T, int layout>
struct Shape<Eigen::Quaternion<T, layout>> : MembersShape<Eigen::Quaternion<T, layout>> {
    ADJOIN_MEMBERS(object.coeffs())
};
template <class T, int size, int mode, int layout>
struct Shape<Eigen::Transform<T, size, mode, layout>> : MembersShape<Eigen::Transform<T, size, mode, layout>> {
    ADJOIN_MEMBERS(object.matrix())
};
template <class T, int size>
struct Shape<Eigen::Translation<T, size>> : MembersShape<Eigen::Translation<T, size>> {
    ADJOIN_MEMBERS(object.vector())
};
template <class T, int size, int most>
struct Shape<Eigen::DiagonalMatrix<T, size, most>> : MembersShape<Eigen::DiagonalMatrix<T, size, most>> {
    ADJOIN_MEMBERS(object.diagonal())
};
template <class T>
struct Shape<Eigen::AngleAxis<T>> : MembersShape<Eigen::AngleAxis<T>> {
    ADJOIN_MEMBERS(angle_of(object), object.axis())
};
template <class T>
struct Shape<Eigen::Rotation2D<T>> : MembersShape<Eigen::Rotation2D<T>> {
    ADJOIN_MEMBERS(angle_of(object))
};
#undef ADJOIN_MEMBERS

/// An adjoint must store at least the entries that its matrix does.
template <class T, int layout, class Place>
struct Shape<Eigen::SparseMatrix<T, layout, Place>> {
    using Twin = Eigen::SparseMatrix<T, layout, Place>;

    template <class Maker, class Original>
    static Twin make(Maker& maker, Original& original) {
        Twin twin;
        copy_pattern(original, twin);
        maker.claim(original.valuePtr(), static_cast<std::size_t>(original.data().size()));
        zip(twin, original, [&](auto& element, auto& given) { maker.assign(element, given); });
        return twin;
    }
    template <class Other, class Visit>
    static void zip(Twin& twin, Other& other, const Visit& visit) {
        for (Eigen::Index outer = 0; outer < twin.outerSize(); ++outer) {
            for (typename Twin::InnerIterator entry(twin, outer); entry; ++entry) {
                auto* counterpart = find(other, outer, entry.index());
                if (!counterpart)
                    detail::fail<std::invalid_argument>("adjoin: an adjoint lacks an entry of its matrix");
                visit(entry.valueRef(), *counterpart);
            }
        }
    }
    template <class Other>
    static void reshape(const Twin& twin, Other& other) {
        bool fits = other.rows() == twin.rows() && other.cols() == twin.cols() && other.nonZeros() == twin.nonZeros();
        for (Eigen::Index outer = 0; fits && outer < twin.outerSize(); ++outer)
            for (typename Twin::InnerIterator entry(twin, outer); entry; ++entry)
                fits = fits && find(other, outer, entry.index());
        if (!fits) copy_pattern(twin, other);
    }

private:
    template <class From, class To>
    static void copy_pattern(const From& from, To& to) {
        to = from.unaryExpr([](const auto& /*value*/) { return typename To::Scalar(0); });
    }

    template <class Other>
    static auto* find(Other& other, Eigen::Index outer, Place inner) {
        decltype(other.valuePtr()) none = nullptr;
        if (outer >= other.outerSize()) return none;
        const Place* first = other.innerIndexPtr() + other.outerIndexPtr()[outer];
        const Place* last = other.isCompressed() ? other.innerIndexPtr() + other.outerIndexPtr()[outer + 1]
                                                 : first + other.innerNonZeroPtr()[outer];
        const Place* found = std::lower_bound(first, last, inner);
        return found != last && *found == inner ? other.valuePtr() + (found - other.innerIndexPtr()) : none;
    }
};

}  // namespace adjoin::retyped
