// The operators and functions, in each mode and to second order.
#include <limits>
#include <random>
#include <sstream>

#include "tape_fixture.h"

namespace adjoin::testing {
namespace {

// clang-format off
#define SMOOTH(X) \
    X(+a) X(-a) X(a + b) X(a - b) X(a * b) X(a / b) X(2 - a) X(2.5 / b + 3 * a) X(std::abs(-a)) X(std::fabs(a)) \
    X(std::sqrt(a)) X(std::cbrt(-a)) X(std::exp(a)) X(std::exp2(a)) X(std::expm1(a)) X(std::log(a)) X(std::log2(a)) \
    X(std::log10(a)) X(std::log1p(a)) X(std::sin(a)) X(std::cos(a)) X(std::tan(a)) X(std::asin(a)) X(std::acos(a)) \
    X(std::atan(a)) X(std::sinh(a)) X(std::cosh(a)) X(std::tanh(a)) X(std::asinh(a)) X(std::acosh(b)) \
    X(std::atanh(a)) X(std::erf(a)) X(std::erfc(a)) X(std::lgamma(a)) X(std::tgamma(-a)) X(std::floor(b)) \
    X(std::ceil(b)) X(std::trunc(b)) X(std::round(b)) X(std::rint(b)) X(std::nearbyint(b)) X(std::logb(a)) \
    X(std::pow(a, b)) X(std::pow(-a, 3)) X(std::pow(2, b)) X(std::atan2(a, -b)) X(std::hypot(a, b)) \
    X(std::hypot(a, 2.0, b)) X(std::fmin(a, b)) X(std::fmax(a, b)) X(std::fdim(b, a)) X(std::fdim(a, b)) \
    X(std::fmod(b, a)) X(std::remainder(b, a)) X(std::copysign(a, -b)) X(std::nextafter(a, b)) X(std::ldexp(a, 3)) \
    X(std::scalbn(a, -2)) X(std::fma(a, b, a)) X(std::max(a, 0.1)) X(std::min(a * b, a + b)) \
    X(std::clamp(a, 0.0, 1.0)) X(std::clamp(a * b, 0.0, a)) X(std::frexp(b, &whole)) X(std::modf(b, &part)) \
    X(std::remquo(b, a, &whole)) X((part = a, part += b, part *= a, part -= 2, part /= b, ++part, part--))
// clang-format on

#define TEXT(...) #__VA_ARGS__,
constexpr const char* smooth_names[] = {SMOOTH(TEXT)};

template <class T>
T smooth(std::size_t which, const T& a, const T& b) {
    int whole = 0;
    T part = 0;
#define RETURN_IF_CHOSEN(...) \
    if (which-- == 0) return __VA_ARGS__;
    SMOOTH(RETURN_IF_CHOSEN)
    return 0;
}

const Values point = {0.6, 1.7};

TEST(TapeMath, FirstOrderMatchesDifferences) {
    for (std::size_t which = 0; which < std::size(smooth_names); ++which) {
        SCOPED_TRACE(smooth_names[which]);
        const auto f = [&](const auto& x) { return smooth(which, x[0], x[1]); };
        expect_in_all_modes(f, point, by_differences(f, point), 1e-9);
    }
}

// Each of these gives the derivative by x[i] and x[j].
template <class Function>
double dual_of_dual(const Function& f, std::size_t i, std::size_t j) {
    std::vector<Dual<Forward>> x(point.begin(), point.end());
    x[i].tangent() = 1;
    x[j].value().tangent() = 1;
    return f(x).tangent().tangent();
}

template <class Variable, class Function>
double dual_of_tape(const Function& f, std::size_t i, std::size_t j) {
    Variable::tape().reset();
    const auto inner = inputs<Variable>(point);
    std::vector<Dual<Variable>> x(inner.begin(), inner.end());
    x[i].tangent() = 1;
    return gradient(f(x).tangent(), inner)[j];
}

template <class Outer, class Inner, class Function>
Inner outer_adjoint(const Function& f, const std::vector<Inner>& inner, std::size_t i) {
    Outer::tape().reset();
    std::vector<Outer> x(inner.begin(), inner.end());
    for (Outer& variable : x) Outer::tape().input(variable);
    Outer::tape().seed(f(x));
    Outer::tape().reverse();
    return Outer::tape().adjoint(x[i]);
}

template <class Outer, class Function>
double tape_of_dual(const Function& f, std::size_t i, std::size_t j) {
    std::vector<Forward> inner(point.begin(), point.end());
    inner[j].tangent() = 1;
    return outer_adjoint<Outer>(f, inner, i).tangent();
}

template <class Outer, class Function>
double tape_of_tape(const Function& f, std::size_t i, std::size_t j) {
    using Inner = typename Outer::Number;
    Inner::tape().reset();
    const auto inner = inputs<Inner>(point);
    return gradient(outer_adjoint<Outer>(f, inner, i), inner)[j];
}

template <class Function>
double second_difference(const Function& f, std::size_t i, std::size_t j) {
    return by_differences([&](const Values& x) { return by_differences(f, x)[i + 1]; }, point)[j + 1];
}

TEST(TapeMath, SecondOrderMatchesDifferences) {
    for (std::size_t which = 0; which < std::size(smooth_names); ++which) {
        SCOPED_TRACE(smooth_names[which]);
        const auto f = [&](const auto& x) { return smooth(which, x[0], x[1]); };
        for (const std::size_t i : {0, 1})
            for (const std::size_t j : {0, 1})
                expect_close({dual_of_dual(f, i, j), dual_of_tape<Real>(f, i, j),
                              tape_of_dual<Active<Tape<Forward>>>(f, i, j), tape_of_tape<Active<Tape<Real>>>(f, i, j)},
                             Values(4, second_difference(f, i, j)), 1e-6);
    }
}

TEST(TapeMath, OtherKindsOfTapeNest) {
    const auto f = [](const auto& x) -> ElementOf<decltype(x)> { return x[0] * x[0] * x[1] + (x[0] < 1 ? 1 : 2); };
    expect_close(
        {dual_of_tape<RealPrimalReused>(f, 0, 1), tape_of_dual<Active<Tape<Forward, Primals, Reused>>>(f, 0, 1),
         tape_of_tape<Active<Tape<RealPrimal, Primals>>>(f, 0, 1)},
        Values(3, 2 * point[0]));
}

TEST(TapeMath, SecondOrderSurvivesAZeroFirstOrder) {
    const auto f = [](const auto& x) -> ElementOf<decltype(x)> { return std::pow(x[0] - point[0], 2); };
    expect_close({dual_of_dual(f, 0, 0), dual_of_tape<Real>(f, 0, 0), tape_of_dual<Active<Tape<Forward>>>(f, 0, 0),
                  tape_of_tape<Active<Tape<Real>>>(f, 0, 0)},
                 Values(4, 2));
}

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

// A formula, a and b, and then the value and its two partials.
// clang-format off
#define KINKS(X) \
    X(std::fabs(a), 0, 0, 0, 0, 0) X(std::hypot(a, b), 0, 0, 0, 0, 0) X(std::fdim(a, b), 2, 2, 0, 0, 0) \
    X(std::fmin(a, b), 2, 2, 2, 1, 0) X(std::fmax(a, b), 2, 2, 2, 1, 0) X(std::fmin(a, b), nan, 2, 2, 0, 1) \
    X(std::fmax(a, b), 2, nan, 2, 1, 0) X(std::fmax(a, b), nan, nan, nan, 0, 0) X(std::min(a, b), 2, 2, 2, 1, 0) \
    X(std::max(a, +b), 2, 2, 2, 1, 0) X(std::min(+a, b), 2, 2, 2, 1, 0) X(std::floor(a), 2, 0, 2, 0, 0) \
    X(static_cast<int>(a) * b, 2.5, 3, 6, 0, 2) X(std::fmod(a, b), 6, 2, 0, 1, -3) X(std::pow(a, b), 0, 2, 0, 0, 0) \
    X(std::pow(a, b), 0, 1, 0, 1, 0) X(std::pow(a, 0), 0, 0, 1, 0, 0) X(std::pow(a, b), -2, 2, 4, -4, nan) \
    X(0 * std::sqrt(a) + b, 0, 1, 1, 0, 1) X(std::sqrt(T(a * b)), 0, 0, 0, 0, 0) \
    X(1 / (1 + T(std::exp(a))), 1000, 0, 0, 0, 0) X(std::fmax(T(std::sqrt(a)), b), -1, 2, 2, 0, 1) \
    X(select(a > 0, std::sqrt(a), 3 * b), -1, 2, 6, 0, 3) X(select(a > 0, a * b, 1.0), 4, 2, 8, 2, 4)
// clang-format on

template <class T>
T kink(std::size_t which, const T& a, const T& b) {
#define KINK_CASE(formula, ...) RETURN_IF_CHOSEN(formula)
    KINKS(KINK_CASE)
    return 0;
}

TEST(TapeMath, KinksAreAsDocumentedAndZeroBeatsInfinity) {
#define ROW(formula, ...) {#formula, {__VA_ARGS__}},
    const std::pair<const char*, std::array<double, 5>> rows[] = {KINKS(ROW)};
    for (std::size_t which = 0; which < std::size(rows); ++which) {
        const auto& [name, row] = rows[which];
        SCOPED_TRACE(name);
        expect_in_all_modes([&](const auto& x) { return kink(which, x[0], x[1]); }, {row[0], row[1]},
                            {row[2], row[3], row[4]});
    }
}

template <class T>
std::vector<long long> observations(const T& a, const T& b) {
    int exponent = 0;
    int quotient = 0;
    std::frexp(a, &exponent);
    std::remquo(a, b, &quotient);
    return {(a < b),
            a <= 2,
            (1 > b),
            a * b >= a,
            a == b,
            a != b,
            !a,
            std::isnan(a),
            std::isinf(a / b),
            std::isfinite(a),
            std::isnormal(a),
            std::signbit(a),
            std::fpclassify(a),
            std::ilogb(b),
            std::lround(a),
            std::llround(a),
            std::lrint(a),
            std::llrint(a),
            static_cast<int>(a * b),
            exponent,
            quotient};
}

TEST(TapeMath, ComparisonsAndTestsAreThoseOfDouble) {
    for (const double a : {-7.5, 0.0, 2.0}) {
        EXPECT_EQ(observations(input<Real>(a), input<Real>(2)), observations(a, 2.0));
        EXPECT_EQ(observations(input<RealPrimal>(a), input<RealPrimal>(2)), observations(a, 2.0));
        EXPECT_EQ(observations<Forward>(a, 2), observations(a, 2.0));
    }
}

TEST(TapeMath, LerpStreamsLimitsAndHashes) {
    expect_close(by_forward([](const auto& x) { return std::lerp(x[0], x[1], x[2]); }, {1, 5, 0.25}),
                 {2, 0.75, 0.25, 4});
    auto x = input<Real>(1.5);
    std::stringstream stream;
    stream << x * 2;
    stream >> x;
    EXPECT_FALSE(x.is_active());
    expect_close({x.value(), plain(std::numeric_limits<RealReused>::max())}, {3, std::numeric_limits<double>::max()});
    EXPECT_EQ(std::hash<Real>()(x), std::hash<double>()(3));
}

TEST(TapeMath, FloatKeepsItsRounding) {
    using Single = Active<Real::Tape, float>;
    const auto f = [](auto x) {
        x += 0.1;
        x = x * x / 3 + std::sqrt(x);
        return x;
    };
    const auto x = input<Single>(0.75);
    const Real y = f(x);
    EXPECT_EQ(y.value(), f(0.75F));
    expect_close(gradient<Single>(y, {x}), {2 * 0.85 / 3 + 0.5 / std::sqrt(0.85)}, 1e-6);
    EXPECT_EQ(std::max(x, Real(1.1)).value(), 1.1);
}

TEST(TapeMath, ForwardVectorCarriesEachDirection) {
    const ForwardVector<2> a(3, {{1, 0}});
    const ForwardVector<2> b(0, {{0, 1}});
    const ForwardVector<2> y = a * std::exp(b) + a - 0 * std::sqrt(b);
    expect_close({y.value(), y.tangent()[0], y.tangent()[1]}, {6, 2, 3});
}

/// Overwrites a few variables at random, so that identifiers are reused.
template <class T>
T random_program(unsigned seed, std::vector<T> x) {
    std::mt19937 random(seed);
    x.emplace_back(0.5);
    for (int step = 0; step < 40; ++step) {
        T& target = x[random() % x.size()];
        const T& a = x[random() % x.size()];
        const T& b = x[random() % x.size()];
        switch (random() % 8) {
            case 0: target = a; break;
            case 1: target = std::sin(a * b) + target; break;
            case 2: target = (a - b) / (1 + b * b); break;
            case 3: target *= std::tanh(a); break;
            case 4: target = select(a < b, a + 1, std::cos(b)); break;
            case 5: target = kink(1, a, b); break;
            case 6: std::swap(target, x.front()); break;
            default: target += 0.25 - a;
        }
    }
    return x[0] + x[1] * x[2] - x[3] + x[4];
}

TEST(TapeMath, RandomProgramsMatchForwardMode) {
    const Values at = {0.3, -1.2, 0.9, 2.1};
    for (unsigned seed = 0; seed < 200; ++seed) {
        SCOPED_TRACE(seed);
        const auto f = [&](const auto& x) { return random_program(seed, x); };
        expect_in_all_modes(f, at, by_forward(f, at), 1e-9);
    }
}

}  // namespace
}  // namespace adjoin::testing
