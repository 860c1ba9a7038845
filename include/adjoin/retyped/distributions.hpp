// The random distributions whose draws are smooth in their parameters. The draw itself is made on plain numbers.
#pragma once

#include <cmath>
#include <random>
#include <type_traits>

#include "shapes.hpp"

namespace adjoin::retyped {

template <class On, class Plain>
class Distribution {
public:
    using result_type = Active<On, typename Plain::result_type>;
    Plain plain_draws;

    void reset() { plain_draws.reset(); }

protected:
    Distribution(const Plain& draws, const result_type& first, const result_type& second)
        : plain_draws(draws), first_(first), second_(second) {}

    /// The value of the draw, with the derivatives of a formula for it.
    static result_type graft(typename Plain::result_type draw, const result_type& formula) {
        return draw + (formula - plain(formula));
    }

    result_type first_, second_;
};

template <class T>
struct DistributionShape {
    template <class Maker, class Plain>
    static T make(Maker& /*maker*/, Plain& original) {
        return T(original);
    }
    template <class Other, class Visit>
    static void zip(T& /*twin*/, Other& /*other*/, const Visit& /*visit*/) {}
    template <class Other>
    static void reshape(const T& twin, Other& other) {
        other = twin.plain_draws;
    }
};

}  // namespace adjoin::retyped

// `first` and `second` name the parameters. `formula` has the draw `v`, and the plain distribution `d`.
#define ADJOIN_DISTRIBUTION(name, first, second, formula)                                             \
    template <class On, class T>                                                                      \
    class std::name<adjoin::Active<On, T>> : public adjoin::retyped::Distribution<On, std::name<T>> { \
        using Base = adjoin::retyped::Distribution<On, std::name<T>>;                                 \
        using Twin = adjoin::Active<On, T>;                                                           \
                                                                                                      \
    public:                                                                                           \
        explicit name(const name<T>& d = name<T>()) : Base(d, d.first(), d.second()) {}               \
        explicit name(const Twin& p) : name(name<T>(p.value())) { this->first_ = p; }                 \
        name(const Twin& p, const Twin& q) : Base(name<T>(p.value(), q.value()), p, q) {}             \
        Twin first() const { return this->first_; }                                                   \
        template <class Engine>                                                                       \
        Twin operator()(Engine& engine) {                                                             \
            [[maybe_unused]] const name<T>& d = this->plain_draws;                                    \
            [[maybe_unused]] const Twin& q = this->second_;                                           \
            const Twin& p = this->first_;                                                             \
            const T v = this->plain_draws(engine);                                                    \
            return this->first_.is_active() || q.is_active() ? Base::graft(v, formula) : Twin(v);     \
        }                                                                                             \
    };                                                                                                \
    template <class T>                                                                                \
    struct adjoin::retyped::Shape<std::name<T>> : adjoin::retyped::DistributionShape<std::name<T>> {};

ADJOIN_DISTRIBUTION(normal_distribution, mean, stddev, p + q * ((v - d.mean()) / d.stddev()))
ADJOIN_DISTRIBUTION(lognormal_distribution, m, s,
                    v* std::exp(p - d.m() + (q - d.s()) * ((std::log(v) - d.m()) / d.s())))
ADJOIN_DISTRIBUTION(uniform_real_distribution, a, b, p + (q - p) * ((v - d.a()) / (d.b() - d.a())))
ADJOIN_DISTRIBUTION(exponential_distribution, lambda, lambda, v* d.lambda() / p)
#undef ADJOIN_DISTRIBUTION
