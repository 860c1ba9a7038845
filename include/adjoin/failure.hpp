// How the runtime reports an error, with exceptions or without.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "hints.hpp"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define ADJOIN_EXCEPTIONS 1
#else
#define ADJOIN_EXCEPTIONS 0
#endif

namespace adjoin {
namespace detail {

/// Throws an `Error`. Without exceptions, it prints the message and aborts.
template <class Error, class... Arguments>
[[noreturn]] ADJOIN_COLD void fail(const Arguments&... arguments) {
#if ADJOIN_EXCEPTIONS
    throw Error(arguments...);
#else
    std::fprintf(stderr, "adjoin: %s\n", Error(arguments...).what());
    std::abort();
#endif
}

}  // namespace detail
}  // namespace adjoin
