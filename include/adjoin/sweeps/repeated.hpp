// A sweeper over compiled products, each of which runs the function again. See Note [Sweepers].
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../failure.hpp"
#include "dependences.hpp"
#include "twins.hpp"

namespace adjoin::sweeps {

/// `Number` is the type of the numbers in the result, if those are rows, and else void. The three functions then take
/// the tangent of the result, or its seed.
template <class Result, class Number_, class Twins, class Forward, class Reverse, class Trace>
class Repeated {
    using Value = std::conditional_t<std::is_void_v<Result>, bool, Result>;

public:
    using Number = Number_;
    static constexpr bool has_rows = !std::is_void_v<Number>;
    static constexpr bool is_symmetric = std::is_null_pointer_v<Reverse>;
    static constexpr std::size_t width = 1;

    Repeated(Twins twins, Forward forward, Reverse reverse, Trace trace)
        : twins_(std::move(twins)), forward_(forward), reverse_(reverse), trace_(trace) {
        check_overlap();
        // Only a run shows how many numbers an object has.
        if constexpr (has_rows && std::is_class_v<Result>) run_idle();
    }

    std::size_t rows() { return size(outputs); }
    std::size_t columns() { return size(inputs); }

    void forward(std::size_t /*count*/, const double* in, double* out) {
        seed(inputs, in);
        run(forward_);
        read(outputs, out);
    }
    void reverse([[maybe_unused]] std::size_t count, const double* in, double* out) {
        if constexpr (is_symmetric) {
            forward(count, in, out);
        } else {
            seed(outputs, in);
            run(reverse_);
            read(inputs, out);
        }
    }

    Pattern pattern() {
        Dependences dependences(columns());
        std::vector<double> sets(columns());
        for (std::size_t i = 0; i < sets.size(); ++i) sets[i] = static_cast<double>(i + 1);
        for_each_run(inputs, [&](auto* first, std::size_t /*count*/) {
            Dependences::as<std::remove_pointer_t<decltype(first)>>(sets.size());
        });
        seed(inputs, sets.data());
        run(trace_);
        // It has left no gradient.
        has_swept_ = false;
        if constexpr (is_symmetric) return dependences.second_order();
        sets.resize(rows());
        read(outputs, sets.data());
        return dependences.first_order(sets);
    }

    /// Adds the gradient of a Hessian to the caller's, and gives the function's result.
    Result finish() {
        if (!has_swept_) run_idle();
        if constexpr (is_symmetric) {
            if (size(targets) != size(gradient))
                detail::fail<std::out_of_range>("an adjoint vector does not have the size of its original");
            Scratch<double> flat(size(gradient));
            read(gradient, flat.data());
            const double* next = flat.data();
            for_each_twin<targets>([&](auto& twin) {
                twin.original_runs([&](auto* first, std::size_t count) {
                    for (std::size_t i = 0; i < count; ++i) assign(first[i], first[i] + *next++);
                });
            });
        }
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access): every run sets it.
        if constexpr (!std::is_void_v<Result>) return std::move(*value_);
    }

    // The other sweepers build on this one.
protected:
    template <class T, class From>
    static void assign(T& number, From value) {
        number = static_cast<T>(value);
    }

    template <unsigned groups, class Visit>
    void for_each_twin(const Visit& visit) {
        const auto consider = [&](auto& twin) {
            if constexpr ((std::decay_t<decltype(twin)>::groups & groups) != 0) visit(twin);
        };
        std::apply([&](auto&... each) { (consider(each), ...); }, twins_);
    }

    /// The result comes first among the outputs.
    template <class Visit>
    void for_each_run(unsigned groups, const Visit& visit) {
        if constexpr (has_rows)
            if ((groups & outputs) != 0) sweeps::for_each_run<Number>(&result_, 1, visit);
        for_each_twin<inputs | outputs | gradient | targets>([&](auto& twin) {
            if ((twin.groups & groups) != 0) twin.runs(visit);
        });
    }

    std::size_t size(unsigned groups) {
        std::size_t total = 0;
        for_each_run(groups, [&](const auto* /*first*/, std::size_t count) { total += count; });
        return total;
    }

    void seed(unsigned groups, const double* numbers) {
        for_each_run(inputs | outputs | gradient, [](auto* first, std::size_t count) { std::fill_n(first, count, 0); });
        for_each_run(groups, [&](auto* first, std::size_t count) {
            for (std::size_t i = 0; i < count; ++i) assign(first[i], *numbers++);
        });
    }

    void read(unsigned groups, double* numbers) {
        for_each_run(groups,
                     [&](const auto* first, std::size_t count) { numbers = std::copy_n(first, count, numbers); });
    }

    void run_idle() {
        seed(0, nullptr);
        run(forward_);
    }

    template <class Product>
    void run(const Product& product) {
        if (value_) for_each_twin<restored>([](auto& twin) { twin.restore(); });
        const auto call = [&] {
            if constexpr (has_rows)
                return product(result_);
            else
                return product();
        };
        if constexpr (std::is_void_v<Result>) {
            call();
            value_.emplace();
        } else {
            value_.emplace(call());
        }
        has_swept_ = true;
        for_each_twin<outputs>([](auto& twin) {
            std::size_t total = 0;
            twin.original_runs([&](const auto* /*first*/, std::size_t count) { total += count; });
            if (total != twin.size())
                detail::fail<std::invalid_argument>("give an output its final size before you ask for its Jacobian");
        });
    }

    /// Their twins would not overlap as they do.
    void check_overlap() {
        if constexpr (is_symmetric) return;
        for_each_twin<outputs>([&](const auto& output) {
            for_each_twin<inputs | outputs>([&](const auto& other) {
                if (static_cast<const void*>(&output) == &other) return;
                output.original_runs([&](const auto* a, std::size_t a_count) {
                    other.original_runs([&](const auto* b, std::size_t b_count) {
                        const std::less<const void*> before;  // NOLINT(modernize-use-transparent-functors)
                        if (a_count > 0 && b_count > 0 && before(a, b + b_count) && before(b, a + a_count))
                            detail::fail<std::invalid_argument>("an output of a Jacobian overlaps another argument");
                    });
                });
            });
        });
    }

    Twins twins_;
    Forward forward_;
    Reverse reverse_;
    Trace trace_;
    std::conditional_t<has_rows, Value, bool> result_{};
    std::optional<Value> value_;
    bool has_swept_ = false;
};

/// A Hessian has no `reverse`, and a dense matrix no `trace`.
template <class Result, class Number, class Twins, class Forward, class Reverse, class Trace>
Repeated<Result, Number, Twins, Forward, Reverse, Trace> repeated(Twins twins, Forward forward, Reverse reverse,
                                                                  Trace trace) {
    return {twins, forward, reverse, trace};
}

}  // namespace adjoin::sweeps
