// What the front end lowers in place of library code that owns storage or hides builtins. This text is
// parsed ahead of the user's, as C++11 or later, so it includes nothing.
//
// A member `m` of std::vector is `vector_m`, with the object first; a function `std::g` is `std_g`.
// Functions in `primitive` are operations of the IR.
#pragma clang system_header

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
template <class V> auto vector_begin(V&& v) -> decltype(v.begin()) { return decltype(v.begin())(primitive::data(v)); }
template <class V> auto vector_end(V&& v) -> decltype(v.end()) {
    return decltype(v.end())(primitive::data(v) + primitive::length(v));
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

// New elements are made before old ones move, because the arguments may refer to those.
template <class V, class... A> void extend(V& v, size count, A&&... a) {
    const size before = primitive::length(v);
    V old;
    if (count > primitive::capacity(v)) {
        primitive::swap(v, old);
        primitive::allocate(v, count < 2 * before ? 2 * before : count);
    }
    primitive::set_size(v, count);
    for (size i = before; i < count; ++i) adjoin_model::make(primitive::data(v) + i, static_cast<A&&>(a)...);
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

template <class In, class Out> Out std_copy(In first, In last, Out to) {
    for (; first != last; ++first, (void)++to) *to = *first;
    return to;
}
template <class In, class N, class Out> Out std_copy_n(In first, N count, Out to) {
    for (N i = 0; i < count; ++i, (void)++first, (void)++to) *to = *first;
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
