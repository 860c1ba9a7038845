// Eigen's types as parameters, results, members and elements.
// adjoin: -f misfit --wrt weights,bias --fallback=none
// adjoin: -f views --wrt block,mapped --emit grad,hvp --fallback=none
// adjoin: -f transformed --wrt a,v --emit vjp,jvp --fallback=none
// adjoin: -f into --wrt a --emit vjp,jvp --fallback=none
// adjoin: -f Model::energy --wrt this --fallback=none
// adjoin: -f quadratic --wrt k,u --fallback=none
// adjoin: -f single --wrt a --fallback=none
// adjoin: -f stacked --wrt layers --fallback=none
// adjoin: -f 'generic<Eigen::VectorXd>' --wrt x --emit vjp --fallback=none
// adjoin: -f corner --wrt block --fallback=none
// adjoin: -f gained --wrt filter.gain --fallback=none
#pragma once
#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <Eigen/SparseCore>
#include <vector>

using Eigen::MatrixXd, Eigen::VectorXd;

struct Samples {
    std::vector<VectorXd> inputs;
    Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor> targets;
    Eigen::LLT<Eigen::Matrix2d> noise;
};

inline double misfit(const MatrixXd& weights, Eigen::Vector2d bias, const Samples& samples) {
    std::vector<VectorXd> outputs;
    for (const VectorXd& input : samples.inputs) outputs.push_back(weights * input + bias);
    double sum = 0;
    for (std::size_t k = 0; k < outputs.size(); ++k)
        sum += samples.noise.matrixL().solve(outputs[k] - samples.targets.row(k).transpose()).squaredNorm();
    return sum;
}

inline double views(const Eigen::Ref<const MatrixXd>& block, Eigen::Map<const VectorXd> mapped) {
    return (block * mapped).squaredNorm();
}

inline VectorXd transformed(MatrixXd a, const VectorXd& v) {
    a.row(0) *= v(1);
    return a * v;
}

inline void into(const MatrixXd& a, MatrixXd& gram, Eigen::Ref<VectorXd> sums) {
    gram = a.transpose() * a;
    sums.noalias() += a * a.row(0).transpose();
}

struct Model {
    Eigen::Quaterniond turn;
    Eigen::Isometry3d pose;
    std::vector<Eigen::Vector3d> points;

    double energy() const {
        double sum = 0;
        for (const Eigen::Vector3d& point : points) sum += (turn * point - pose * point).squaredNorm();
        return sum;
    }
};

inline double quadratic(const Eigen::SparseMatrix<double>& k, const VectorXd& u) { return u.dot(k * u); }

inline float single(const Eigen::MatrixXf& a) { return (a * a.transpose()).array().tanh().sum(); }

inline double stacked(const std::vector<MatrixXd>& layers) { return (layers[1] * layers[0]).trace(); }

template <class Derived>
void generic(const Eigen::MatrixBase<Derived>& x, Eigen::MatrixBase<Derived>& y) {
    y(0) = x.squaredNorm();
    y(1) *= x(0);
}

inline double corner(const Eigen::Block<MatrixXd>& block) { return block.squaredNorm(); }

struct Filter {
    VectorXd state, gain;
};
inline double gained(const Filter& filter) { return filter.gain.dot(filter.state); }

#ifdef DERIVATIVES
#include <stdexcept>

#include DERIVATIVES
#include "differences.hpp"

inline MatrixXd filled(int rows, int columns, double phase) {
    return MatrixXd::NullaryExpr(rows, columns, [=](Eigen::Index i, Eigen::Index j) {
        return std::sin(phase + 1.3 * double(i) + 0.7 * double(j * (i + 1)));
    });
}

template <class Function, class Input, class Adjoint>
void expect_slopes(const std::string& what, Function f, Input&& input, const Adjoint& adjoint) {
    for (Eigen::Index j = 0; j < input.cols(); ++j)
        for (Eigen::Index i = 0; i < input.rows(); ++i)
            test::expect_near(what, adjoint(i, j), test::slope_of(f, input(i, j)), test::differences_tolerance);
}

void check_parameters() {
    MatrixXd weights = filled(2, 3, 0), d_weights = MatrixXd::Zero(2, 3);
    Eigen::Vector2d bias(0.2, -0.1), d_bias(0, 0);
    const Samples samples = {{filled(3, 1, 1), filled(3, 1, 2), filled(3, 1, 3)}, filled(3, 2, 4),
                             Eigen::Matrix2d{{2, 0.5}, {0.5, 1}}.llt()};
    const auto f = [&] { return misfit(weights, bias, samples); };
    test::expect_near("misfit", misfit_grad(weights, bias, samples, d_weights, d_bias), f());
    expect_slopes("weights", f, weights, d_weights);
    expect_slopes("bias", f, bias, d_bias);
    MatrixXd empty;
    test::expect("an adjoint of another size", test::throws<std::invalid_argument>([&] { misfit_grad(weights, bias, samples, empty, d_bias); }));
}

void check_views() {
    MatrixXd whole = filled(4, 4, 0), d_whole = MatrixXd::Zero(4, 4), dense = MatrixXd::Zero(2, 3);
    VectorXd v = filled(3, 1, 1), d_v = VectorXd::Zero(3);
    const Eigen::Map<const VectorXd> mapped(v.data(), 3);
    views_grad(whole.block(1, 1, 2, 3), mapped, d_whole.block(1, 1, 2, 3), {d_v.data(), 3});
    const auto f = [&] { return views(whole.block(1, 1, 2, 3), mapped); };
    expect_slopes("block", f, whole, d_whole);
    expect_slopes("mapped", f, v, d_v);
    auto part = whole.block(1, 1, 2, 3), packed = dense.block(0, 0, 2, 3);
    test::expect("a block with other strides", test::throws<std::invalid_argument>([&] { corner_grad(part, packed); }));
    test::expect("an adjoint with other strides",
                 test::throws<std::invalid_argument>([&] { views_grad(whole.block(1, 1, 2, 3), mapped, dense, {d_v.data(), 3}); }));
}

void check_results() {
    MatrixXd a = filled(2, 3, 0), d_a = MatrixXd::Zero(2, 3);
    VectorXd v = filled(3, 1, 1), d_v = VectorXd::Zero(3);
    const VectorXd seed = filled(2, 1, 2);
    test::expect("result", transformed_vjp(a, v, d_a, d_v, seed).isApprox(transformed(a, v)));
    const auto weighed = [&] { return seed.dot(transformed(a, v)); };
    expect_slopes("by value", weighed, a, d_a);
    expect_slopes("vector", weighed, v, d_v);

    const MatrixXd weights = filled(3, 3, 3);
    MatrixXd gram, d_gram = weights;
    VectorXd sums = VectorXd::Ones(2), d_sums = seed;
    d_a.setZero();
    into_vjp(a, gram, sums, d_a, d_gram, d_sums);
    test::expect("resized output", gram.rows() == 3 && gram.isApprox(a.transpose() * a));
    test::expect("consumed and passed on", d_gram.isZero() && d_sums == seed);
    const auto outputs = [&] {
        sums.setOnes();
        into(a, gram, sums);
        return gram.cwiseProduct(weights).sum() + sums.dot(seed);
    };
    expect_slopes("outputs", outputs, a, d_a);
}

void check_tangents() {
    const MatrixXd a = filled(2, 3, 0), direction = filled(2, 3, 4);
    const VectorXd v = filled(3, 1, 1);
    MatrixXd dot_a = direction, gram, dot_gram = filled(3, 3, 6);
    VectorXd dot_v = filled(3, 1, 5), dot_result;
    test::expect("the result of a jvp", transformed_jvp(a, v, dot_a, dot_v, dot_result).isApprox(transformed(a, v)));
    test::expect("the tangent of a copy is left alone", dot_a == direction);
    double t = 0;
    for (int i = 0; i < 2; ++i)
        test::expect_near("the tangent of a result", dot_result(i), test::slope_of([&] { return transformed(a + t * direction, v + t * dot_v)(i); }, t),
                          test::differences_tolerance);

    VectorXd sums = VectorXd::Ones(2), dot_sums = VectorXd::Ones(2);
    into_jvp(a, gram, sums, dot_a, dot_gram, dot_sums);
    test::expect("the tangent of a resized output", dot_gram.isApprox(direction.transpose() * a + a.transpose() * direction));
    test::expect("that of a view", dot_sums.isApprox(VectorXd::Ones(2) + direction * a.row(0).transpose() + a * direction.row(0).transpose()));

    MatrixXd d_a = MatrixXd::Zero(2, 3), hv_a = d_a;
    VectorXd d_v = VectorXd::Zero(3), hv_v = d_v;
    views_hvp(a, {v.data(), 3}, dot_a, {dot_v.data(), 3}, d_a, {d_v.data(), 3}, hv_a, {hv_v.data(), 3});
    const VectorXd y = a * v, dot_y = direction * v + a * dot_v;
    test::expect("an hvp by views", hv_a.isApprox(2 * (dot_y * v.transpose() + y * dot_v.transpose())) &&
                                        hv_v.isApprox(2 * (direction.transpose() * y + a.transpose() * dot_y)));
}

void check_members() {
    Model model = {{0.5, -0.1, 0.7, 0.2}, Eigen::Isometry3d::Identity(), {{1, 2, 3}, {0, -1, 0.5}}};
    Model d_model = {{0, 0, 0, 0}, Eigen::Isometry3d(Eigen::Matrix4d::Zero()), {{0, 0, 0}, {0, 0, 0}}};
    energy_grad(model, d_model);
    const auto f = [&] { return model.energy(); };
    expect_slopes("quaternion", f, model.turn.coeffs(), d_model.turn.coeffs());
    expect_slopes("transform", f, model.pose.matrix(), d_model.pose.matrix());
    expect_slopes("element", f, model.points[1], d_model.points[1]);
    const std::vector<MatrixXd> layers = {filled(2, 3, 0), filled(3, 2, 1)};
    std::vector<MatrixXd> d_layers = {MatrixXd::Zero(2, 3), MatrixXd()};
    test::expect("an empty adjoint", test::throws<std::out_of_range>([&] { stacked_grad(layers, d_layers); }));
    d_layers[1].setZero(3, 2);
    stacked_grad(layers, d_layers);
    const Filter filter = {Eigen::Vector2d(1, 2), Eigen::Vector2d(3, 4)};
    VectorXd d_gain;
    test::expect("an empty adjoint of a field", test::throws<std::out_of_range>([&] { gained_grad(filter, d_gain); }));
    gained_grad(filter, d_gain.setZero(2));
    test::expect("a field", d_gain == filter.state);
    test::expect("layers", d_layers[0] == layers[1].transpose() && d_layers[1] == layers[0].transpose());
}

// The adjoint of a stored entry (i, j) is u(i) u(j).
void check_sparse() {
    const Eigen::SparseMatrix<double> k = MatrixXd{{2, 0, 1}, {0, 3, 0}, {-1, 4, 0}}.sparseView();
    Eigen::SparseMatrix<double> d_k = 0 * k;
    const VectorXd u = Eigen::Vector3d(1, 2, 3);
    VectorXd d_u = VectorXd::Zero(3);
    quadratic_grad(k, u, d_k, d_u);
    test::expect("stored entries", MatrixXd(d_k) == MatrixXd{{1, 0, 3}, {0, 4, 0}, {3, 6, 0}});
    test::expect("sparse factor", d_u == k * u + k.transpose() * u);
    Eigen::SparseMatrix<double> roomy = k;
    roomy.reserve(Eigen::VectorXi::Constant(3, 2));
    test::expect("entries in other places", test::throws<std::invalid_argument>([&] { quadratic_grad(roomy, u, d_k, d_u); }));
}

void check_bases() {
    const VectorXd x = Eigen::Vector2d(2, 3);
    VectorXd y = Eigen::Vector2d(4, 5), d_x = VectorXd::Zero(2), d_y = Eigen::Vector2d(1, 10);
    generic_vjp(x, y, d_x, d_y);
    test::expect("bases", y == Eigen::Vector2d(13, 10) && d_x == Eigen::Vector2d(54, 6) && d_y == Eigen::Vector2d(0, 20));
}

void check_single_precision() {
    const MatrixXd a = filled(2, 3, 0), slopes = 1 - (a * a.transpose()).array().tanh().square();
    Eigen::MatrixXf d_a = Eigen::MatrixXf::Zero(2, 3);
    single_grad(a.cast<float>(), d_a);
    test::expect("float", d_a.cast<double>().isApprox(2 * slopes * a, 1e-5));
}

int main() {
    check_parameters();
    check_views();
    check_results();
    check_tangents();
    check_members();
    check_sparse();
    check_bases();
    check_single_precision();
    return test::verdict();
}
#endif
