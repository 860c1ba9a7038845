// The caller's matrices, views and rotations get twins for one call.
// adjoin: -f Model::energy --wrt this,loads --fallback=always
// adjoin: -f into --wrt a,left --emit vjp --fallback=always
#pragma once

#include <Eigen/Geometry>
#include <Eigen/SparseCore>
#include <vector>

struct Model {
    Eigen::Quaterniond turn;
    Eigen::Isometry2d pose;
    Eigen::Rotation2Dd twist;
    Eigen::SparseMatrix<double> stiffness;
    std::vector<Eigen::Vector2d, Eigen::aligned_allocator<Eigen::Vector2d>> points;

    double energy(const Eigen::Array<double, 2, Eigen::Dynamic, Eigen::RowMajor>& loads) const {
        const Eigen::Vector2d moved = twist * (pose * points[0]);
        return turn.x() * turn.w() * moved.dot(stiffness * moved) + (loads.row(0) * loads.row(1)).sum() * loads(0, 2);
    }
};

inline Eigen::VectorXd into(Eigen::MatrixXd a, const Eigen::Ref<const Eigen::MatrixXd>& left,
                            Eigen::Map<const Eigen::VectorXd> right, Eigen::MatrixXd& scaled,
                            Eigen::Ref<Eigen::VectorXd, 0, Eigen::InnerStride<>> sums) {
    a.row(0) *= left(1, 0);
    scaled = a.transpose();
    sums += a * right.head(3);
    return left.col(1) * right(4);
}

#ifdef DERIVATIVES
#include <stdexcept>

#include DERIVATIVES
#include "differences.hpp"

template <class Function, class Input, class Adjoint>
void expect_slopes(const std::string& what, Function f, Input&& input, const Adjoint& adjoint) {
    for (Eigen::Index j = 0; j < input.cols(); ++j)
        for (Eigen::Index i = 0; i < input.rows(); ++i)
            test::expect_near(what, adjoint(i, j), test::slope_of(f, input(i, j)), test::differences_tolerance);
}

void check_members() {
    using Loads = Eigen::Array<double, 2, Eigen::Dynamic, Eigen::RowMajor>;
    Model model = {{0.5, -0.1, 0.7, 0.2}, Eigen::Isometry2d::Identity(), Eigen::Rotation2Dd(0.3), {2, 2}, {{1, 2}}};
    model.stiffness.insert(1, 0) = 3;
    model.stiffness.insert(1, 1) = -2;
    Model d_model = {{0, 0, 0, 0}, Eigen::Isometry2d(Eigen::Matrix3d::Zero()), Eigen::Rotation2Dd(0),
                     0 * model.stiffness, {{0, 0}}};
    Loads loads{{1, 2, 3}, {-4, 5, 0.5}}, d_loads = Loads::Zero(2, 3);
    const auto f = [&] { return model.energy(loads); };
    test::expect_near("energy", energy_grad(model, loads, d_model, d_loads), f());
    expect_slopes("array by rows", f, loads, d_loads);
    expect_slopes("quaternion", f, model.turn.coeffs(), d_model.turn.coeffs());
    expect_slopes("transform", f, model.pose.affine(), d_model.pose.affine());
    expect_slopes("element", f, model.points[0], d_model.points[0]);
    expect_slopes("angle", f, Eigen::Matrix<double, 1, 1>::Map(&model.twist.angle()),
                  Eigen::Matrix<double, 1, 1>(d_model.twist.angle()));
    test::expect_near("sparse", d_model.stiffness.coeff(1, 0), test::slope_of(f, model.stiffness.coeffRef(1, 0)), 1e-7);

    Loads empty;
    bool is_rejected = false;
    try {
        energy_grad(model, loads, d_model, empty);
    } catch (const std::invalid_argument&) {
        is_rejected = true;
    }
    test::expect("an adjoint that is too small", is_rejected);
}

// `right` views the memory of `left`, but has no adjoint.
void check_views_and_outputs() {
    using Eigen::MatrixXd, Eigen::VectorXd;
    MatrixXd a{{1, 2, 3}, {4, 5, 7}}, whole{{2, -1}, {3, 0.5}, {-2, 4}}, scaled, rows = MatrixXd::Ones(2, 2);
    const MatrixXd fixed = whole, weights{{1, -2}, {3, 5}, {0.5, 7}};
    const Eigen::Vector2d seed(3, -1);
    MatrixXd d_a = MatrixXd::Zero(2, 3), d_whole = MatrixXd::Zero(3, 2), d_scaled = weights, d_rows{{0, 0}, {2, -3}};
    const VectorXd result = into_vjp(a, whole.topRows(2), {whole.data(), 5}, scaled, rows.row(1), d_a,
                                     d_whole.topRows(2), d_scaled, d_rows.row(1), seed);
    test::expect("result", result == Eigen::Vector2d(-0.5, 0.25));
    test::expect("resized output", scaled == MatrixXd{{3, 4}, {6, 5}, {9, 7}} && d_scaled.isZero());
    test::expect("output with a stride", rows == MatrixXd{{1, 1}, {7, 10}} && d_rows == MatrixXd{{0, 0}, {2, -3}});
    const auto f = [&] {
        rows.setOnes();
        const double first = seed.dot(into(a, whole.topRows(2), {fixed.data(), 5}, scaled, rows.row(1)));
        return first + scaled.cwiseProduct(weights).sum() + 2 * rows(1, 0) - 3 * rows(1, 1);
    };
    expect_slopes("by value", f, a, d_a);
    expect_slopes("block", f, whole, d_whole);
}

int main() {
    check_members();
    check_views_and_outputs();
    return test::verdict();
}
#endif
