// What the front end lowers in place of CBLAS and LAPACKE. See Note [BLAS]. This text follows eigen_models.inc, whose
// views it uses. `cblas_g` is the model of both cblas_sg and cblas_dg, and likewise `LAPACKE_g`.
#pragma clang system_header

namespace adjoin_model {

// BLAS does not read what it multiplies by zero. A test for zero would lose the derivative of the factor.
namespace primitive {
template <class T> T scale(T, T);
}

namespace blas {

// The values that the standard gives to CBLAS's constants.
enum { row_major = 101, no_transpose = 111, conjugate_only = 114, lower = 122, unit = 132, left = 141 };

inline bool transposes(Index how) { return how != no_transpose && how != conjugate_only; }
inline bool is_letter(Index given, char capital) { return given == capital || given == capital - 'A' + 'a'; }

// With a negative step, the vector ends where the pointer is.
template <class T> View<T> vector(const T* x, Index count, Index step) {
    return {const_cast<T*>(x) + (step < 0 && count > 0 ? (1 - count) * step : 0), count, 1, step, count};
}
// The sizes are those after any transposition.
template <class T> View<T> matrix(Index layout, bool is_transposed, const T* a, Index rows, Index columns, Index leading) {
    const bool is_by_rows = (layout == row_major) != is_transposed;
    return {const_cast<T*>(a), rows, columns, is_by_rows ? leading : 1, is_by_rows ? 1 : leading};
}

// c = alpha a b + beta c, where c is on its diagonal or in a triangle that is named.
template <class T> void update(const View<T>& c, bool has_lower, bool has_upper, T alpha, const View<T>& a, const View<T>& b, T beta, bool are_constants) {
    if (are_constants && has_lower && has_upper) {
        if (alpha == 1 && beta == 0) return primitive::matrix("blas::multiply", c, a, b);
        if (alpha == 1 && beta == 1) return primitive::matrix("blas::add_product", c, a, b);
        if (alpha == -1 && beta == 1) return primitive::matrix("blas::subtract_product", c, a, b);
    }
    const Scratch<T> product(c.rows, c.columns);
    primitive::matrix("blas::multiply", product.view, a, b);
    for (Index j = 0; j < c.columns; ++j)
        for (Index i = has_upper ? 0 : j; i < (has_lower ? c.rows : j + 1); ++i)
            c(i, j) = primitive::scale(alpha, product.view(i, j)) + primitive::scale(beta, c(i, j));
}
template <class T> void substitute(const View<T>& t, bool is_lower, bool is_unit, const View<T>& x) {
    primitive::matrix("blas::solve_triangular", t, is_lower, is_unit, x);
}

template <class T> bool has_nan(const View<T>& a, bool reads_upper = true) {
    return primitive::matrix<bool>("blas::has_nan", a, true, reads_upper);
}
// The lower triangle of this view is the one that `part` names.
template <class T> View<T> as_lower(Index layout, Index part, const T* a, Index n, Index leading) {
    return blas::matrix(layout, !is_letter(part, 'L'), a, n, n, leading);
}
template <class T> Index cholesky(const View<T>& l) {
    const Index info = primitive::matrix<Index>("blas::cholesky", l);
    if (info != 0) primitive::matrix("blas::abandon", l);
    return info;
}
template <class T> void solve_cholesky(const View<T>& l, const View<T>& x) {
    blas::substitute(l, true, false, x);
    blas::substitute(l.transposed(), false, false, x);
}
template <class T> void swap_rows(const View<T>& x, Index i, Index other) {
    for (Index j = 0; j < x.columns; ++j) {
        const T kept = x(i, j);
        x(i, j) = x(other, j);
        x(other, j) = kept;
    }
}
template <class T, class Int> void give_pivots(const View<T>& pivots, Int* to) {
    for (Index i = 0; i < pivots.rows; ++i)
        if (pivots.first[i] != 0) to[i] = static_cast<Int>(pivots.first[i]);
}

}

// Level 1.

template <class T> T cblas_dot(Index n, const T* x, Index x_step, const T* y, Index y_step) {
    const View<T> a = blas::vector(x, n, x_step), b = blas::vector(y, n, y_step);
    T dot = 0;
    for (Index i = 0; i < n; ++i) dot += a(i, 0) * b(i, 0);
    return dot;
}
template <class T> void cblas_axpy(Index n, T alpha, const T* x, Index x_step, T* y, Index y_step, bool) {
    const View<T> a = blas::vector(x, n, x_step), b = blas::vector(y, n, y_step);
    for (Index i = 0; i < n; ++i) b(i, 0) += primitive::scale(alpha, a(i, 0));
}
template <class T> void cblas_scal(Index n, T alpha, T* x, Index step, bool is_constant) {
    if (step <= 0 || (is_constant && alpha == 1)) return;
    for (Index i = 0; i < n; ++i) x[i * step] = primitive::scale(alpha, x[i * step]);
}
template <class T> void cblas_copy(Index n, const T* x, Index x_step, T* y, Index y_step) {
    const View<T> a = blas::vector(x, n, x_step), b = blas::vector(y, n, y_step);
    for (Index i = 0; i < n; ++i) b(i, 0) = a(i, 0);
}
template <class T> void cblas_swap(Index n, T* x, Index x_step, T* y, Index y_step) {
    const View<T> a = blas::vector(x, n, x_step), b = blas::vector(y, n, y_step);
    for (Index i = 0; i < n; ++i) {
        const T kept = a(i, 0);
        a(i, 0) = b(i, 0);
        b(i, 0) = kept;
    }
}
template <class T> T cblas_asum(Index n, const T* x, Index step) {
    if (step <= 0) return 0;
    T sum = 0;
    for (Index i = 0; i < n; ++i) sum += primitive::math("fabs", x[i * step]);
    return sum;
}
template <class T> T cblas_nrm2(Index n, const T* x, Index step) {
    if (n <= 0) return 0;
    T norm = 0;
    primitive::matrix("blas::norm", blas::vector(x, n, step), adjoin_model::view_of_one(norm));
    return norm;
}

// Level 2.

template <class T>
void cblas_gemv(Index layout, Index how, Index m, Index n, T alpha, const T* a, Index lda, const T* x, Index x_step, T beta, T* y, Index y_step, bool are_constants) {
    // Unlike gemm, it does not even apply beta.
    if (m <= 0 || n <= 0) return;
    const bool is_transposed = blas::transposes(how);
    const Index rows = is_transposed ? n : m, columns = is_transposed ? m : n;
    blas::update(blas::vector(y, rows, y_step), true, true, alpha, blas::matrix(layout, is_transposed, a, rows, columns, lda), blas::vector(x, columns, x_step), beta, are_constants);
}
template <class T>
void cblas_ger(Index layout, Index m, Index n, T alpha, const T* x, Index x_step, const T* y, Index y_step, T* a, Index lda, bool) {
    const bool is_by_rows = layout == blas::row_major;
    const View<T> inner = is_by_rows ? blas::vector(y, n, y_step) : blas::vector(x, m, x_step);
    const View<T> outer = is_by_rows ? blas::vector(x, m, x_step) : blas::vector(y, n, y_step);
    for (Index j = 0; j < outer.rows; ++j) {
        const T factor = primitive::scale(alpha, outer(j, 0));
        for (Index i = 0; i < inner.rows; ++i) a[i + j * lda] += primitive::scale(factor, inner(i, 0));
    }
}
template <class T> void cblas_trsv(Index layout, Index part, Index how, Index diagonal, Index n, const T* a, Index lda, T* x, Index step) {
    const bool is_transposed = blas::transposes(how);
    blas::substitute(blas::matrix(layout, is_transposed, a, n, n, lda), (part == blas::lower) != is_transposed, diagonal == blas::unit, blas::vector(x, n, step));
}

// Level 3. A result that is stored by rows is taken as its transpose, so that loops over it follow memory.

template <class T>
void cblas_gemm(Index layout, Index a_how, Index b_how, Index m, Index n, Index k, T alpha, const T* a, Index lda, const T* b, Index ldb, T beta, T* c, Index ldc, bool are_constants) {
    const bool is_by_rows = layout == blas::row_major;
    const View<T> left = blas::matrix(layout, blas::transposes(a_how), a, m, k, lda);
    const View<T> right = blas::matrix(layout, blas::transposes(b_how), b, k, n, ldb);
    if (is_by_rows) blas::update<T>({c, n, m, 1, ldc}, true, true, alpha, right.transposed(), left.transposed(), beta, are_constants);
    else blas::update<T>({c, m, n, 1, ldc}, true, true, alpha, left, right, beta, are_constants);
}
template <class T> void cblas_syrk(Index layout, Index part, Index how, Index n, Index k, T alpha, const T* a, Index lda, T beta, T* c, Index ldc, bool are_constants) {
    const View<T> left = blas::matrix(layout, blas::transposes(how), a, n, k, lda);
    const bool is_lower = (part == blas::lower) != (layout == blas::row_major);
    blas::update<T>({c, n, n, 1, ldc}, is_lower, !is_lower, alpha, left, left.transposed(), beta, are_constants);
}
// On the right, x' = inverse(a') x'.
template <class T>
void cblas_trsm(Index layout, Index side, Index part, Index how, Index diagonal, Index m, Index n, T alpha, const T* a, Index lda, T* b, Index ldb, bool is_constant) {
    const bool is_left = side == blas::left, is_transposed = blas::transposes(how) == is_left;
    const Index size = is_left ? m : n;
    blas::substitute(blas::matrix(layout, is_transposed, a, size, size, lda), (part == blas::lower) != is_transposed, diagonal == blas::unit,
                     blas::matrix(layout, !is_left, b, size, is_left ? n : m, ldb));
    const bool is_by_rows = layout == blas::row_major;
    for (Index j = 0; j < (is_by_rows ? m : n); ++j) adjoin_model::cblas_scal(is_by_rows ? n : m, alpha, b + j * ldb, 1, is_constant);
}

// LAPACKE, which answers a NaN with minus the number of the argument that has it.

template <class T> Index LAPACKE_potrf(Index layout, Index part, Index n, T* a, Index lda) {
    const View<T> l = blas::as_lower(layout, part, a, n, lda);
    return blas::has_nan(l, false) ? -4 : blas::cholesky(l);
}
template <class T> Index LAPACKE_potrs(Index layout, Index part, Index n, Index count, const T* a, Index lda, T* b, Index ldb) {
    const View<T> l = blas::as_lower(layout, part, a, n, lda), x = blas::matrix(layout, false, b, n, count, ldb);
    if (blas::has_nan(l, false)) return -5;
    if (blas::has_nan(x)) return -7;
    blas::solve_cholesky(l, x);
    return 0;
}
template <class T> Index LAPACKE_posv(Index layout, Index part, Index n, Index count, T* a, Index lda, T* b, Index ldb) {
    const View<T> l = blas::as_lower(layout, part, a, n, lda), x = blas::matrix(layout, false, b, n, count, ldb);
    if (blas::has_nan(l, false)) return -5;
    if (blas::has_nan(x)) return -7;
    const Index info = blas::cholesky(l);
    if (info == 0) blas::solve_cholesky(l, x);
    return info;
}
template <class T, class Int> Index LAPACKE_getrf(Index layout, Index m, Index n, T* a, Index lda, Int* rows) {
    const View<T> lu = blas::matrix(layout, false, a, m, n, lda);
    if (blas::has_nan(lu)) return -4;
    const Scratch<T> pivots(m < n ? m : n, 1);
    const Index info = primitive::matrix<Index>("blas::factor_lu", lu, pivots.view);
    blas::give_pivots(pivots.view, rows);
    return info;
}
template <class T, class Int> Index LAPACKE_getrs(Index layout, Index how, Index n, Index count, const T* a, Index lda, const Int* rows, T* b, Index ldb) {
    const bool is_transposed = !blas::is_letter(how, 'N');
    const View<T> lu = blas::matrix(layout, is_transposed, a, n, n, lda), x = blas::matrix(layout, false, b, n, count, ldb);
    if (blas::has_nan(lu)) return -5;
    if (blas::has_nan(x)) return -8;
    if (!is_transposed)
        for (Index i = 0; i < n; ++i) blas::swap_rows(x, i, rows[i] - 1);
    blas::substitute(lu, true, !is_transposed, x);
    blas::substitute(lu, false, is_transposed, x);
    if (is_transposed)
        for (Index i = n - 1; i >= 0; --i) blas::swap_rows(x, i, rows[i] - 1);
    return 0;
}
template <class T, class Int> Index LAPACKE_gesv(Index layout, Index n, Index count, T* a, Index lda, Int* rows, T* b, Index ldb) {
    const View<T> lu = blas::matrix(layout, false, a, n, n, lda), x = blas::matrix(layout, false, b, n, count, ldb);
    if (blas::has_nan(lu)) return -4;
    if (blas::has_nan(x)) return -7;
    const Scratch<T> pivots(n, 1);
    const Index info = primitive::matrix<Index>("blas::solve_lu", lu, pivots.view, x);
    blas::give_pivots(pivots.view, rows);
    return info;
}

}
