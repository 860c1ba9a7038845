// What retyped code needs to record a graph. It is the code of a grad, with this namespace for `adjoin::retyped`.
#pragma once

#include <utility>

#include "../../retyped.hpp"
#include "recording.hpp"

namespace adjoin::retyped::on_graph {

// A qualified name finds what is declared here first, and then the rest.
using namespace retyped;  // NOLINT(google-build-using-namespace)

using Call = BasicCall<Recording>;
using Double = graph::Number<double>;
using Float = graph::Number<float>;
using LongDouble = graph::Number<long double>;

template <class T>
ADJOIN_INLINE auto lift(T&& value) {
    return retyped::lift<graph::Tape>(std::forward<T>(value));
}
template <class T>
decltype(auto) lasting(T& constant) {
    return retyped::lasting<graph::Tape>(constant);
}
template <class T, class Original>
decltype(auto) twin_of(Original&& original) {
    return retyped::twin_of<T, Call>(std::forward<Original>(original));
}
template <class T, class Original>
ADJOIN_INLINE ConstLike<Original, T>& global(Original& original) {
    return Call::current().global<T>(original);
}

namespace functions {
#define ADJOIN_UNARY(name, ...)                 \
    template <class T>                          \
    graph::Number<T> name(graph::Number<T> a) { \
        return active::name(a);                 \
    }
#define ADJOIN_BINARY(name, ...)                                    \
    template <class T>                                              \
    graph::Number<T> name(graph::Number<T> a, graph::Number<T> b) { \
        return active::name(a, b);                                  \
    }
ADJOIN_UNARY_FUNCTIONS(ADJOIN_UNARY)
ADJOIN_UNARY(abs, 0)
ADJOIN_BINARY_FUNCTIONS(ADJOIN_BINARY)
#undef ADJOIN_UNARY
#undef ADJOIN_BINARY
}  // namespace functions

}  // namespace adjoin::retyped::on_graph
