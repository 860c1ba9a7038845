// Recovers a camera's lens from photographs of a known grid, with Ceres and generated Jacobians.
#include <ceres/autodiff_cost_function.h>
#include <ceres/problem.h>
#include <ceres/sized_cost_function.h>
#include <ceres/solver.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

#include "reproject_jacobian.hpp"

namespace {

using Lens = std::array<double, 3>;
using Pose = std::array<double, 6>;
using Point = std::array<double, 3>;

/// Ceres wants what Adjoin writes: a block by rows for each parameter, which is null if the parameter is constant.
class GeneratedCost : public ceres::SizedCostFunction<2, 3, 6, 3> {
public:
    explicit GeneratedCost(Pixel seen) : seen_(seen) {}

    bool Evaluate(const double* const* x, double* error, double** jacobians) const override {
        if (jacobians)
            reproject_jacobian(x[0], x[1], x[2], seen_, error, jacobians[0], jacobians[1], jacobians[2]);
        else
            reproject(x[0], x[1], x[2], seen_, error);
        return true;
    }

private:
    Pixel seen_;
};

struct Reprojection {
    Pixel seen;

    template <class Real>
    bool operator()(const Real* lens, const Real* pose, const Real* point, Real* error) const {
        reproject(lens, pose, point, seen, error);
        return true;
    }
};
using AutomaticCost = ceres::AutoDiffCostFunction<Reprojection, 2, 3, 6, 3>;

Pixel photograph(const Lens& lens, const Pose& pose, const Point& point) {
    double pixel[2];
    reproject(lens.data(), pose.data(), point.data(), {0, 0}, pixel);
    return {pixel[0], pixel[1]};
}

/// Knows the grid and the photographs, but neither the lens nor the poses that they were taken with.
Lens calibrate(const Lens& true_lens, const std::vector<Pose>& true_poses) {
    std::vector<Point> grid;
    for (int row = -3; row <= 3; ++row)
        for (int column = -3; column <= 3; ++column) grid.push_back({0.3 * column, 0.3 * row, 0});

    Lens lens = {500, 0, 0};
    std::vector<Pose> poses(true_poses.size(), {0, 0, 0, 0, 0, 2});
    ceres::Problem problem;
    for (Point& point : grid) {
        for (std::size_t view = 0; view < poses.size(); ++view)
            problem.AddResidualBlock(new GeneratedCost(photograph(true_lens, true_poses[view], point)), nullptr,
                                     lens.data(), poses[view].data(), point.data());
        problem.SetParameterBlockConstant(point.data());
    }

    ceres::Solver::Options options;
    options.linear_solver_type = ceres::DENSE_QR;
    options.parameter_tolerance = 1e-12;
    ceres::Solver::Summary summary;
    ceres::Solve(options, &problem, &summary);
    std::printf("%s\n", summary.BriefReport().c_str());
    return lens;
}

struct Trial {
    std::array<double, 2 + 6 + 12 + 6> numbers{};  ///< The error, and then the three blocks.
    double nanoseconds = INFINITY;

    /// Keeps the best time so far.
    void run(const ceres::CostFunction& cost, const Lens& lens, const Pose& pose) {
        const Point point = {0.4, -0.7, 0.1};
        const double* parameters[] = {lens.data(), pose.data(), point.data()};
        double* jacobians[] = {&numbers[2], &numbers[8], &numbers[20]};
        const int calls = 1000;
        const auto start = std::chrono::steady_clock::now();
        for (int call = 0; call < calls; ++call) cost.Evaluate(parameters, numbers.data(), jacobians);
        const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
        nanoseconds = std::min(nanoseconds, elapsed.count() / calls);
    }
};

/// Times both kinds of Jacobian, and says whether they agree.
bool compare_with_ceres(const Lens& lens, const Pose& pose) {
    const Pixel seen{120, -250};
    const GeneratedCost generated_cost(seen);
    const AutomaticCost automatic_cost(new Reprojection{seen});
    // Volatile, so that each call is virtual, as in the solver, and cannot be moved out of the timed loop.
    const ceres::CostFunction* volatile costs[] = {&generated_cost, &automatic_cost};
    Trial generated;
    Trial automatic;
    for (int round = 0; round < 50; ++round) {
        generated.run(*costs[0], lens, pose);
        automatic.run(*costs[1], lens, pose);
    }
    std::printf("One Jacobian takes %.0f ns generated, and %.0f ns by Ceres: a ratio of %.2f.\n", generated.nanoseconds,
                automatic.nanoseconds, generated.nanoseconds / automatic.nanoseconds);
    return std::equal(generated.numbers.begin(), generated.numbers.end(), automatic.numbers.begin(),
                      [](double a, double b) { return std::abs(a - b) < 1e-9; });
}

}  // namespace

int main() {
    const Lens truth = {640, -0.2, 0.05};
    const std::vector<Pose> poses = {
        {0.4, 0.1, 0.0, 0.1, -0.2, 2.2}, {-0.3, 0.4, 0.2, -0.2, 0.1, 2.5}, {0.1, -0.5, -0.3, 0.3, 0.2, 1.9}};
    const Lens found = calibrate(truth, poses);
    std::printf("       focal length  distortion\n");
    std::printf("found  %12.6f  %9.6f  %9.6f\n", found[0], found[1], found[2]);
    std::printf("true   %12.6f  %9.6f  %9.6f\n", truth[0], truth[1], truth[2]);
    const bool converged = std::hypot(found[0] - truth[0], found[1] - truth[1], found[2] - truth[2]) < 1e-6;
    const bool agree = compare_with_ceres(truth, poses[1]);
    std::printf("The calibration %s, and the Jacobians %s.\n", converged ? "converged" : "FAILED",
                agree ? "agree" : "DIFFER");
    return converged && agree ? 0 : 1;
}
