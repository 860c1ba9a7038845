// `std::complex` of active numbers, against differences of `std::complex<double>`.
#include <adjoin/tape/complex.hpp>
#include <complex>

#include "tape_fixture.h"

namespace adjoin::testing {
namespace {

// clang-format off
#define ENTIRE(X) \
    X(z + w) X(z - w) X(z * w) X(z / w) X(-std::conj(z)) X(z * c) X(c / w) X(c - t) X(t * c) X(2.0 * z) X(z / 2.0) \
    X(z + t * t) X(t * t / w) X(z * t) X((u *= z, u /= w, u += t, u -= c, u *= 2.0)) X(T(z == c) + T(z != 0.0)) \
    X(std::norm(z)) X(std::exp(z)) X(std::sin(z)) X(std::cos(z)) X(std::tan(z)) X(std::sinh(z)) X(std::cosh(z)) \
    X(std::tanh(z)) X(std::asin(z)) X(std::acos(z)) X(std::atan(z)) X(std::asinh(z)) X(std::atanh(z)) \
    X(std::pow(z, 1)) X(std::pow(z, 2.0)) X(std::pow(w, -3)) X(std::pow(2.0, z)) X(std::pow(c, t)) X(std::pow(c, z)) \
    X(std::pow(t, z)) X(std::polar(t, z.real())) X(std::polar(2.0, t)) X(std::polar(t * t, t * z.real())) \
    X(std::real(t) + std::imag(t) + std::norm(t * t) + std::arg(-t) + std::conj(t))
#define WITH_A_CUT(X) \
    X(std::abs(z)) X(std::arg(z)) X(std::log(z)) X(std::log10(z)) X(std::sqrt(z)) X(std::acosh(z + 1.0)) \
    X(std::pow(z, w)) X(std::pow(z, t)) X(std::pow(z, c)) X(std::pow(z, t * t))
#define TEXT(...) #__VA_ARGS__,
#define CASE(...) if (which-- == 0) return std::complex<T>(__VA_ARGS__);
// clang-format on

constexpr const char* entire[] = {ENTIRE(TEXT)};
constexpr const char* names[] = {ENTIRE(TEXT) WITH_A_CUT(TEXT)};

template <class T>
std::complex<T> formula(std::size_t which, const std::complex<T>& z, const T& t) {
    const std::complex<double> c(0.5, -1.5);
    const std::complex<T> w(t, z.real());
    std::complex<T> u = w;
    ENTIRE(CASE)
    WITH_A_CUT(CASE)
    return {};
}

auto weighted(std::size_t which) {
    return [which](const auto& x) -> ElementOf<decltype(x)> {
        const auto y = formula(which, {x[0], x[1]}, x[2]);
        return y.real() + 0.37 * y.imag();
    };
}

void check(std::size_t count, const Values& at) {
    for (std::size_t which = 0; which < count; ++which) {
        SCOPED_TRACE(names[which]);
        const Values expected = by_differences(weighted(which), at);
        expect_close(by_forward(weighted(which), at), expected, 1e-8);
        expect_close(by_tape<Real>(weighted(which), at), expected, 1e-8);
        expect_close(by_tape<RealPrimalReused>(weighted(which), at), expected, 1e-8);
    }
}

TEST(TapeComplex, InEachQuadrant) {
    for (const double real : {-1.4, 0.3})
        for (const double imaginary : {-0.6, 1.2}) check(std::size(names), {real, imaginary, 0.8});
}

TEST(TapeComplex, OnTheAxes) {
    check(std::size(names), {0.4, 0, 0.8});
    check(std::size(names), {0, 0.4, 0.8});
    check(std::size(names), {0, -0.4, 0.8});
    check(std::size(entire), {-0.4, 0, 0.8});
}

TEST(TapeComplex, AtZero) { check(std::size(entire), {0, 0, 0.8}); }

TEST(TapeComplex, TheSignOfZeroChoosesTheSideOfACut) {
    const auto root = [](const auto& x) {
        const auto y = std::sqrt(std::complex<ElementOf<decltype(x)>>(x[0], x[1]));
        return y.real() + y.imag();
    };
    expect_in_all_modes(root, {-4, 0.0}, {2, -0.25, 0.25});
    expect_in_all_modes(root, {-4, -0.0}, {-2, 0.25, -0.25});
}

TEST(TapeComplex, InverseFunctionsKeepTheirPrecisionAndTheirCuts) {
    const auto inverses = [](const auto& z) {
        return std::vector{std::asin(z), std::acos(z), std::atan(z), std::asinh(z), std::acosh(z), std::atanh(z)};
    };
    for (const double a : {1e-12, -1e-12, 2.0, -2.0})
        for (const double b : {0.0, -0.0})
            for (const std::complex<double> z : {std::complex(a, b), std::complex(b, a)}) {
                const auto actual = inverses(std::complex<Forward>(z));
                auto expected = inverses(z);
                // Near zero the odd ones are z, which is more exact than some libraries.
                if (std::abs(a) < 1) expected[0] = expected[2] = expected[3] = expected[5] = z;
                for (std::size_t i = 0; i < actual.size(); ++i) {
                    const std::complex<double> value(plain(actual[i].real()), plain(actual[i].imag()));
                    EXPECT_LT(std::abs(value / expected[i] - 1.0), 1e-14) << "function " << i << " at " << z;
                }
            }
}

TEST(TapeComplex, AProductMayOverwriteItsOperand) {
    const auto square = [](const auto& x) {
        std::complex<ElementOf<decltype(x)>> z(x[0], x[1]);
        z *= z;
        return z.imag();
    };
    expect_in_all_modes(square, {2, 3}, {12, 6, 4});
}

}  // namespace
}  // namespace adjoin::testing
