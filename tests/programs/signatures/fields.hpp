// --wrt names fields. Each has an adjoint of its own shape, and the other fields are constants.
// adjoin: -f energy --wrt params.spring.stiffness,params.mass,x
// adjoin: -f Model::misfit --wrt this.weights,this->offset,this.gain
// adjoin: -f attraction --wrt a.mass,b->spring
// adjoin: -f rescaled --wrt params.mass --emit grad,vjp
#pragma once
#include <vector>

struct Spring {
    double stiffness, rest;
};
struct Body {
    double mass;
};
struct Params : Body {
    Spring spring, other;
    int count;
};

inline double stretch(const Spring& spring, double x, int count) {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += spring.stiffness * (x - spring.rest) * (x - spring.rest);
    return sum;
}

inline double energy(double x, const Params& params) {
    const Params copy = params;
    return copy.mass * stretch(params.spring, x, params.count) + stretch(params.other, x, params.count) +
           stretch(copy.spring, 0, 1);
}

class Model {
public:
    Model(const double* offsets, const double& shared) : offset(offsets), gain(shared) {}
    double misfit(double t) const { return gain * (weights[0] * t + weights[1] * offset[1] + fixed); }
    double fixed = 7;

private:
    const double* offset;
    std::vector<double> weights{2, 3};
    const double& gain;
};

inline double attraction(Params a, const Params* b) { return a.mass * b[0].mass * b->spring.rest + b[1].spring.rest; }

inline double rescaled(Params& params) {
    params.mass *= params.mass;
    return params.mass * params.spring.rest;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    Params params{{2}, {3, 1}, {5, 2}, 2};
    double d_x = 0, d_mass = 0, d_stiffness = 0;
    test::expect_near("energy", energy_grad(4, params, d_x, d_mass, d_stiffness), 2 * 54 + 40 + 3);
    test::expect_all("fields in their order", {d_x, d_mass, d_stiffness}, {2 * 36 + 40, 54, 2 * 18 + 1});

    const double offsets[] = {0, 5}, gain = 2;
    double d_offsets[2] = {}, d_gain = 0;
    std::vector<double> d_weights(2);
    test::expect_near("misfit", misfit_grad(Model(offsets, gain), 4, d_offsets, d_weights, d_gain), 60);
    test::expect_all("pointer, vector and reference", {d_offsets[0], d_offsets[1], d_weights[0], d_weights[1], d_gain},
                     {0, 6, 8, 10, 30});

    const Params pair[] = {params, params};
    Spring d_spring{};
    d_mass = 0;
    attraction_grad(params, pair, d_mass, d_spring);
    test::expect_all("only the first of an array", {d_mass, d_spring.stiffness, d_spring.rest}, {2, 0, 4});

    d_mass = 0;
    test::expect_near("rescaled", rescaled_grad(params, d_mass), 4);
    test::expect_all("a field that is overwritten", {d_mass, params.mass}, {4, 4});
    Params d_params{};
    rescaled_vjp(params, d_params, 1);
    test::expect_all("an output has one adjoint", {d_params.mass, d_params.spring.rest}, {8, 16});
    return test::verdict();
}
#endif
