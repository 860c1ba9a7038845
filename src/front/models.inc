// What the front end lowers in place of library code that owns storage or hides builtins. This text is
// parsed ahead of the user's, as C++11 or later, so it includes nothing.
//
// A member `m` of a modelled class is `vector_m`, `shared_m`, `optional_m` or `complex_m`, with the object
// first. A function `std::g` is `std_g`, or `complex_std_g` if its first argument is complex.
// Functions in `primitive` are operations of the IR.
#pragma clang system_header

// See Note [Nesting].
#define ADJOIN_ORIGIN(kind, wrt, function) __attribute__((annotate("adjoin\n" kind "\n" wrt "\n" function)))

namespace std {
template <class T> class initializer_list;
}

namespace adjoin_model {
using size = decltype(sizeof 0);
struct Place {};
}

void* operator new(adjoin_model::size, adjoin_model::Place, const volatile void*);

namespace adjoin_model {

template <class T> struct Same { using type = T; };
template <class V> using Element = typename V::value_type;
template <class V> using List = std::initializer_list<Element<V>>;
template <class It> using IfIterator = decltype(*It(), It() - It());

namespace primitive {
template <class V> Element<V>* data(const V&);
template <class V> size length(const V&);
template <class V> size capacity(const V&);
template <class V> void allocate(V&, size);
template <class V> void set_size(V&, size);
template <class V> void swap(V&, V&);
template <class V> void release(V&);
void check_index(size, size);
void check_engaged(bool);
template <class T> T* reserve(size);
template <class Part, int number, class Whole> Part& part(const Whole&);
template <class T> T math(const char* name, T);
template <class T> T math(const char* name, T, T);
}

template <class T, class... A> void make(T* place, A&&... a) { ::new (Place(), place) T(static_cast<A&&>(a)...); }
template <class T> void destroy(T* items, size first, size last) { for (size i = first; i < last; ++i) items[i].~T(); }
template <class T> void relocate(T* from, size count, T* to) {
    for (size i = 0; i < count; ++i) adjoin_model::make(to + i, static_cast<T&&>(from[i]));
}
template <class V> Element<V>* start(V& v, size count) {
    primitive::allocate(v, count);
    primitive::set_size(v, count);
    return primitive::data(v);
}
template <class V> void truncate(V& v, size count) {
    adjoin_model::destroy(primitive::data(v), count, primitive::length(v));
    primitive::set_size(v, count);
}

template <class V> void vector_construct(V&) {}
template <class V> void vector_construct(V& v, size count) {
    Element<V>* items = adjoin_model::start(v, count);
    for (size i = 0; i < count; ++i) adjoin_model::make(items + i);
}
template <class V> void vector_construct(V& v, size count, const Element<V>& value) {
    Element<V>* items = adjoin_model::start(v, count);
    for (size i = 0; i < count; ++i) adjoin_model::make(items + i, value);
}
template <class V, class It, class = IfIterator<It>> void vector_construct(V& v, It first, It last) {
    const size count = last - first;
    Element<V>* items = adjoin_model::start(v, count);
    for (size i = 0; i < count; ++i) adjoin_model::make(items + i, first[i]);
}
// An iterator that cannot jump. The pack makes this the last choice.
template <class V, class It, class = decltype(*It()), class... None> void vector_construct(V& v, It first, It last, None...) {
    for (; first != last; ++first) v.emplace_back(*first);
}
template <class V> void vector_construct(V& v, const V& other) {
    const Element<V>* from = primitive::data(other);
    adjoin_model::vector_construct(v, from, from + primitive::length(other));
}
template <class V> void vector_construct(V& v, typename Same<V>::type&& other) { primitive::swap(v, other); }
template <class V> void vector_construct(V& v, List<V> list) { adjoin_model::vector_construct(v, list.begin(), list.end()); }
template <class V> void vector_destroy(V& v) {
    adjoin_model::destroy(primitive::data(v), 0, primitive::length(v));
    primitive::release(v);
}

template <class V> size vector_size(const V& v) { return primitive::length(v); }
template <class V> size vector_capacity(const V& v) { return primitive::capacity(v); }
template <class V> bool vector_empty(const V& v) { return primitive::length(v) == 0; }
template <class V> Element<V>* vector_data(const V& v) { return primitive::data(v); }
template <class V> Element<V>& vector_subscript(const V& v, size i) { return primitive::data(v)[i]; }
template <class V> Element<V>& vector_front(const V& v) { return *primitive::data(v); }
template <class V> Element<V>& vector_back(const V& v) { return primitive::data(v)[primitive::length(v) - 1]; }
template <class V> Element<V>& vector_at(const V& v, size i) {
    primitive::check_index(i, primitive::length(v));
    return primitive::data(v)[i];
}

// `decltype(v.begin())` is the iterator that the user's call returns, const or not.
template <class It, class T> It iterator_at(T* address) {
    It iterator;
    primitive::part<T*, 0>(iterator) = address;
    return iterator;
}
template <class V> auto vector_begin(V&& v) -> decltype(v.begin()) { return adjoin_model::iterator_at<decltype(v.begin())>(primitive::data(v)); }
template <class V> auto vector_end(V&& v) -> decltype(v.end()) {
    return adjoin_model::iterator_at<decltype(v.end())>(primitive::data(v) + primitive::length(v));
}
template <class V> typename V::const_iterator vector_cbegin(const V& v) { return v.begin(); }
template <class V> typename V::const_iterator vector_cend(const V& v) { return v.end(); }
template <class V> auto vector_rbegin(V&& v) -> decltype(v.rbegin()) { return decltype(v.rbegin())(v.end()); }
template <class V> auto vector_rend(V&& v) -> decltype(v.rend()) { return decltype(v.rend())(v.begin()); }
template <class V> typename V::const_reverse_iterator vector_crbegin(const V& v) { return v.rbegin(); }
template <class V> typename V::const_reverse_iterator vector_crend(const V& v) { return v.rend(); }

template <class V> void vector_swap(V& v, V& other) { primitive::swap(v, other); }
template <class V> void vector_swap(typename Same<V>::type&& v, V& other) { primitive::swap(v, other); }
template <class V> void vector_clear(V& v) { adjoin_model::truncate(v, 0); }
template <class V> void vector_pop_back(V& v) { adjoin_model::truncate(v, primitive::length(v) - 1); }
template <class V> void vector_shrink_to_fit(V&) {}
template <class V> void vector_reserve(V& v, size count) {
    if (count <= primitive::capacity(v)) return;
    V old;
    primitive::swap(v, old);
    primitive::allocate(v, count);
    primitive::set_size(v, primitive::length(old));
    adjoin_model::relocate(primitive::data(old), primitive::length(old), primitive::data(v));
}

// Leaves a vector as it was if a new element's constructor throws.
template <class V> struct Rollback {
    V &v, &old;
    size before;
    bool has_grown, is_done;
    ~Rollback() {
        if (is_done) return;
        primitive::set_size(v, has_grown ? 0 : before);
        if (has_grown) primitive::swap(v, old);
    }
};
// New elements are made before old ones move, because the arguments may refer to those.
template <class V, class... A> void extend(V& v, size count, A&&... a) {
    const size before = primitive::length(v);
    V old;
    Rollback<V> rollback{v, old, before, count > primitive::capacity(v), false};
    if (rollback.has_grown) {
        primitive::swap(v, old);
        primitive::allocate(v, count < 2 * before ? 2 * before : count);
    }
    primitive::set_size(v, count);
    for (size i = before; i < count; ++i) adjoin_model::make(primitive::data(v) + i, static_cast<A&&>(a)...);
    rollback.is_done = true;
    adjoin_model::relocate(primitive::data(old), primitive::length(old), primitive::data(v));
}
template <class V, class... A> Element<V>& vector_emplace_back(V& v, A&&... a) {
    adjoin_model::extend(v, primitive::length(v) + 1, static_cast<A&&>(a)...);
    return v.back();
}
template <class V, class T> void vector_push_back(V& v, T&& value) { v.emplace_back(static_cast<T&&>(value)); }
template <class V, class... A> void vector_resize(V& v, size count, const A&... a) {
    if (count > primitive::length(v)) adjoin_model::extend(v, count, a...);
    else adjoin_model::truncate(v, count);
}

// Assignment keeps the buffer when the new elements fit, so pointers into it stay valid.
template <class V> Element<V>* restart(V& v, size count) {
    v.clear();
    if (count > primitive::capacity(v)) {
        V old;
        primitive::swap(v, old);
        primitive::allocate(v, count);
    }
    primitive::set_size(v, count);
    return primitive::data(v);
}
template <class V> void vector_assign(V& v, size count, const Element<V>& value) {
    const Element<V> copy(value);
    Element<V>* items = adjoin_model::restart(v, count);
    for (size i = 0; i < count; ++i) adjoin_model::make(items + i, copy);
}
template <class V, class It, class = IfIterator<It>> void vector_assign(V& v, It first, It last) {
    const size count = last - first;
    if (count == primitive::length(v)) {
        for (size i = 0; i < count; ++i) primitive::data(v)[i] = first[i];
        return;
    }
    Element<V>* items = adjoin_model::restart(v, count);
    for (size i = 0; i < count; ++i) adjoin_model::make(items + i, first[i]);
}
template <class V, class It, class = decltype(*It()), class... None> void vector_assign(V& v, It first, It last, None...) {
    v.clear();
    for (; first != last; ++first) v.emplace_back(*first);
}
template <class V> void vector_assign(V& v, List<V> list) { v.assign(list.begin(), list.end()); }
template <class V> V& vector_become(V& v, const V& other) {
    const Element<V>* from = primitive::data(other);
    v.assign(from, from + primitive::length(other));
    return v;
}
template <class V> V& vector_become(V& v, typename Same<V>::type&& other) {
    V old;
    primitive::swap(v, old);
    primitive::swap(v, other);
    return v;
}
template <class V> V& vector_become(V& v, List<V> list) {
    v.assign(list);
    return v;
}

template <class V> typename V::iterator vector_erase(V& v, typename V::const_iterator first, typename V::const_iterator last) {
    const size from = first - v.cbegin(), gap = last - first, count = v.size();
    if (gap != 0)
        for (size i = from + gap; i < count; ++i) v[i - gap] = static_cast<Element<V>&&>(v[i]);
    adjoin_model::truncate(v, count - gap);
    return v.begin() + from;
}
template <class V> typename V::iterator vector_erase(V& v, typename V::const_iterator at) { return v.erase(at, at + 1); }

template <class V> typename V::iterator splice(V& v, typename V::const_iterator at, V& added) {
    const size from = at - v.cbegin(), before = v.size(), count = added.size();
    if (count != 0) {
        if (before + count > v.capacity()) v.reserve(2 * before + count);
        primitive::set_size(v, before + count);
        Element<V>* items = primitive::data(v);
        for (size i = before; i > from; --i) {
            adjoin_model::relocate(items + i - 1, 1, items + i - 1 + count);
            adjoin_model::destroy(items, i - 1, i);
        }
        adjoin_model::relocate(primitive::data(added), count, items + from);
    }
    return v.begin() + from;
}
template <class V, class... A> typename V::iterator vector_emplace(V& v, typename V::const_iterator at, A&&... a) {
    V added;
    added.emplace_back(static_cast<A&&>(a)...);
    return adjoin_model::splice(v, at, added);
}
template <class V, class T> typename V::iterator vector_insert(V& v, typename V::const_iterator at, T&& value) {
    return v.emplace(at, static_cast<T&&>(value));
}
template <class V> typename V::iterator vector_insert(V& v, typename V::const_iterator at, List<V> list) {
    return v.insert(at, list.begin(), list.end());
}
template <class V, class A, class B> typename V::iterator vector_insert(V& v, typename V::const_iterator at, A a, B b) {
    V added(a, b);
    return adjoin_model::splice(v, at, added);
}

template <bool> struct When {};
template <> struct When<true> { using type = void; };
template <class T> struct Bare { using type = T; };
template <class T> struct Bare<const T> : Bare<T> {};
template <class T> struct Bare<T&> : Bare<T> {};
template <class A, class B> using IfSame = typename When<__is_same(typename Bare<A>::type, typename Bare<B>::type)>::type;
template <class A, class B> using IfDifferent = typename When<!__is_same(typename Bare<A>::type, typename Bare<B>::type)>::type;

struct Control {
    long owners = 1;
    virtual void dispose() = 0;
};
template <class T> struct Owner final : Control {
    T* object;
    explicit Owner(T* owned) : object(owned) {}
    void dispose() override {
        delete object;
        delete this;
    }
};
template <class P> using Pointee = typename P::element_type;
template <class P> Pointee<P>*& pointer(const P& p) { return primitive::part<Pointee<P>*, 0>(p); }
template <class P> Control*& control(const P& p) { return primitive::part<Control*, 1>(p); }
template <class P> void shared_construct(P& p, decltype(nullptr) = nullptr) {
    adjoin_model::pointer(p) = nullptr;
    adjoin_model::control(p) = nullptr;
}
template <class P, class T> void shared_construct(P& p, T* object) {
    adjoin_model::pointer(p) = object;
    adjoin_model::control(p) = new Owner<T>(object);
}
template <class T, class D> struct Deleting final : Control {
    T* object;
    D deleter;
    Deleting(T* owned, D given) : object(owned), deleter(static_cast<D&&>(given)) {}
    void dispose() override {
        deleter(object);
        delete this;
    }
};
template <class P, class T, class D> void shared_construct(P& p, T* object, D deleter) {
    adjoin_model::pointer(p) = object;
    adjoin_model::control(p) = new Deleting<T, D>(object, static_cast<D&&>(deleter));
}
template <class P, class U, class = typename U::deleter_type, class = void, class = void> void shared_construct(P& p, U&& unique) {
    if (unique) adjoin_model::shared_construct(p, unique.release(), unique.get_deleter());
    else adjoin_model::shared_construct(p);
}
template <class P, class Q, class = decltype(Q().use_count())> void shared_construct(P& p, const Q& owner, Pointee<P>* object) {
    adjoin_model::pointer(p) = object;
    if (Control* shared = adjoin_model::control(p) = adjoin_model::control(owner)) ++shared->owners;
}
template <class P, class Q, class = decltype(Q().use_count())> void shared_construct(P& p, const Q& other) {
    adjoin_model::pointer(p) = adjoin_model::pointer(other);
    if (Control* shared = adjoin_model::control(p) = adjoin_model::control(other)) ++shared->owners;
}
template <class P, class Q, class = decltype(Q().use_count()), class = typename When<!__is_const(Q)>::type>
void shared_construct(P& p, Q&& other) {
    adjoin_model::pointer(p) = adjoin_model::pointer(other);
    adjoin_model::control(p) = adjoin_model::control(other);
    adjoin_model::shared_construct(other);
}
template <class P> void shared_destroy(P& p) {
    Control* shared = adjoin_model::control(p);
    if (shared && --shared->owners == 0) shared->dispose();
}
template <class P> void shared_swap(P& p, P& other) {
    Pointee<P>* object = adjoin_model::pointer(p);
    Control* shared = adjoin_model::control(p);
    adjoin_model::pointer(p) = adjoin_model::pointer(other);
    adjoin_model::control(p) = adjoin_model::control(other);
    adjoin_model::pointer(other) = object;
    adjoin_model::control(other) = shared;
}
template <class P, class... A> void shared_reset(P& p, A&&... a) {
    P other(static_cast<A&&>(a)...);
    other.swap(p);
}
template <class P, class Q> P& shared_become(P& p, Q&& other) {
    adjoin_model::shared_reset(p, static_cast<Q&&>(other));
    return p;
}
template <class P> Pointee<P>* shared_get(const P& p) { return adjoin_model::pointer(p); }
template <class P> Pointee<P>* shared_arrow(const P& p) { return adjoin_model::pointer(p); }
template <class P> Pointee<P>& shared_star(const P& p) { return *adjoin_model::pointer(p); }
template <class P> bool shared_truth(const P& p) { return adjoin_model::pointer(p) != nullptr; }
template <class P> long shared_use_count(const P& p) { return adjoin_model::control(p) ? adjoin_model::control(p)->owners : 0; }
// The first argument is the result, which is not constructed yet.
template <class P, class... A> void into_make_shared(P& p, A&&... a) {
    adjoin_model::shared_construct(p, new typename Bare<Pointee<P>>::type(static_cast<A&&>(a)...));
}

template <class O> Element<O>& optional_star(const O& o) { return primitive::part<Element<O>, 0>(o); }
template <class O> bool& engaged(const O& o) { return primitive::part<bool, 1>(o); }
template <class O> bool optional_truth(const O& o) { return adjoin_model::engaged(o); }
template <class O> bool optional_has_value(const O& o) { return adjoin_model::engaged(o); }
template <class O> Element<O>* optional_arrow(const O& o) { return __builtin_addressof(adjoin_model::optional_star(o)); }
template <class O> Element<O>& optional_value(const O& o) {
    primitive::check_engaged(adjoin_model::engaged(o));
    return adjoin_model::optional_star(o);
}
template <class O, class T> Element<O> optional_value_or(const O& o, T&& otherwise) {
    return o ? *o : static_cast<Element<O>>(static_cast<T&&>(otherwise));
}
template <class O> void optional_destroy(O& o) {
    if (o) adjoin_model::destroy(adjoin_model::optional_arrow(o), 0, 1);
}
template <class O> void optional_reset(O& o) {
    adjoin_model::optional_destroy(o);
    adjoin_model::engaged(o) = false;
}
template <class O, class... A> Element<O>& engage(O& o, A&&... a) {
    adjoin_model::make(adjoin_model::optional_arrow(o), static_cast<A&&>(a)...);
    adjoin_model::engaged(o) = true;
    return *o;
}
template <class O, class... A> Element<O>& optional_emplace(O& o, A&&... a) {
    o.reset();
    return adjoin_model::engage(o, static_cast<A&&>(a)...);
}
// The front end drops an argument that is std::nullopt or std::in_place, and names the latter form itself.
template <class O> void optional_construct(O& o) { adjoin_model::engaged(o) = false; }
template <class O, class... A> void optional_construct_in_place(O& o, A&&... a) { adjoin_model::engage(o, static_cast<A&&>(a)...); }
template <class O, class T, class = IfDifferent<O, T>> void optional_construct(O& o, T&& value) { adjoin_model::engage(o, static_cast<T&&>(value)); }
template <class O, class T, class = IfSame<O, T>, class = void> void optional_construct(O& o, T&& other) {
    adjoin_model::engaged(o) = false;
    if (other) adjoin_model::engage(o, *static_cast<T&&>(other));
}
template <class O> O& optional_become(O& o) {
    o.reset();
    return o;
}
template <class O, class T, class = IfDifferent<O, T>> O& optional_become(O& o, T&& value) {
    if (o) *o = static_cast<T&&>(value);
    else adjoin_model::engage(o, static_cast<T&&>(value));
    return o;
}
template <class O, class T, class = IfSame<O, T>, class = void> O& optional_become(O& o, T&& other) {
    return other ? adjoin_model::optional_become(o, *static_cast<T&&>(other)) : adjoin_model::optional_become(o);
}

template <class O> void optional_swap(O& o, O& other) {
    O first(static_cast<O&&>(o));
    o = static_cast<O&&>(other);
    other = static_cast<O&&>(first);
}

template <class Z> Element<Z>& re(const Z& z) { return primitive::part<Element<Z>[2], 0>(z)[0]; }
template <class Z> Element<Z>& im(const Z& z) { return primitive::part<Element<Z>[2], 0>(z)[1]; }
template <class Z> Z& complex_construct(Z& z, Element<Z> real = 0, Element<Z> imaginary = 0) {
    adjoin_model::re(z) = real;
    adjoin_model::im(z) = imaginary;
    return z;
}
template <class Z, class W, class = Element<W>> Z& complex_construct(Z& z, const W& w) { return adjoin_model::complex_construct(z, w.real(), w.imag()); }
template <class Z, class W> Z& complex_become(Z& z, const W& w) { return adjoin_model::complex_construct(z, w); }
template <class Z> Element<Z> complex_real(const Z& z) { return adjoin_model::re(z); }
template <class Z> Element<Z> complex_imag(const Z& z) { return adjoin_model::im(z); }
template <class Z> void complex_real(Z& z, Element<Z> value) { adjoin_model::re(z) = value; }
template <class Z> void complex_imag(Z& z, Element<Z> value) { adjoin_model::im(z) = value; }
template <class Z> Z& complex_add(Z& z, Element<Z> a) { return adjoin_model::complex_construct(z, z.real() + a, z.imag()); }
template <class Z> Z& complex_subtract(Z& z, Element<Z> a) { return adjoin_model::complex_construct(z, z.real() - a, z.imag()); }
template <class Z> Z& complex_multiply(Z& z, Element<Z> a) { return adjoin_model::complex_construct(z, z.real() * a, z.imag() * a); }
template <class Z> Z& complex_divide(Z& z, Element<Z> a) { return adjoin_model::complex_construct(z, z.real() / a, z.imag() / a); }
template <class Z, class W, class = Element<W>> Z& complex_add(Z& z, const W& w) {
    return adjoin_model::complex_construct(z, z.real() + w.real(), z.imag() + w.imag());
}
template <class Z, class W, class = Element<W>> Z& complex_subtract(Z& z, const W& w) {
    return adjoin_model::complex_construct(z, z.real() - w.real(), z.imag() - w.imag());
}
template <class Z, class W, class = Element<W>> Z& complex_multiply(Z& z, const W& w) {
    return adjoin_model::complex_construct(z, z.real() * w.real() - z.imag() * w.imag(), z.real() * w.imag() + z.imag() * w.real());
}
// Smith's method, which does not overflow on the way.
template <class Z, class W, class = Element<W>> Z& complex_divide(Z& z, const W& w) {
    const Element<Z> a = z.real(), b = z.imag(), c = w.real(), d = w.imag();
    if (__builtin_isinf(c) || __builtin_isinf(d)) return adjoin_model::complex_construct(z, a * 0, b * 0);
    if (primitive::math("fabs", c) >= primitive::math("fabs", d)) {
        const Element<Z> ratio = d / c, size = c + d * ratio;
        return adjoin_model::complex_construct(z, (a + b * ratio) / size, (b - a * ratio) / size);
    }
    const Element<Z> ratio = c / d, size = c * ratio + d;
    return adjoin_model::complex_construct(z, (a * ratio + b) / size, (b * ratio - a) / size);
}
template <class Z> Element<Z> complex_std_abs(const Z& z) { return primitive::math("hypot", z.real(), z.imag()); }
template <class Z> Element<Z> complex_std_arg(const Z& z) { return primitive::math("atan2", z.imag(), z.real()); }
template <class Z> Element<Z> complex_std_norm(const Z& z) { return z.real() * z.real() + z.imag() * z.imag(); }
template <class Z> Z complex_std_exp(const Z& z) {
    return primitive::math("exp", z.real()) * Z(primitive::math("cos", z.imag()), primitive::math("sin", z.imag()));
}
template <class Z> Z complex_std_log(const Z& z) { return Z(primitive::math("log", abs(z)), arg(z)); }
template <class Z> Z complex_std_sqrt(const Z& z) {
    const Element<Z> larger = primitive::math("sqrt", (z.real() >= 0 ? abs(z) + z.real() : abs(z) - z.real()) / 2);
    const Element<Z> smaller = larger == 0 ? larger : z.imag() / (2 * larger);
    if (z.real() >= 0) return Z(larger, smaller);
    const Element<Z> side = primitive::math("copysign", Element<Z>(1), z.imag());
    return Z(side * smaller, side * larger);
}
template <class Z> Z complex_std_sinh(const Z& z) {
    return Z(primitive::math("sinh", z.real()) * primitive::math("cos", z.imag()), primitive::math("cosh", z.real()) * primitive::math("sin", z.imag()));
}
template <class Z> Z complex_std_cosh(const Z& z) {
    return Z(primitive::math("cosh", z.real()) * primitive::math("cos", z.imag()), primitive::math("sinh", z.real()) * primitive::math("sin", z.imag()));
}
template <class Z> Z complex_std_sin(const Z& z) { return Z(0, -1) * sinh(Z(-z.imag(), z.real())); }
template <class Z> Z complex_std_cos(const Z& z) { return cosh(Z(-z.imag(), z.real())); }
template <class Z> Z complex_std_tanh(const Z& z) {
    const Element<Z> t = primitive::math("tanh", z.real()), u = primitive::math("tan", z.imag());
    return Z(t, u) / Z(1, t * u);
}
template <class Z> Z complex_std_tan(const Z& z) { return Z(0, -1) * tanh(Z(-z.imag(), z.real())); }
template <class Z> Z complex_std_pow(const Z& z, int power) {
    Z result(1), base(z);
    for (long rest = power < 0 ? -long(power) : power; rest > 0; rest /= 2) {
        if (rest % 2) result *= base;
        if (rest > 1) base *= base;
    }
    return power < 0 ? Z(1) / result : result;
}
template <class Z> Z complex_std_pow(const Z& z, const Z& power) {
    if (z != Z()) return exp(power * log(z));
    return power == Z(1) ? z : Z();
}
template <class Z> Z complex_std_pow(const Z& z, const Element<Z>& power) { return adjoin_model::complex_std_pow(z, Z(power)); }

template <class Z> Z complex_std_asinh(const Z& z) { return z.real() < 0 ? -asinh(-z) : log(z + sqrt(z * z + Element<Z>(1))); }
template <class Z> Z complex_std_asin(const Z& z) { return Z(0, -1) * asinh(Z(-z.imag(), z.real())); }
template <class Z> Z complex_std_acos(const Z& z) { return Element<Z>(1.570796326794896619231321691639751442L) - asin(z); }
template <class Z> Z complex_std_acosh(const Z& z) { return log(z + sqrt(z + Element<Z>(1)) * sqrt(z - Element<Z>(1))); }
template <class Z> Z complex_std_atanh(const Z& z) { return (log(Element<Z>(1) + z) - log(Element<Z>(1) - z)) / Element<Z>(2); }
template <class Z> Z complex_std_atan(const Z& z) { return Z(0, -1) * atanh(Z(-z.imag(), z.real())); }

template <class A, class B, class R = decltype(A() + B())> R std_lcm(A a, B b) {
    const R first = a < 0 ? -R(a) : R(a), second = b < 0 ? -R(b) : R(b);
    R divisor = first;
    for (R rest = second; rest != 0;) {
        const R next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return divisor == 0 ? 0 : first / divisor * second;
}

// The library returns an end as it is where that is exact, which would lose the other derivatives there.
template <class A, class B, class T, class R = decltype(A() * B() * T() * 1.0f)> R std_lerp(A a, B b, T t) {
    if ((a <= 0 && b >= 0) || (a >= 0 && b <= 0)) return t * R(b) + (1 - t) * R(a);
    return t == 1 ? b + (t - 1) * (R(b) - a) : a + t * (R(b) - a);
}

template <class It, class Less> void merge_halves(It first, size half, size count, Less& less) {
    using T = typename Bare<decltype(*first)>::type;
    T* left = primitive::reserve<T>(half);
    for (size i = 0; i < half; ++i) adjoin_model::make(left + i, static_cast<T&&>(first[i]));
    for (size i = 0, j = half; i < half;) {
        if (j < count && less(first[j], left[i])) first[i + j - half] = static_cast<T&&>(first[j]), ++j;
        else first[i + j - half] = static_cast<T&&>(left[i]), ++i;
    }
    adjoin_model::destroy(left, 0, half);
    __builtin_free(left);
}
template <class It, class Less> void merge_sort(It first, size count, Less& less) {
    if (count < 2) return;
    const size half = count / 2;
    adjoin_model::merge_sort(first, half, less);
    adjoin_model::merge_sort(first + half, count - half, less);
    adjoin_model::merge_halves(first, half, count, less);
}
struct Ascending {
    template <class T> bool operator()(const T& a, const T& b) const { return a < b; }
};
template <class It, class Less = Ascending> void std_stable_sort(It first, It last, Less less = Less()) { adjoin_model::merge_sort(first, last - first, less); }

template <class It, class Less = Ascending> void std_inplace_merge(It first, It middle, It last, Less less = Less()) {
    adjoin_model::merge_halves(first, middle - first, last - first, less);
}
template <class It, class Test> It std_stable_partition(It first, It last, Test test) {
    using T = typename Bare<decltype(*first)>::type;
    T* rest = primitive::reserve<T>(last - first);
    size count = 0;
    for (It each = first; each != last; ++each) {
        if (!test(*each)) adjoin_model::make(rest + count++, static_cast<T&&>(*each));
        else if (count > 0) *first++ = static_cast<T&&>(*each);
        else ++first;
    }
    for (size i = 0; i < count; ++i) first[i] = static_cast<T&&>(rest[i]);
    adjoin_model::destroy(rest, 0, count);
    __builtin_free(rest);
    return first;
}

template <class In, class T> T* std_uninitialized_copy(In first, In last, T* to) {
    for (; first != last; ++first) adjoin_model::make(to++, *first);
    return to;
}
template <class T, class U> void std_uninitialized_fill(T* first, T* last, const U& value) {
    for (; first != last; ++first) adjoin_model::make(first, value);
}
template <class In, class Out> Out std_copy(In first, In last, Out to) {
    for (; first != last; ++first, (void)++to) *to = *first;
    return to;
}
template <class In, class N, class Out> Out std_copy_n(In first, N count, Out to) {
    // A stream's iterator reads as it advances, so it must not pass the last element.
    for (N i = 0; i < count; ++i, (void)++to) {
        if (i > 0) ++first;
        *to = *first;
    }
    return to;
}
template <class In, class Out> Out std_copy_backward(In first, In last, Out to) {
    while (first != last) *--to = *--last;
    return to;
}
template <class T> T&& moved(T& value) { return static_cast<T&&>(value); }
template <class In, class Out> Out std_move(In first, In last, Out to) {
    for (; first != last; ++first, (void)++to) *to = adjoin_model::moved(*first);
    return to;
}
template <class In, class Out> Out std_move_backward(In first, In last, Out to) {
    while (first != last) *--to = adjoin_model::moved(*--last);
    return to;
}
template <class Out, class T> void std_fill(Out first, Out last, const T& value) {
    for (; first != last; ++first) *first = value;
}
template <class Out, class N, class T> Out std_fill_n(Out first, N count, const T& value) {
    for (N i = 0; i < count; ++i, (void)++first) *first = value;
    return first;
}

}  // namespace adjoin_model
