// Where an exception waits while generated code runs the user's destructors and handlers.
#pragma once

#include <cstdlib>
#include <exception>
#include <utility>
#include <vector>

#include "failure.hpp"
#include "threads.hpp"

namespace adjoin {

#if ADJOIN_EXCEPTIONS
/// A stack: the exception on its way, above those that are being handled.
class Exceptions {
public:
    /// Inside a `catch (...)`: keeps what was caught.
    void hold() { held_.push_back(std::current_exception()); }

    template <class T>
    void raise(T&& object) {
        held_.push_back(std::make_exception_ptr(std::forward<T>(object)));
    }

    /// Whether `catch (T&)` takes it.
    template <class T>
    bool is() const {
        try {
            std::rethrow_exception(held_.back());
        } catch (const T&) {
            return true;
        } catch (...) {
            return false;
        }
    }

    template <class T>
    T& object() const {
        try {
            std::rethrow_exception(held_.back());
        } catch (T& caught) {
            return caught;
        }
    }

    /// A pointer may be converted on its way into a handler, so scalars are copied out.
    template <class T>
    T value() const {
        try {
            std::rethrow_exception(held_.back());
        } catch (const T& caught) {
            return caught;
        }
    }

    /// Ends a handler, which may itself have thrown.
    void finish(bool has_thrown) { held_.erase(held_.end() - (has_thrown ? 2 : 1)); }

    /// `throw;`
    [[noreturn]] void rethrow() const {
        if (held_.empty()) throw;
        std::rethrow_exception(held_.back());
    }

    /// Hands it back to C++.
    [[noreturn]] void release() {
        const std::exception_ptr leaving = std::move(held_.back());
        held_.pop_back();
        std::rethrow_exception(leaving);
    }

private:
    std::vector<std::exception_ptr> held_;
};

inline Exceptions& exceptions() {
    ADJOIN_PER_THREAD Exceptions own;
    return own;
}
#else
/// Nothing can be caught, so what the runtime raises ends the program.
struct NoExceptions {
    template <class Error>
    [[noreturn]] static void raise(const Error& error) {
        detail::fail<Error>(error);
    }
    [[noreturn]] static void release() { std::abort(); }
};

// Functions that differ only in their result have one name for the linker.
inline namespace without_exceptions {
inline NoExceptions exceptions() { return {}; }
}  // namespace without_exceptions
#endif

}  // namespace adjoin
