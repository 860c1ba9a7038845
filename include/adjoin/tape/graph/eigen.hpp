// Eigen on a graph. Products, triangular solves and eliminations are statements, and the other solvers have rules.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "../eigen.hpp"
#include "inverse.hpp"
#include "spectra.hpp"

namespace adjoin::active::in_eigen {

template <class Stored>
inline constexpr bool has_rules<graph::Number<Stored>> = false;
template <class Stored>
inline constexpr bool is_on_graph<graph::Number<Stored>> = true;

template <class Scalar>
struct GraphRules {
    using T = Plain<Scalar>;
    using Real = graph::Number<ValueOf<Scalar>>;
    using Parts = std::vector<Dense<Real>>;
    using Values = std::vector<double>;

    /// From the lower triangle to the values and the vectors, as `forward` does for plain values.
    template <class Forward>
    static std::vector<Scalar> symmetric_eigen(const std::vector<Scalar>& lower, const Forward& forward, Index order) {
        const Values results = forward(values(lower));
        Reader<T, double> reader(results);
        const Dense<T> spectrum = reader.take(order, 1);
        Parts parts = {graph::constants_of<Real>(spectrum), graph::constants_of<Real>(reader.take(order, order))};
        const Dense<Real> half = Reader<Real, Scalar>(lower).take_lower(order);
        const Dense<Real> d_a = graph::matrix_from<Real>(order, order, [&](Index i, Index j) {
            return graph::number_at(0, (i < j ? half(j, i) : half(i, j)).id());
        });
        if (!graph::varies(d_a)) return joined(parts);
        const auto resolution = static_cast<double>(detail::resolution<T>(spectrum));
        return joined(graph::expand(
            std::move(parts), [&](const Parts& at) { return graph::eigen_changes(d_a, at[0], at[1], resolution); }));
    }

    /// The values, U and V.
    template <class Given, class Solver>
    static std::vector<Scalar> singular_values(const Given& a, const Solver& solver) {
        Parts parts = {graph::constants_of<Real>(solver.singularValues()), graph::constants_of<Real>(solver.matrixU()),
                       graph::constants_of<Real>(solver.matrixV())};
        Dense<Real> d_a = graph::changes_of<Real>(a);
        if (!graph::varies(d_a)) return joined(parts);
        const auto resolution = static_cast<double>(detail::resolution<T>(solver.singularValues()));
        const bool is_wide = a.rows() < a.cols();
        if (is_wide) d_a = graph::transposed(d_a);
        if (is_wide) parts[1].swap(parts[2]);
        parts = graph::expand(std::move(parts), [&](const Parts& at) {
            return graph::singular_changes(d_a, at[0], at[1], at[2], resolution);
        });
        if (is_wide) parts[1].swap(parts[2]);
        return joined(parts);
    }

    template <class Solver>
    static Dense<Scalar> least_squares(const std::shared_ptr<Solver>& solver, const Dense<Scalar>& a,
                                       const Dense<Scalar>& b, Choice choice, bool is_transposed) {
        const graph::Inverse<Real, Solver> inverse(solver, a, choice == Choice::Shortest);
        const Dense<Real> x = inverse.apply(graph::matrix_from<Real>(b.rows(), b.cols(), b), is_transposed);
        return graph::matrix_from<Scalar>(x.rows(), x.cols(), x);
    }

    /// Each step of dx = A^-1 (db - dA (x + dx)) makes one more order exact.
    template <class Factorize>
    static std::vector<Scalar> solve(const Places& places, const std::vector<Scalar>& entries,
                                     const std::vector<Scalar>& b, const Factorize& factorize) {
        const auto system = std::make_shared<decltype(factorize(Values()))>(factorize(values(entries)));
        const Values solution = system->solve(values(b));
        std::vector<Real> x(solution.begin(), solution.end());
        for (int steps = graph::current().order() == graph::Order::First ? 1 : 2; steps > 0; --steps) {
            std::vector<Real> rest(b.begin(), b.end());
            for (std::size_t k = 0; k < places.size(); ++k)
                if (entries[k].is_active())
                    rest[places[k].first] -= graph::number_at(0, entries[k].id()) * x[places[k].second];
            graph::add_map({{},
                            x.size(),
                            [system](const Values& given) { return system->solve_tangent(given); },
                            [system](const Values& given) { return system->solve_transposed(given); }},
                           rest.data(), rest.size(), x.data());
        }
        return {x.begin(), x.end()};
    }

private:
    static Values values(const std::vector<Scalar>& numbers) {
        Values all;
        all.reserve(numbers.size());
        for (const Scalar& number : numbers) all.push_back(static_cast<double>(number.value()));
        return all;
    }

    static std::vector<Scalar> joined(const Parts& parts) {
        std::vector<Scalar> all;
        for (const Dense<Real>& part : parts) append(all, part);
        return all;
    }
};

}  // namespace adjoin::active::in_eigen
