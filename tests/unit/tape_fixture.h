// What the tests of the tape share: the four tapes, and derivatives by each method.
#pragma once

#include <gtest/gtest.h>

#include <adjoin/tape.hpp>
#include <cmath>
#include <cstddef>
#include <vector>

namespace adjoin::testing {

using Values = std::vector<double>;
using FourTapes = ::testing::Types<Real, RealReused, RealPrimal, RealPrimalReused>;

template <class Variable>
class TapeTest : public ::testing::Test {
protected:
    void SetUp() override { Variable::tape().reset(); }
};

#define TAPE_SUITE(Name, Variables)  \
    template <class Variable>        \
    using Name = TapeTest<Variable>; \
    TYPED_TEST_SUITE(Name, Variables, )

/// The tolerance is relative above 1. NaN is close to NaN.
inline void expect_close(const Values& actual, const Values& expected, double tolerance = 1e-12) {
    bool is_close = actual.size() == expected.size();
    for (std::size_t i = 0; is_close && i < actual.size(); ++i)
        is_close = actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i])) ||
                   std::abs(actual[i] - expected[i]) / std::fmax(1, std::abs(expected[i])) <= tolerance;
    EXPECT_TRUE(is_close) << ::testing::PrintToString(actual) << " is not " << ::testing::PrintToString(expected);
}

template <class Variable>
Variable input(double value) {
    Variable variable = value;
    Variable::tape().input(variable);
    return variable;
}

template <class Variable>
std::vector<Variable> inputs(const Values& values) {
    std::vector<Variable> variables(values.begin(), values.end());
    for (Variable& variable : variables) Variable::tape().input(variable);
    return variables;
}

template <class Variable>
Values adjoints(const std::vector<Variable>& x) {
    Values all;
    for (const Variable& variable : x) all.push_back(Variable::tape().adjoint(variable));
    return all;
}

/// Sweeps the whole tape.
template <class Variable>
Values gradient(const typename std::vector<Variable>::value_type& y, const std::vector<Variable>& x) {
    Variable::tape().clear_adjoints();
    Variable::tape().seed(y);
    Variable::tape().reverse();
    return adjoints(x);
}

/// Each of these gives the value of `f(vector)`, and then its gradient.
template <class Variable, class Function>
Values by_tape(const Function& f, const Values& at) {
    Variable::tape().reset();
    const std::vector<Variable> x = inputs<Variable>(at);
    const Variable y = f(x);
    Values result = gradient(y, x);
    result.insert(result.begin(), y.value());
    return result;
}

template <class Function>
Values by_forward(const Function& f, const Values& at) {
    Values result(at.size() + 1);
    for (std::size_t i = 0; i < at.size(); ++i) {
        std::vector<Forward> x(at.begin(), at.end());
        x[i].tangent() = 1;
        const Forward y = f(std::as_const(x));
        result[0] = y.value();
        result[i + 1] = y.tangent();
    }
    return result;
}

template <class Function>
Values by_differences(const Function& f, const Values& at) {
    constexpr double step = 2e-4;
    Values result = {static_cast<double>(f(at))};
    for (std::size_t i = 0; i < at.size(); ++i) {
        const auto moved = [&](double steps) -> double {
            Values x = at;
            x[i] += steps * step;
            return f(std::as_const(x));
        };
        result.push_back((8 * (moved(1) - moved(-1)) - (moved(2) - moved(-2))) / (12 * step));
    }
    return result;
}

template <class Function>
void expect_in_all_modes(const Function& f, const Values& at, const Values& expected, double tolerance = 1e-12) {
    SCOPED_TRACE("at " + ::testing::PrintToString(at));
    expect_close(by_forward(f, at), expected, tolerance);
    expect_close(by_tape<Real>(f, at), expected, tolerance);
    expect_close(by_tape<RealReused>(f, at), expected, tolerance);
    expect_close(by_tape<RealPrimal>(f, at), expected, tolerance);
    expect_close(by_tape<RealPrimalReused>(f, at), expected, tolerance);
}

template <class Vector>
using ElementOf = typename std::decay_t<Vector>::value_type;

}  // namespace adjoin::testing
