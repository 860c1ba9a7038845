// Loops that are differentiated at their solution. The answers come from the implicit function theorem.
// adjoin: -f root --wrt a,guess --fixed-point fixed_points.hpp:20
// adjoin: -f early --wrt a --fixed-point fixed_points.hpp:26
// adjoin: -f jacobi --wrt p --fixed-point fixed_points.hpp:52
// adjoin: -f mapped --wrt p --fixed-point fixed_points.hpp:67
// adjoin: -f conjugate --wrt p --fixed-point fixed_points.hpp:80
// ir shows: begin_solve
// adjoin: -f preconditioned --wrt p --fixed-point fixed_points.hpp:95
// ir shows: begin_solve
// adjoin: -f implicit_steps --wrt k --fixed-point fixed_points.hpp:116 --memory 12K
// adjoin: -f repelling --wrt a --fixed-point fixed_points.hpp:125
#pragma once
#include <cmath>
#include <vector>

using Vector = std::vector<double>;

inline double root(double a, double guess) {
    double x = guess;
    while (std::fabs(x * x - a) > 1e-14) x -= (x * x - a) / (2 * x);
    return x;
}

inline double cube_root(double a) {
    double x = 2;
    for (int i = 0; i < 100; ++i) {
        const double error = x * x * x - a;
        if (std::fabs(error) < 1e-13) return x;
        x -= error / (3 * x * x);
    }
    return x;
}
inline double early(double a) { return a * cube_root(a); }

/// The system has `p[0] * stiffness` on its diagonal, `-stiffness` beside it, and p[1 + i] on the right.
inline double neighbours(const Vector& u, int i) { return (i > 0 ? u[i - 1] : 0) + (i + 1 < int(u.size()) ? u[i + 1] : 0); }

inline Vector product(const double* p, double stiffness, const Vector& u) {
    Vector image(u.size());
    for (int i = 0; i < int(u.size()); ++i) image[i] = stiffness * (p[0] * u[i] - neighbours(u, i));
    return image;
}

inline double dot(const Vector& a, const Vector& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
}

inline double jacobi(const double* p, const Vector& guess, int sweeps) {
    Vector u = guess, next = guess;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (int i = 0; i < int(u.size()); ++i) next[i] = (p[1 + i] + neighbours(u, i)) / p[0];
        u.swap(next);
    }
    return dot(u, u);
}

inline Vector swept(const double* p, const Vector& u) {
    Vector next(u.size());
    for (int i = 0; i < int(u.size()); ++i) next[i] = (p[1 + i] + neighbours(u, i)) / p[0];
    return next;
}

inline double mapped(const double* p, const Vector& guess, int sweeps) {
    Vector u = guess;
    for (int sweep = 0; sweep < sweeps; ++sweep) u = swept(p, u);
    return dot(u, u);
}

inline void add(Vector& to, double factor, const Vector& from) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

inline double conjugate(const double* p, const Vector& guess, double stiffness) {
    Vector u = guess, r = product(p, stiffness, u);
    for (std::size_t i = 0; i < u.size(); ++i) r[i] = stiffness * p[1 + i] - r[i];
    Vector direction = r;
    double size = dot(r, r);
    while (size > 1e-26 * stiffness * stiffness) {
        const Vector image = product(p, stiffness, direction);
        const double length = size / dot(direction, image);
        add(u, length, direction);
        add(r, -length, image);
        const double next_size = dot(r, r);
        for (std::size_t i = 0; i < u.size(); ++i) direction[i] = r[i] + next_size / size * direction[i];
        size = next_size;
    }
    return dot(u, u);
}

inline double preconditioned(const double* p, int n) {
    Vector u(n), r(p + 1, p + 1 + n), z(n), direction(n), image(n);
    double before = 1;
    for (int k = 0; k < 200; ++k) {
        if (dot(r, r) < 1e-28) break;
        for (int i = 0; i < n; ++i) z[i] = r[i] / (p[0] + i);
        const double size = dot(r, z);
        for (int i = 0; i < n; ++i) direction[i] = z[i] + (k == 0 ? 0 : size / before) * direction[i];
        for (int i = 0; i < n; ++i) image[i] = p[0] * direction[i] - neighbours(direction, i);
        const double length = size / dot(direction, image);
        for (int i = 0; i < n; ++i) {
            u[i] += length * direction[i];
            r[i] -= length * image[i];
        }
        before = size;
    }
    return dot(u, u);
}

/// Backward Euler for u' = -k u, each step by iteration.
inline double implicit_steps(double k, int steps) {
    double u = 1;
    for (int t = 0; t < steps; ++t) {
        double next = u;
        while (std::fabs(next + 0.1 * k * next - u) > 1e-15) next = u - 0.1 * k * next;
        u = next;
    }
    return u;
}

/// It starts at its fixed point, from which the iteration would run away.
inline double repelling(double a) {
    double x = -1;
    while (std::fabs(2 * x + a - x) > 1e-12) x = 2 * x + a;
    return x;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "counting_new.hpp"
#include "dual.hpp"

/// By elimination, with no iteration.
template <class Real>
std::vector<Real> solved(const Real* p, int n) {
    std::vector<Real> pivot(n, p[0]), u(p + 1, p + 1 + n);
    for (int i = 1; i < n; ++i) {
        pivot[i] -= 1.0 / pivot[i - 1];
        u[i] += u[i - 1] / pivot[i - 1];
    }
    for (int i = n; i-- > 0;) u[i] = (u[i] + (i + 1 < n ? u[i + 1] : Real(0.0))) / pivot[i];
    return u;
}

void check_systems(int n) {
    Vector p = {2.5};
    for (int i = 0; i < n; ++i) p.push_back(std::sin(1.0 + i));
    const auto exact = [&](const test::Dual* at) {
        test::Dual sum;
        for (const test::Dual& value : solved(at, n)) sum += value * value;
        return sum;
    };
    const auto check = [&](const std::string& what, const auto& gradient) { test::expect_gradient(what, exact, gradient, p); };
    const Vector zeros(n), ones(n, 1), solution = solved(p.data(), n);
    check("jacobi", [&](const double* at, double* d) { return jacobi_grad(at, zeros, 201, d); });
    check("jacobi from the root", [&](const double* at, double* d) { return jacobi_grad(at, solution, 0, d); });
    check("mapped", [&](const double* at, double* d) { return mapped_grad(at, ones, 200, d); });
    check("preconditioned", [&](const double* at, double* d) { return preconditioned_grad(at, n, d); });
    for (const Vector& guess : {zeros, ones, solution})
        for (const double stiffness : {1e-9, 1.0, -1e9})
            check("conjugate", [&](const double* at, double* d) { return conjugate_grad(at, guess, stiffness, d); });

    const auto bytes_of = [&](int sweeps) {
        Vector d_p(p.size());
        adjoin::release_memory();
        return test::peak_of([&] { jacobi_grad(p.data(), zeros, sweeps, d_p.data()); });
    };
    test::expect("memory does not follow the count", bytes_of(20000) < bytes_of(200) + 1000);
}

int main() {
    for (const double guess : {1.0, 3.0}) {
        double d_a = 0, d_guess = 0;
        test::expect_near("root: value", root_grad(9, guess, d_a, d_guess), root(9, guess), 0);
        test::expect_all("root", {d_a, d_guess}, {1 / 6.0, 0});
    }
    test::expect_all("early", test::at(early_grad, 27), {81, 4});
    test::expect_all("early, from the root", test::at(early_grad, 8), {16, 8 / 3.0});
    test::expect_all("implicit steps", test::at(implicit_steps_grad, 2, 20), {std::pow(1.2, -20), -2 * std::pow(1.2, -21)});
    for (const int n : {1, 2, 30}) check_systems(n);
    bool is_reported = false;
    try {
        test::at(repelling_grad, 1);
    } catch (const adjoin::NotConverged& error) {
        is_reported = std::string(error.what()).find("line 125") != std::string::npos;
    }
    test::expect("an adjoint that runs away is reported", is_reported);
    return test::verdict();
}
#endif
