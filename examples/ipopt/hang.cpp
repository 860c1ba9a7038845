// Finds the shape of a hanging chain with Ipopt, from a generated gradient, sparse Jacobian and sparse Hessian.
#include <IpIpoptApplication.hpp>
#include <IpTNLP.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>
#include <vector>

#include "energy_grad.hpp"
#include "lagrangian_hessian.hpp"
#include "squared_lengths_jacobian.hpp"

namespace {

/// The entries that Ipopt wants of a matrix: all of a Jacobian, and the lower triangle of a Hessian.
struct Entries {
    std::vector<int> rows, columns, places;

    Entries() = default;
    Entries(const adjoin::Sparse& matrix, bool only_lower) {
        for (int row = 0; row < matrix.rows(); ++row) {
            for (int place = matrix.starts()[row]; place < matrix.starts()[row + 1]; ++place) {
                if (only_lower && matrix.indices()[place] > row) break;
                rows.push_back(row);
                columns.push_back(matrix.indices()[place]);
                places.push_back(place);
            }
        }
    }

    int count() const { return static_cast<int>(places.size()); }

    void write_pattern(int* to_rows, int* to_columns) const {
        std::copy(rows.begin(), rows.end(), to_rows);
        std::copy(columns.begin(), columns.end(), to_columns);
    }

    void write_values(const adjoin::Sparse& matrix, double* values) const {
        for (const int place : places) *values++ = matrix.values()[place];
    }
};

/// The least energy at which no link is stretched.
class HangingChain : public Ipopt::TNLP {
public:
    HangingChain(const Chain& chain, std::vector<double> start)
        : chain_(chain), joints_(std::move(start)), squares_(chain.links), unused_gradient_(joints_.size()) {
        // Ipopt asks for the patterns first. They do not depend on values, so any point and multipliers will do.
        const std::vector<double> multipliers(chain.links);
        update_jacobian(joints_.data());
        update_hessian(joints_.data(), 1, multipliers.data());
        jacobian_.keep_pattern();
        hessian_.keep_pattern();
        jacobian_entries_ = Entries(jacobian_, false);
        hessian_entries_ = Entries(hessian_, true);
    }

    const std::vector<double>& joints() const { return joints_; }
    const adjoin::Sparse& jacobian() const { return jacobian_; }
    const adjoin::Sparse& hessian() const { return hessian_; }

    bool get_nlp_info(int& n, int& m, int& in_jacobian, int& in_hessian, IndexStyleEnum& style) override {
        n = chain_.unknowns();
        m = chain_.links;
        in_jacobian = jacobian_entries_.count();
        in_hessian = hessian_entries_.count();
        style = C_STYLE;
        return true;
    }

    bool get_bounds_info(int n, double* x_low, double* x_high, int m, double* g_low, double* g_high) override {
        const double unbounded = 1e20;
        std::fill_n(x_low, n, -unbounded);
        std::fill_n(x_high, n, unbounded);
        std::fill_n(g_low, m, -unbounded);
        std::fill_n(g_high, m, 1.0);
        return true;
    }

    bool get_starting_point(int /*n*/, bool /*wants_x*/, double* x, bool wants_z, double* /*z_low*/, double* /*z_high*/,
                            int /*m*/, bool wants_multipliers, double* /*multipliers*/) override {
        std::copy(joints_.begin(), joints_.end(), x);
        return !wants_z && !wants_multipliers;
    }

    bool eval_f(int /*n*/, const double* x, bool /*is_new*/, double& value) override {
        value = energy(chain_, x);
        return true;
    }

    bool eval_grad_f(int n, const double* x, bool /*is_new*/, double* gradient) override {
        std::fill_n(gradient, n, 0.0);
        energy_grad(chain_, x, gradient);
        return true;
    }

    bool eval_g(int /*n*/, const double* x, bool /*is_new*/, int /*m*/, double* g) override {
        squared_lengths(chain_, x, g);
        return true;
    }

    bool eval_jac_g(int /*n*/, const double* x, bool /*is_new*/, int /*m*/, int /*count*/, int* rows, int* columns,
                    double* values) override {
        if (values) {
            update_jacobian(x);
            jacobian_entries_.write_values(jacobian_, values);
        } else {
            jacobian_entries_.write_pattern(rows, columns);
        }
        return true;
    }

    bool eval_h(int /*n*/, const double* x, bool /*is_new*/, double energy_weight, int /*m*/, const double* multipliers,
                bool /*are_new*/, int /*count*/, int* rows, int* columns, double* values) override {
        if (values) {
            update_hessian(x, energy_weight, multipliers);
            hessian_entries_.write_values(hessian_, values);
        } else {
            hessian_entries_.write_pattern(rows, columns);
        }
        return true;
    }

    void finalize_solution(Ipopt::SolverReturn /*status*/, int n, const double* x, const double* /*z_low*/,
                           const double* /*z_high*/, int /*m*/, const double* /*g*/, const double* /*multipliers*/,
                           double /*value*/, const Ipopt::IpoptData* /*data*/,
                           Ipopt::IpoptCalculatedQuantities* /*quantities*/) override {
        joints_.assign(x, x + n);
    }

private:
    void update_jacobian(const double* x) { squared_lengths_sparse_jacobian(chain_, x, squares_.data(), jacobian_); }

    void update_hessian(const double* x, double energy_weight, const double* multipliers) {
        lagrangian_sparse_hessian(chain_, x, energy_weight, multipliers, unused_gradient_.data(), hessian_);
    }

    Chain chain_;
    std::vector<double> joints_, squares_, unused_gradient_;
    adjoin::Sparse jacobian_, hessian_;
    Entries jacobian_entries_, hessian_entries_;
};

/// The far end of each link, by statics: all have the same horizontal pull, and each joint adds one to the vertical.
std::vector<double> exact_shape(int links, double pull) {
    std::vector<double> ends;
    double x = 0;
    double y = 0;
    for (int i = 0; i < links; ++i) {
        const double angle = std::atan2(i - (links - 1) / 2.0, pull);
        x += std::cos(angle);
        y += std::sin(angle);
        ends.insert(ends.end(), {x, y});
    }
    return ends;
}

void describe(const char* name, const adjoin::Sparse& matrix) {
    std::printf("The %s is %d by %d, with %zu entries from %zu sweeps.\n", name, matrix.rows(), matrix.columns(),
                matrix.values().size(), matrix.sweeps());
}

}  // namespace

int main() {
    const int links = 200;
    const std::vector<double> exact = exact_shape(links, 50);
    const Chain chain{links, exact[2 * links - 2]};
    std::vector<double> straight;
    for (int i = 1; i < links; ++i) straight.insert(straight.end(), {chain.span * i / links, 0.0});

    const Ipopt::SmartPtr<HangingChain> problem = new HangingChain(chain, straight);
    const Ipopt::SmartPtr<Ipopt::IpoptApplication> solver = IpoptApplicationFactory();
    solver->Options()->SetIntegerValue("print_level", 0);
    // Newton's method needs far fewer, so this fails a wrong Hessian, which would only slow the solver down.
    solver->Options()->SetIntegerValue("max_iter", 50);
    const bool solved = solver->Initialize() == Ipopt::Solve_Succeeded &&
                        solver->OptimizeTNLP(Ipopt::GetRawPtr(problem)) == Ipopt::Solve_Succeeded;

    describe("Jacobian", problem->jacobian());
    describe("Hessian", problem->hessian());
    const std::vector<double>& found = problem->joints();
    std::printf("The middle hangs at %.5f, and by statics at %.5f.\n", found[links - 1], exact[links - 1]);
    const bool matches = solved && std::equal(found.begin(), found.end(), exact.begin(),
                                              [](double a, double b) { return std::abs(a - b) < 1e-5; });
    std::printf("The shape %s.\n", matches ? "is right" : "is WRONG");
    return matches ? 0 : 1;
}
