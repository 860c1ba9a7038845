// The caller's objects and globals get twins for one call, and keep what the function does to them.
// adjoin: -f stored --wrt x
// adjoin: -f Solver::advance --wrt dt --emit grad,vjp --fallback=always
// adjoin: -f weighted --wrt table
// adjoin: -f failing --wrt x --fallback=always
// adjoin: -f scale_by --wrt factor --emit vjp --fallback=always
// adjoin: -f guarded --wrt x --fallback=always
// adjoin: -f disturbed --wrt x --fallback=always
// adjoin: -f pointed --wrt x --fallback=always
#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

class Material {
public:
    virtual ~Material() = default;
    virtual double energy(double strain) const = 0;
};

class Spring : public Material {
public:
    explicit Spring(double stiffness) : stiffness_(stiffness) {}
    double energy(double strain) const override {
        ++calls_;
        return stiffness_ * strain * strain;
    }
    int calls() const { return calls_; }

private:
    double stiffness_;
    mutable int calls_ = 0;
};

class Layered final : public Material {
public:
    explicit Layered(const Material& base) : base_(base) { layers_.push_back(std::make_unique<Spring>(5)); }
    double energy(double strain) const override { return base_.energy(2 * strain) + layers_[0]->energy(strain); }

private:
    const Material& base_;
    std::vector<std::unique_ptr<Material>> layers_;
};

inline double stored(double x, const Material& material) { return material.energy(x); }

inline double elapsed = 0;
inline const std::vector<double> gains = {2, 3};

struct Solver {
    std::string name;
    std::vector<double> history;
    static inline int steps = 0;

    double advance(double dt) {
        name += "!";
        elapsed += dt;
        ++steps;
        history.push_back(history.back() * dt * gains[1]);
        return history.back() + elapsed;
    }
};

inline double weighted(const std::map<std::string, double>& table) { return table.at("a") * std::exp(table.at("b")); }

inline double failing(double x, std::vector<double>& log) {
    log.push_back(x * x);
    throw std::range_error("at " + std::to_string(x));
}

inline void scale_by(const double& factor, std::vector<double>& values) {
    for (double& value : values) value *= factor;
}

inline double guarded(double x, int which) {
    std::vector<double> shapes = {2};
    shapes.push_back(x);
    std::mt19937 engine(1);
    return x * (std::gamma_distribution<double>(shapes[which], 1)(engine) > 0 ? 1 : 0);
}

struct Cursor {
    std::vector<double> values;
    const double* at;
};

inline double pointed(double x, Cursor& cursor) {
    cursor.at = cursor.values.data() + 1;
    return x * *cursor.at;
}

void disturb();

inline double disturbed(double x, const double* weight) {
    const double first = x * *weight;
    disturb();
    return first * *weight;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

double hidden = 2;
void disturb() { ++hidden; }

struct Unseen : Material {
    double energy(double strain) const override { return strain; }
};

int main() {
    using test::at;
    using test::expect_all;
    using test::throws;
    const Spring spring(3);
    expect_all("virtual call", at(stored_grad, 2, spring), {12, 12});
    expect_all("nested objects", at(stored_grad, 2, Layered(spring)), {68, 68});
    test::expect("a mutable member is written back", spring.calls() == 2);
    test::expect("an unknown class is reported", throws<std::domain_error>([] { at(stored_grad, 2, Unseen()); }));

    Solver solver = {"s", {5}};
    double d_dt = 0;
    test::expect_near("method", advance_grad(solver, 2, d_dt), 32);
    test::expect_near("method", d_dt, 16);
    test::expect("state", solver.name == "s!" && solver.history.size() == 2 && elapsed == 2 && Solver::steps == 1);
    Solver d_solver = {"", {7, 0, 1}};
    d_dt = 0;
    advance_vjp(solver, 2, d_solver, d_dt, 1);
    expect_all("output that grows", d_solver.history, {7, 12, 0});
    test::expect_near("output that grows", d_dt, 181);

    std::map<std::string, double> d_table = {{"a", 0}, {"b", 0}};
    weighted_grad({{"a", 3}, {"b", 0}}, d_table);
    expect_all("map", {d_table["a"], d_table["b"]}, {1, 3});

    std::vector<double> log;
    test::expect("an exception passes", throws<std::range_error>([&] { at(failing_grad, 3, log); }));
    expect_all("what it wrote first stays", log, {9});

    std::vector<double> values = {2, 3}, d_values = {1, 1};
    scale_by_vjp(values[0], values, d_values[0], d_values);
    expect_all("a reference into a vector", values, {4, 12});
    expect_all("a reference into a vector", d_values, {16, 4});

    expect_all("a passive parameter", at(guarded_grad, 3, 0), {3, 1});
    test::expect("an active one is reported", throws<std::domain_error>([] { at(guarded_grad, 3, 1); }));
    Cursor cursor = {{2, 3}, nullptr};
    expect_all("a pointer into the caller's vector", at(pointed_grad, 2, cursor), {6, 3});
    test::expect("it leads to the original", cursor.at == &cursor.values[1]);

    const double steady = 2;
    expect_all("code without a body", at(disturbed_grad, 3, &steady), {12, 4});
    test::expect("its change is reported", throws<std::domain_error>([] { at(disturbed_grad, 3, &hidden); }));
    return test::verdict();
}
#endif
