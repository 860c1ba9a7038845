// What the front end lowers in place of parts of Eigen. See Note [Eigen]. This text is parsed ahead of the user's, who
// may not include Eigen at all, so it names nothing of Eigen's.
//
// A function `g` is `eigen_g`. A member `m` of a class `C` is `eigen_C_m`, with the object first, or a null pointer to
// the class if the member is static. The classes that are modelled as a whole have `storage_m` and `solver_m`.
#pragma clang system_header

// Generated code has its own lanes, and is built with the user's own settings.
#ifndef EIGEN_DONT_VECTORIZE
#define EIGEN_DONT_VECTORIZE
#endif
#ifndef EIGEN_NO_DEBUG
#define EIGEN_NO_DEBUG
#endif

namespace adjoin_model {

using Index = decltype(static_cast<char*>(nullptr) - static_cast<char*>(nullptr));
template <class T> T& some();
template <bool holds> using If = typename When<holds>::type;
template <class T> using Plain = typename Bare<T>::type;
template <class T> constexpr bool is_real() { return __is_same(Plain<T>, double) || __is_same(Plain<T>, float); }

// The values of Eigen's own constants.
enum { dynamic = -1, lower = 1, upper = 2, unit = 4, on_the_left = 1, linear_access = 0x10, direct_access = 0x40 };
enum { outer_product = 5, matrix_vector_product = 7, matrix_product = 8 };

template <class T> struct View {
    T* first;
    Index rows, columns, row_step, column_step;

    T& operator()(Index i, Index j) const { return first[i * row_step + j * column_step]; }
    View transposed() const { return {first, columns, rows, column_step, row_step}; }
};

// The template arguments of a rule.
struct Bland {};
template <int number> struct Numbered {};
template <int mode> struct Triangle {};
template <class T> struct Typed {};
template <class T, bool flag> struct Flagged {};
template <class T> struct Factors;

namespace primitive {
template <class Result = void, class Chosen = Bland, class... A> Result matrix(const char* rule, A...);
template <class Result, class... A> Result foreign(const char* text, A...);
template <class Part, class Whole> Part& member(const char* name, const Whole&);
}

// Storage.

template <class T> struct Buffer { using value_type = T; };
template <class S> struct StorageOf;
template <template <class, int, int, int, int> class S, class T, int size, int fixed_rows, int fixed_columns, int options>
struct StorageOf<S<T, size, fixed_rows, fixed_columns, options>> {
    using Scalar = T;
    enum { rows = fixed_rows, columns = fixed_columns };
};
template <class S> using Stored = typename StorageOf<S>::Scalar;
#define ADJOIN_BUFFER(s) primitive::part<Buffer<Stored<S>>, 0>(s)

template <class S> Stored<S>* storage_data(const S& s) { return primitive::data(ADJOIN_BUFFER(s)); }
template <class S> Index storage_rows(const S& s) {
    if constexpr (StorageOf<S>::rows == dynamic) return primitive::part<Index, 1>(s);
    else return StorageOf<S>::rows;
}
template <class S> Index storage_cols(const S& s) {
    if constexpr (StorageOf<S>::columns == dynamic) return primitive::part<Index, StorageOf<S>::rows == dynamic ? 2 : 1>(s);
    else return StorageOf<S>::columns;
}
template <class S> Index count_in(const S& s) { return adjoin_model::storage_rows(s) * adjoin_model::storage_cols(s); }
template <class S> void set_shape(S& s, Index rows, Index columns) {
    if constexpr (StorageOf<S>::rows == dynamic) primitive::part<Index, 1>(s) = rows;
    if constexpr (StorageOf<S>::columns == dynamic) primitive::part<Index, StorageOf<S>::rows == dynamic ? 2 : 1>(s) = columns;
}
template <class T> void copy_elements(const T* from, Index count, T* to) {
    for (Index i = 0; i < count; ++i) to[i] = from[i];
}
template <class S> void storage_construct(S& s) { adjoin_model::set_shape(s, 0, 0); }
template <class S, class Tag, class = If<__is_empty(Tag)>> void storage_construct(S& s, Tag) { adjoin_model::set_shape(s, 0, 0); }
template <class S> void storage_construct(S& s, Index count, Index rows, Index columns) {
    primitive::allocate(ADJOIN_BUFFER(s), count);
    adjoin_model::set_shape(s, rows, columns);
    // A complex number starts as zero.
    if constexpr (__is_class(Stored<S>))
        for (Index i = 0; i < count; ++i) adjoin_model::make(adjoin_model::storage_data(s) + i);
}
template <class S> void storage_construct(S& s, const S& other) {
    const Index count = adjoin_model::count_in(other);
    primitive::allocate(ADJOIN_BUFFER(s), count);
    adjoin_model::set_shape(s, adjoin_model::storage_rows(other), adjoin_model::storage_cols(other));
    adjoin_model::copy_elements(adjoin_model::storage_data(other), count, adjoin_model::storage_data(s));
}
template <class S> void storage_swap(S& s, S& other) {
    const Index rows = adjoin_model::storage_rows(s), columns = adjoin_model::storage_cols(s);
    primitive::swap(ADJOIN_BUFFER(s), ADJOIN_BUFFER(other));
    adjoin_model::set_shape(s, adjoin_model::storage_rows(other), adjoin_model::storage_cols(other));
    adjoin_model::set_shape(other, rows, columns);
}
template <class S> void storage_construct(S& s, typename Same<S>::type&& other) {
    adjoin_model::set_shape(s, 0, 0);
    adjoin_model::storage_swap(s, other);
}
template <class S> void storage_destroy(S& s) { primitive::release(ADJOIN_BUFFER(s)); }
template <class S> S& storage_become(S& s, const S& other) {
    S copy(other);
    adjoin_model::storage_swap(s, copy);
    return s;
}
template <class S> S& storage_become(S& s, typename Same<S>::type&& other) {
    adjoin_model::storage_swap(s, other);
    return s;
}
// The first test is settled at compile time for a new matrix.
template <class S> void storage_resize(S& s, Index count, Index rows, Index columns) {
    if (!adjoin_model::storage_data(s) || count != adjoin_model::count_in(s)) {
        primitive::release(ADJOIN_BUFFER(s));
        adjoin_model::storage_construct(s, count, rows, columns);
    }
    adjoin_model::set_shape(s, rows, columns);
}
template <class S> void storage_conservativeResize(S& s, Index count, Index rows, Index columns) {
    S fresh(count, rows, columns);
    const Index before = adjoin_model::count_in(s);
    adjoin_model::copy_elements(adjoin_model::storage_data(s), before < count ? before : count, adjoin_model::storage_data(fresh));
    adjoin_model::storage_swap(s, fresh);
}
#undef ADJOIN_BUFFER

template <class Check> void eigen_check_rows_cols_for_overflow_run(Check*, Index, Index) {}
inline void eigen_aligned_free(void* memory) { __builtin_free(memory); }
template <class T> void eigen_smart_copy(const T* first, const T* last, T* to) { adjoin_model::copy_elements(first, last - first, to); }
template <class T> void eigen_smart_memmove(const T* first, const T* last, T* to) {
    if (to < first) return adjoin_model::copy_elements(first, last - first, to);
    for (Index i = last - first; i > 0; --i) to[i - 1] = first[i - 1];
}
inline float eigen_generic_fast_tanh_float(float x) { return primitive::math("tanh", x); }

// Views of expressions.

template <class X> View<typename X::Scalar> view_of(const X& x) {
    return {const_cast<typename X::Scalar*>(x.data()), x.rows(), x.cols(), x.rowStride(), x.colStride()};
}
template <class X, bool = (int(X::Flags) & direct_access) != 0> struct Operand {
    explicit Operand(const X& x) : view(adjoin_model::view_of(x)) {}
    void write_back(X&) const {}
    View<typename X::Scalar> view;
};
template <class X> struct Operand<X, false> {
    explicit Operand(const X& x) : values(x), view(adjoin_model::view_of(values)) {}
    void write_back(X& x) const { x = values; }
    typename X::PlainObject values;
    View<typename X::Scalar> view;
};
template <class T> struct Scratch {
    Scratch(Index rows, Index columns) : view{primitive::reserve<T>(rows * columns), rows, columns, 1, rows} {}
    Scratch(const Scratch&) = delete;
    ~Scratch() { __builtin_free(view.first); }
    View<T> view;
};
template <class T> View<T> view_of_one(T& number) { return {&number, 1, 1, 1, 1}; }

template <class Stream, class X, class = decltype(some<X>().allFinite()), class = If<__is_arithmetic(typename X::Scalar)>>
Stream& eigen_print(Stream& stream, const X& x) {
    const typename X::PlainObject values(x.derived());
    primitive::foreign<void, Stream&>("@ << adjoin::strided(&#, $, $, $, $)", stream, adjoin_model::view_of(values));
    return stream;
}

template <class Stream, class X, class Format, class = If<__is_arithmetic(typename X::Scalar)>>
Stream& eigen_print_matrix(Stream& stream, const X& x, const Format& format) {
    const typename X::PlainObject values(x);
    primitive::foreign<void, Stream&, View<typename X::Scalar>, const Format&>("@ << adjoin::strided(&#, $, $, $, $).format(#)", stream, adjoin_model::view_of(values), format);
    return stream;
}

// Eigen starts a sum with its first term, and so has the expression three times. One loop reads better, and gets lanes.
struct Summing {
    template <class T> T operator()(const T& a, const T& b) const { return a + b; }
};
template <class X, class = If<X::SizeAtCompileTime == dynamic && is_real<typename X::Scalar>()>>
typename X::Scalar eigen_DenseBase_sum(const X& x) { return x.redux(Summing()); }
template <class Impl, class Evaluator, class X> typename X::Scalar eigen_redux_impl_run(Impl*, const Evaluator& terms, const Summing&, const X& x) {
    typename X::Scalar sum = 0;
    if constexpr ((int(Evaluator::Flags) & linear_access) != 0) {
        const Index count = x.size();
        for (Index i = 0; i < count; ++i) sum += terms.coeff(i);
    } else {
        const Index outer = x.outerSize(), inner = x.innerSize();
        for (Index j = 0; j < outer; ++j)
            for (Index i = 0; i < inner; ++i) sum += terms.coeffByOuterInner(j, i);
    }
    return sum;
}

// The scale cancels, so it needs no derivative of its own.
template <class X> typename X::RealScalar scaled_norm(const X& x) {
    if (x.size() == 0) return 0;
    const typename X::PlainObject values(x.derived());
    const typename X::RealScalar largest = values.cwiseAbs().maxCoeff();
    if (!(largest > 0) || __builtin_isinf(largest)) return largest;
    const int exponent = __builtin_ilogbl(largest);
    const typename X::RealScalar scale = __builtin_ldexpl(1, exponent);
    return scale * (values / scale).norm();
}
template <class X> typename X::RealScalar eigen_MatrixBase_stableNorm(const X& x) { return adjoin_model::scaled_norm(x); }
template <class X> typename X::RealScalar eigen_MatrixBase_blueNorm(const X& x) { return adjoin_model::scaled_norm(x); }

// Products.

enum class Mode { assign, add, subtract };

template <Mode mode, class C, class A, class B> void multiply(const View<C>& c, const View<A>& a, const View<B>& b) {
    if constexpr (is_real<C>() && __is_same(A, C) && __is_same(B, C)) {
        if constexpr (mode == Mode::assign) primitive::matrix("multiply", c, a, b);
        if constexpr (mode == Mode::add) primitive::matrix("add_product", c, a, b);
        if constexpr (mode == Mode::subtract) primitive::matrix("subtract_product", c, a, b);
    } else {
        for (Index j = 0; j < c.columns; ++j)
            for (Index i = 0; i < c.rows; ++i) {
                C sum = C(0);
                for (Index k = 0; k < a.columns; ++k) sum += a(i, k) * b(k, j);
                c(i, j) = mode == Mode::assign ? sum : mode == Mode::add ? c(i, j) + sum : c(i, j) - sum;
            }
    }
}
template <Mode mode, class D, class L, class R> void product(D& to, const L& left, const R& right) {
    const Operand<L> a(left);
    const Operand<R> b(right);
    const Operand<D> c(to);
    adjoin_model::multiply<mode>(c.view, a.view, b.view);
    c.write_back(to);
}
// `part` is the triangle that changes, with 8 for one without its diagonal, or 0 for all.
template <int part, class D, class L, class R, class T> void add_scaled_product(D& to, const L& left, const R& right, const T& factor) {
    const Operand<L> a(left);
    const Operand<R> b(right);
    const Scratch<typename D::Scalar> c(left.rows(), right.cols());
    adjoin_model::multiply<Mode::assign>(c.view, a.view, b.view);
    const Index gap = part & (unit | 8) ? 1 : 0;
    for (Index j = 0; j < c.view.columns; ++j) {
        const Index end = (part & upper) && j + 1 - gap < c.view.rows ? j + 1 - gap : c.view.rows;
        for (Index i = part & lower ? j + gap : 0; i < end; ++i) to.coeffRef(i, j) += factor * c.view(i, j);
    }
}

// Products of small fixed sizes, and inner products, stay Eigen's own sums of scalars.
template <class Impl, class = void> struct IsLarge {};
template <template <class, class, class, class, int> class Impl, class L, class R, class Shape, int kind>
struct IsLarge<Impl<L, R, Shape, Shape, kind>, decltype(void(some<L>().allFinite()))>
    : When<kind == outer_product || kind == matrix_vector_product || kind == matrix_product> {};


#define ADJOIN_PRODUCT(name, mode) \
    template <class Impl, class D, class L, class R, class = typename IsLarge<Impl>::type> \
    void eigen_generic_product_impl_##name(Impl*, D& to, const L& left, const R& right) { adjoin_model::product<mode>(to, left, right); } \
    template <template <class, class, class> class Base, class Impl, class D, class L, class R, class = typename IsLarge<Impl>::type> \
    void eigen_generic_product_impl_base_##name(Base<L, R, Impl>*, D& to, const L& left, const R& right) { adjoin_model::product<mode>(to, left, right); }
ADJOIN_PRODUCT(evalTo, Mode::assign)
ADJOIN_PRODUCT(addTo, Mode::add)
ADJOIN_PRODUCT(subTo, Mode::subtract)
#undef ADJOIN_PRODUCT

template <class Impl, class D, class L, class R, class T, class = typename IsLarge<Impl>::type>
void eigen_generic_product_impl_scaleAndAddTo(Impl*, D& to, const L& left, const R& right, const T& factor) {
    adjoin_model::add_scaled_product<0>(to, left, right, factor);
}

template <template <int, bool, class, bool, class, bool> class Impl, int mode, bool is_left, class L, bool l, class R, bool r, class D, class A, class B, class T>
void eigen_triangular_product_impl_run(Impl<mode, is_left, L, l, R, r>*, D& to, const A& left, const B& right, const T& factor) {
    if constexpr (is_left) adjoin_model::add_scaled_product<0>(to, left.template triangularView<mode>().toDenseMatrix(), right, factor);
    else adjoin_model::add_scaled_product<0>(to, left, right.template triangularView<mode>().toDenseMatrix(), factor);
}
template <template <class, int, bool, class, int, bool> class Impl, class L, int left_mode, bool l, class R, int right_mode, bool r, class D, class A, class B, class T>
void eigen_selfadjoint_product_impl_run(Impl<L, left_mode, l, R, right_mode, r>*, D& to, const A& left, const B& right, const T& factor) {
    if constexpr (left_mode != 0) adjoin_model::add_scaled_product<0>(to, left.template selfadjointView<left_mode & (lower | upper)>().toDenseMatrix(), right, factor);
    else adjoin_model::add_scaled_product<0>(to, left, right.template selfadjointView<right_mode & (lower | upper)>().toDenseMatrix(), factor);
}
template <template <class, class, int, bool> class Impl, class M, class U, int part, bool is_vector, class T>
void eigen_selfadjoint_product_selector_run(Impl<M, U, part, is_vector>*, M& to, const U& given, const T& factor) {
    const typename U::PlainObject u(given);
    if constexpr (is_vector && U::RowsAtCompileTime == 1) adjoin_model::add_scaled_product<part>(to, u.transpose(), u.conjugate(), factor);
    else adjoin_model::add_scaled_product<part>(to, u, u.adjoint(), factor);
}
template <template <class, class, int, bool> class Impl, class M, class P, int part, bool is_outer, class T>
void eigen_general_product_to_triangular_selector_run(Impl<M, P, part, is_outer>*, M& to, const P& factors, const T& factor, bool adds) {
    if (!adds) to.template triangularView<part>().setZero();
    adjoin_model::add_scaled_product<part>(to, factors.lhs(), factors.rhs(), factor);
}

// Triangular solves. One of a few rows that Eigen has unrolled stays as it is.

template <int mode, class T, class X> void substitute(const View<T>& t, const View<X>& x) {
    if constexpr (is_real<T>() && __is_same(T, X)) {
        primitive::matrix<void, Triangle<mode>>("solve_triangular", t, x);
    } else {
        for (Index j = 0; j < x.columns; ++j)
            for (Index done = 0; done < x.rows; ++done) {
                const Index i = mode & lower ? done : x.rows - 1 - done;
                X rest = x(i, j);
                for (Index k = mode & lower ? 0 : i + 1; k < (mode & lower ? i : x.rows); ++k) rest -= t(i, k) * x(k, j);
                x(i, j) = mode & unit ? rest : rest / t(i, i);
            }
    }
}
template <template <class, class, int, int, int, int> class Impl, class L, class R, int side, int mode, int vectors, class T, class X>
void eigen_triangular_solver_selector_run(Impl<L, R, side, mode, 0, vectors>*, const T& triangle, X& unknown) {
    const Operand<T> t(triangle);
    const Operand<X> x(unknown);
    if constexpr (side == on_the_left) adjoin_model::substitute<mode>(t.view, x.view);
    else adjoin_model::substitute<mode ^ (lower | upper)>(t.view.transposed(), x.view.transposed());
    x.write_back(unknown);
}

// Eigen's own skips the zeros of the right-hand side.
template <class T, class X, class = decltype(some<T>().derived().nestedExpression().nonZeros(), some<typename T::PlainObject>().outerIndexPtr())>
auto eigen_TriangularViewImpl_solveInPlace(const T& triangle, X& x) -> decltype(void(x.allFinite())) {
    constexpr int mode = Plain<decltype(triangle.derived())>::Mode;
    using M = typename Plain<decltype(triangle.derived().nestedExpression())>::PlainObject;
    const M t(triangle.derived().nestedExpression());
    for (Index j = 0; j < x.cols(); ++j)
        for (Index done = 0; done < t.outerSize(); ++done) {
            const Index k = mode & lower ? done : t.outerSize() - 1 - done;
            if (!M::IsRowMajor && !(mode & unit)) x.coeffRef(k, j) /= t.coeff(k, k);
            for (typename M::InnerIterator entry(t, k); entry; ++entry)
                if (mode & lower ? entry.row() > entry.col() : entry.row() < entry.col())
                    x.coeffRef(entry.row(), j) -= entry.value() * x.coeff(entry.col(), j);
            if (M::IsRowMajor && !(mode & unit)) x.coeffRef(k, j) /= t.coeff(k, k);
        }
}

// Factorisations that keep their own class, because users look at the factors.

template <template <class, int> class Impl, class T, int part, class M, class = If<is_real<T>()>>
Index eigen_llt_inplace_blocked(Impl<T, part>*, M& m) {
    const auto l = part == lower ? adjoin_model::view_of(m) : adjoin_model::view_of(m).transposed();
    const Index failed = primitive::matrix<Index>("cholesky", l);
    if (failed >= 0) primitive::matrix("abandon", l);
    return failed;
}

template <class S> void set_outcome(S& s, Index outcome) {
    primitive::member<decltype(s.info())>("m_info", s) = static_cast<decltype(s.info())>(outcome);
    primitive::member<bool>("m_isInitialized", s) = true;
}
template <bool is_direct, class S, class X> S& diagonalize(S& s, const X& x) {
    const typename S::MatrixType a(x.derived());
    auto& values = primitive::member<typename S::RealVectorType>("m_eivalues", s);
    auto& vectors = primitive::member<typename S::EigenvectorsType>("m_eivec", s);
    values.resize(a.rows());
    vectors.resize(a.rows(), a.rows());
    adjoin_model::set_outcome(s, primitive::matrix<Index, Flagged<S, is_direct>>("symmetric_eigen", adjoin_model::view_of(a), adjoin_model::view_of(values), adjoin_model::view_of(vectors)));
    primitive::member<bool>("m_eigenvectorsOk", s) = true;
    return s;
}
template <class S, class X, class = If<is_real<typename S::Scalar>()>> S& eigen_SelfAdjointEigenSolver_compute(S& s, const X& x, int) {
    return adjoin_model::diagonalize<false>(s, x);
}
template <class S, class X, class = If<is_real<typename S::Scalar>()>> S& eigen_SelfAdjointEigenSolver_computeDirect(S& s, const X& x, int) {
    return adjoin_model::diagonalize<true>(s, x);
}

template <class S, class M> S& decompose(S& s, const M& a, unsigned options) {
    enum { full_u = 0x04, thin_u = 0x08, full_v = 0x10, thin_v = 0x20 };
    const Index rows = primitive::member<Index>("m_rows", s) = a.rows(), columns = primitive::member<Index>("m_cols", s) = a.cols();
    const Index count = primitive::member<Index>("m_diagSize", s) = rows < columns ? rows : columns;
    primitive::member<unsigned>("m_computationOptions", s) = options;
    primitive::member<bool>("m_computeFullU", s) = options & full_u;
    primitive::member<bool>("m_computeThinU", s) = options & thin_u;
    primitive::member<bool>("m_computeFullV", s) = options & full_v;
    primitive::member<bool>("m_computeThinV", s) = options & thin_v;
    auto& values = primitive::member<typename S::SingularValuesType>("m_singularValues", s);
    auto& u = primitive::member<typename S::MatrixUType>("m_matrixU", s);
    auto& v = primitive::member<typename S::MatrixVType>("m_matrixV", s);
    values.resize(count);
    u.resize(rows, M::RowsAtCompileTime != dynamic || (options & full_u) ? rows : count);
    v.resize(columns, M::ColsAtCompileTime != dynamic || (options & full_v) ? columns : count);
    adjoin_model::set_outcome(s, primitive::matrix<Index, Typed<S>>("singular_values", adjoin_model::view_of(a), adjoin_model::view_of(values), adjoin_model::view_of(u), adjoin_model::view_of(v)));
    Index nonzero = 0;
    for (Index i = 0; i < count; ++i) nonzero += values.coeff(i) != 0;
    primitive::member<Index>("m_nonzeroSingularValues", s) = nonzero;
    return s;
}
#define ADJOIN_SVD(name) \
    template <class S, class M, class = If<is_real<typename S::Scalar>()>> S& eigen_##name##_compute(S& s, const M& a, unsigned options) { \
        return adjoin_model::decompose(s, a, options); \
    } \
    template <class S, class M, class = If<is_real<typename S::Scalar>()>> S& eigen_##name##_compute(S& s, const M& a) { \
        return adjoin_model::decompose(s, a, primitive::member<unsigned>("m_computationOptions", s)); \
    } \
    template <class S> void eigen_##name##_allocate(S& s, Index, Index, unsigned options) { primitive::member<unsigned>("m_computationOptions", s) = options; }
ADJOIN_SVD(JacobiSVD)
ADJOIN_SVD(BDCSVD)
#undef ADJOIN_SVD

// At the angle zero, the angle times the axis has a derivative that neither factor can carry. Eigen's constants would
// make it zero, so here it is infinite.
template <class A, class Q> auto eigen_AngleAxis_become(A& a, const Q& q) -> decltype(q.vec(), a) {
    const auto norm = q.vec().norm(), largest = q.vec().cwiseAbs().maxCoeff();
    const auto sine = norm > 1e-7 || largest == 0 ? norm : largest * (q.vec() / largest).norm();
    a.angle() = sine != 0 ? 2 * primitive::math("atan2", sine, primitive::math("fabs", q.w()))
                          : primitive::math("cbrt", q.x()) + primitive::math("cbrt", q.y()) + primitive::math("cbrt", q.z());
    for (Index i = 0; i < 3; ++i) a.axis().coeffRef(i) = sine != 0 ? q.coeffs().coeff(i) / (q.w() < 0 ? -sine : sine) : i == 0;
    return a;
}

// Eigen finds the nearest rotation by the SVD, whose vectors have no derivative where the map is nearly a rotation
// already. Newton's iteration has one. A map that reflects, or is flat, is left to the SVD.
template <class L> L nearest_rotation(const L& map) {
    using T = typename L::Scalar;
    if (!(map.determinant() > 0)) {
        const auto svd = map.jacobiSvd(0x14);
        L u = svd.matrixU();
        if ((u * svd.matrixV().transpose()).determinant() < 0) u.col(u.cols() - 1) *= T(-1);
        return u * svd.matrixV().transpose();
    }
    L rotation = map / map.norm();
    for (int step = 0, settled = 0; step < 1100 && settled < 2; ++step) {
        const L next = (rotation + rotation.inverse().transpose()) / T(2);
        settled += (next - rotation).squaredNorm() < (__is_same(T, float) ? 1e-7 : 1e-16);
        rotation = next;
    }
    return rotation;
}
template <class X, class R, class S> void eigen_Transform_computeRotationScaling(const X& x, R* rotation, S* scaling) {
    const auto nearest = adjoin_model::nearest_rotation<typename X::LinearMatrixType>(x.linear());
    if (scaling) *scaling = nearest.transpose() * x.linear();
    if (rotation) *rotation = nearest;
}
template <class X, class S, class R> void eigen_Transform_computeScalingRotation(const X& x, S* scaling, R* rotation) {
    const auto nearest = adjoin_model::nearest_rotation<typename X::LinearMatrixType>(x.linear());
    if (scaling) *scaling = x.linear() * nearest.transpose();
    if (rotation) *rotation = nearest;
}

// Solvers. Eigen's own object has the factors, and a copy of the matrix stands for them in derivatives. The arena keeps
// both, so a solver is copied by copying pointers.

template <class T> struct Factored {
    const Factors<T>* factors;
    View<T> entries;
    Index rows, columns;
    // An iterative solver looks at the user's matrix only when it solves.
    const void* matrix;
    // Negative for the defaults.
    double tolerance;
    Index most_iterations;
};
using FactoredDouble = Factored<double>;
using FactoredFloat = Factored<float>;
static_assert(sizeof(FactoredDouble) && sizeof(FactoredFloat), "");

template <class S> constexpr auto is_sparse(int) -> decltype(some<typename S::MatrixType>().outerIndexPtr(), true) { return true; }
template <class S> constexpr bool is_sparse(...) { return false; }
template <class S> constexpr auto is_iterative(int) -> decltype(some<S>().iterations(), true) { return true; }
template <class S> constexpr bool is_iterative(...) { return false; }
// A dense solver on a Ref would overwrite the user's matrix.
template <class S> using IfSolver = If<is_real<typename S::Scalar>() && __is_same(typename S::MatrixType, typename S::MatrixType::PlainObject) &&
                                       (is_sparse<S>(0) || !is_iterative<S>(0))>;
template <class S> using IfDense = If<!is_sparse<S>(0)>;
template <class X> using IfMatrix = decltype(some<X>().derived().allFinite());

template <class S> Factored<typename S::Scalar>& state(const S& s) { return primitive::part<Factored<typename S::Scalar>, 0>(s); }
template <class S> void factor_dense(S& s) {
    auto& f = adjoin_model::state(s);
    f.factors = primitive::matrix<const Factors<typename S::Scalar>*, Typed<S>>("factor", f.entries, f.tolerance);
}
template <class S, class X> void factor_sparse(const S& s, const X& x) {
    auto& f = adjoin_model::state(s);
    auto& a = *new typename S::MatrixType(x);
    a.makeCompressed();
    f.entries = {a.valuePtr(), a.nonZeros(), 1, 1, 1};
    f.factors = primitive::matrix<const Factors<typename S::Scalar>*, Typed<S>>("factor_sparse", f.entries, a.rows(), a.cols(), a.outerIndexPtr(), a.innerIndexPtr(), f.tolerance, f.most_iterations);
}
template <class S, class X> S& solver_compute(S& s, const X& x) {
    using M = typename S::MatrixType;
    auto& f = adjoin_model::state(s);
    f.rows = x.rows();
    f.columns = x.cols();
    if constexpr (!is_sparse<S>(0)) {
        f.entries = adjoin_model::view_of(*new M(x.derived()));
        adjoin_model::factor_dense(s);
    } else if constexpr (!is_iterative<S>(0)) {
        adjoin_model::factor_sparse(s, x.derived());
    } else {
        f.factors = nullptr;
        if constexpr (__is_same(Plain<decltype(x.derived())>, M)) f.matrix = &x.derived();
        else f.matrix = new M(x.derived());
    }
    return s;
}
template <class S, class X> auto solver_factorize(S& s, const X& x) -> decltype(s.factorize(x)) {
    return static_cast<decltype(s.factorize(x))>(adjoin_model::solver_compute(s, x));
}
template <class S, class X> auto solver_analyzePattern(S& s, const X& x) -> decltype(s.analyzePattern(x)) {
    return static_cast<decltype(s.analyzePattern(x))>(s);
}
template <class S, class = IfSolver<S>> void solver_construct(S& s, Index rows = 0, Index columns = -1) {
    adjoin_model::state(s) = {nullptr, {nullptr, 0, 0, 1, 1}, rows, columns < 0 ? rows : columns, nullptr, -1, -1};
}
template <class S, class X, class = IfSolver<S>, class = decltype(some<X>().derived()), class = IfDifferent<S, X>> void solver_construct(S& s, const X& x) {
    adjoin_model::solver_construct(s);
    adjoin_model::solver_compute(s, x);
}
template <class S> void solver_construct(S& s, const S& other) { adjoin_model::state(s) = adjoin_model::state(other); }
template <class S> S& solver_become(S& s, const S& other) {
    adjoin_model::state(s) = adjoin_model::state(other);
    return s;
}
template <class S> void solver_destroy(S&) {}
template <class S> Index solver_rows(const S& s) { return adjoin_model::state(s).rows; }
template <class S> Index solver_cols(const S& s) { return adjoin_model::state(s).columns; }
template <class S> S& solver_setThreshold(S& s, double threshold) {
    adjoin_model::state(s).tolerance = threshold;
    if (adjoin_model::state(s).factors) adjoin_model::factor_dense(s);
    return s;
}
template <class S> S& solver_setTolerance(S& s, double tolerance) {
    adjoin_model::state(s).tolerance = tolerance;
    return s;
}
template <class S> S& solver_setMaxIterations(S& s, Index count) {
    adjoin_model::state(s).most_iterations = count;
    return s;
}

#define ADJOIN_QUESTION(name, text) \
    template <class S> auto solver_##name(const S& s) -> decltype(s.name()) { \
        const auto* factors = adjoin_model::state(s).factors; \
        return static_cast<decltype(s.name())>(factors ? primitive::foreign<Index>("$->" text "()", factors) : 0); \
    }
ADJOIN_QUESTION(info, "info")
ADJOIN_QUESTION(rank, "rank")
ADJOIN_QUESTION(isInvertible, "is_invertible")
ADJOIN_QUESTION(isPositive, "is_positive")
ADJOIN_QUESTION(isNegative, "is_negative")
ADJOIN_QUESTION(iterations, "iterations")
#undef ADJOIN_QUESTION

template <class S, class B, class = IfMatrix<B>> auto solver_solve(const S& s, const B& b) -> decltype(s.solve(b)) {
    return Plain<decltype(s.solve(b))>(s, b.derived());
}
template <class S, class B, class G> auto solver_solveWithGuess(const S& s, const B& b, const G& guess) -> decltype(s.solveWithGuess(b, guess)) {
    return Plain<decltype(s.solveWithGuess(b, guess))>(s, b.derived(), guess);
}
template <class S> auto solver_inverse(const S& s) -> decltype(s.inverse()) { return Plain<decltype(s.inverse())>(s); }
template <class S> auto solver_pseudoInverse(const S& s) -> decltype(s.pseudoInverse()) { return Plain<decltype(s.pseudoInverse())>(s); }

// The solution may take the place of the right-hand side, so it is found apart.
template <bool has_guess, class S, class B, class X> void solve(const S& s, const B& right, X& unknown) {
    auto& f = adjoin_model::state(s);
    if constexpr (is_iterative<S>(0)) adjoin_model::factor_sparse(s, *static_cast<const typename S::MatrixType*>(f.matrix));
    const Operand<B> b(right);
    const Scratch<typename S::Scalar> x(f.columns, right.cols());
    if constexpr (has_guess) primitive::matrix("solve_from", f.factors, f.entries, b.view, Operand<X>(unknown).view, x.view);
    else primitive::matrix("solve", f.factors, f.entries, b.view, x.view);
    for (Index j = 0; j < x.view.columns; ++j)
        for (Index i = 0; i < x.view.rows; ++i) unknown.coeffRef(i, j) = x.view(i, j);
}
template <class S, class B, class X> void solver__solve_impl(const S& s, const B& b, X& x) { adjoin_model::solve<false>(s, b.derived(), x.derived()); }
template <class S, class B, class X> void solver__solve_with_guess_impl(const S& s, const B& b, X& x) { adjoin_model::solve<true>(s, b.derived(), x.derived()); }
template <class S, class X> bool solver_solveInPlace(const S& s, X& x) {
    adjoin_model::solve<false>(s, x.derived(), x.derived());
    return true;
}

template <class S, class = IfDense<S>> typename S::Scalar solver_determinant(const S& s) {
    typename S::Scalar result;
    primitive::matrix("determinant", adjoin_model::state(s).factors, adjoin_model::state(s).entries, adjoin_model::view_of_one(result));
    return result;
}
template <class S, class = IfDense<S>> typename S::Scalar solver_logAbsDeterminant(const S& s) {
    typename S::Scalar result;
    primitive::matrix("log_abs_determinant", adjoin_model::state(s).factors, adjoin_model::state(s).entries, adjoin_model::view_of_one(result));
    return result;
}
template <class S, class = IfDense<S>> typename S::Scalar solver_absDeterminant(const S& s) {
    return primitive::math("exp", adjoin_model::solver_logAbsDeterminant(s));
}
template <class S, class = IfDense<S>> auto solver_vectorD(const S& s) -> decltype(s.vectorD()) {
    auto& f = adjoin_model::state(s);
    auto& pivots = *new typename S::MatrixType;
    pivots.resize(f.rows, f.rows);
    primitive::matrix("pivots", f.factors, f.entries, adjoin_model::view_of(pivots.diagonal()));
    return static_cast<const typename S::MatrixType&>(pivots).diagonal();
}

}  // namespace adjoin_model
