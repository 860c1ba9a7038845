// A sweeper over compiled products that take a direction in each lane. See Note [Sweepers].
#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <vector>

#include "../lanes.hpp"
#include "repeated.hpp"

namespace adjoin::sweeps {
inline namespace ADJOIN_LANES {

/// The tangents or the adjoints of one object, as whichever type a product has for them.
template <class Number, unsigned groups_, bool is_vector>
class WideTwin {
public:
    using Element = Wide<Number>;
    static constexpr unsigned groups = groups_;

    explicit WideTwin(std::size_t size) : size_(size), elements_(size) {}

    std::size_t size() const { return size_; }
    Element* data() { return elements_.data(); }

    // NOLINTBEGIN(google-explicit-constructor): the product chooses.
    operator Element*() { return data(); }
    operator Element&() { return *data(); }
    operator std::vector<Element>&() { return elements_; }
    // NOLINTEND(google-explicit-constructor)

private:
    std::size_t size_;
    std::conditional_t<is_vector, std::vector<Element>, Scratch<Element>> elements_;
};

template <class Number, unsigned groups, class T, bool is_pointer>
WideTwin<Number, groups, detail::is_vector<std::remove_const_t<T>>> wide_twin(
    Twin<Number, groups, T, is_pointer>& twin) {
    return WideTwin<Number, groups, detail::is_vector<std::remove_const_t<T>>>(twin.size());
}

/// Fewer than `fewest` directions, or any for which a product is null, are left to the base.
template <class Base, std::size_t fewest, class WideTwins, class Forward, class Reverse>
class InLanes : public Base {
    using Number = std::conditional_t<Base::has_rows, typename Base::Number, double>;

public:
    static constexpr std::size_t width = wide;

    InLanes(Base base, WideTwins twins, Forward forward, Reverse reverse)
        : Base(std::move(base)), wide_twins_(std::move(twins)), wide_forward_(forward), wide_reverse_(reverse) {}

    void forward(std::size_t count, const double* in, double* out) {
        if (sweep(wide_forward_, count, inputs, in, outputs, out)) return;
        for (std::size_t k = 0; k < count; ++k) Base::forward(1, in + k * this->columns(), out + k * this->rows());
    }
    void reverse(std::size_t count, const double* in, double* out) {
        if constexpr (Base::is_symmetric) return forward(count, in, out);
        if (sweep(wide_reverse_, count, outputs, in, inputs, out)) return;
        for (std::size_t k = 0; k < count; ++k) Base::reverse(1, in + k * this->rows(), out + k * this->columns());
    }

private:
    /// The result comes first among the outputs.
    template <class Visit>
    void for_each_element(unsigned groups, const Visit& visit) {
        std::size_t number = 0;
        if (Base::has_rows && (groups & outputs) != 0) visit(wide_result_, number++);
        const auto consider = [&](auto& twin) {
            if ((twin.groups & groups) == 0) return;
            auto* const first = twin.data();
            for (std::size_t i = 0; i < twin.size(); ++i) visit(first[i], number++);
        };
        std::apply([&](auto&... each) { (consider(each), ...); }, wide_twins_);
    }

    template <class Product>
    bool sweep([[maybe_unused]] const Product& product, [[maybe_unused]] std::size_t count,
               [[maybe_unused]] unsigned from, [[maybe_unused]] const double* in, [[maybe_unused]] unsigned to,
               [[maybe_unused]] double* out) {
        if constexpr (std::is_null_pointer_v<Product>) {
            return false;
        } else {
            if (count < std::max<std::size_t>(2, std::min(fewest, width))) return false;
            const std::size_t in_size = this->size(from);
            const std::size_t out_size = this->size(to);
            if (Base::is_symmetric) this->seed(0, nullptr);
            for_each_element(to, [](auto& element, std::size_t /*number*/) { element = 0; });
            for_each_element(from, [&](auto& element, std::size_t number) {
                element = element.generate([&](int lane) {
                    const auto k = static_cast<std::size_t>(lane);
                    return static_cast<decltype(element[0])>(k < count ? in[k * in_size + number] : 0);
                });
            });
            this->run([&](auto&... result) { return product((static_cast<void>(result), wide_result_)...); });
            for_each_element(to, [&](const auto& element, std::size_t number) {
                for (std::size_t k = 0; k < count; ++k) out[k * out_size + number] = element[static_cast<int>(k)];
            });
            return true;
        }
    }

    WideTwins wide_twins_;
    Forward wide_forward_;
    Reverse wide_reverse_;
    Wide<Number> wide_result_{};
};

template <std::size_t fewest, class Base, class WideTwins, class Forward, class Reverse>
InLanes<Base, fewest, WideTwins, Forward, Reverse> in_lanes(Base base, WideTwins twins, Forward forward,
                                                            Reverse reverse) {
    return {std::move(base), twins, forward, reverse};
}

}  // namespace ADJOIN_LANES
}  // namespace adjoin::sweeps
