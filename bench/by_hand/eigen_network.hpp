// One matrix product back for each operand that has a derivative.
#include "../workloads/eigen_network.hpp"

inline double f_grad(const double* x, const Data& data, double* d_x) {
    using Eigen::MatrixXd, Eigen::VectorXd;
    const auto first = MatrixXd::Map(x, data.hidden, data.inputs.rows());
    const auto second = MatrixXd::Map(x + first.size() + data.hidden, data.targets.rows(), data.hidden);
    MatrixXd layer = first * data.inputs;
    layer.colwise() += VectorXd::Map(x + first.size(), data.hidden);
    layer = (1.0 + (-layer.array()).exp()).inverse();
    const MatrixXd miss = second * layer - data.targets;

    MatrixXd::Map(d_x + first.size() + data.hidden, second.rows(), second.cols()).noalias() +=
        2 * miss * layer.transpose();
    MatrixXd d_layer = 2 * second.transpose() * miss;
    d_layer.array() *= layer.array() * (1 - layer.array());
    VectorXd::Map(d_x + first.size(), data.hidden) += d_layer.rowwise().sum();
    MatrixXd::Map(d_x, first.rows(), first.cols()).noalias() += d_layer * data.inputs.transpose();
    return miss.squaredNorm();
}
