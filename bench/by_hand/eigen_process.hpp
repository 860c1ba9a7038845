// The solve and the log determinant are reversed as matrix operations that reuse the factor.
#include "../workloads/eigen_process.hpp"

inline double f_grad(const double* x, const Data& data, double* d_x) {
    const int dims = int(data.sites.rows()), count = int(data.sites.cols());
    Eigen::MatrixXd shape = Eigen::MatrixXd::Zero(count, count);
    for (int j = 0; j < count; ++j)
        for (int i = j; i < count; ++i) {
            double distance = 0;
            for (int k = 0; k < dims; ++k) distance += x[k] * std::pow(data.sites(k, i) - data.sites(k, j), 2);
            shape(i, j) = std::exp(-distance);
        }
    const Eigen::LLT<Eigen::MatrixXd> factor(x[dims] * shape + x[dims + 1] * Eigen::MatrixXd::Identity(count, count));
    const Eigen::VectorXd weights = factor.solve(data.readings);

    Eigen::MatrixXd d_kernel = factor.solve(Eigen::MatrixXd::Identity(count, count));
    d_kernel.noalias() -= weights * weights.transpose();
    d_kernel.diagonal() *= 0.5;
    d_x[dims + 1] += d_kernel.trace();
    for (int j = 0; j < count; ++j)
        for (int i = j; i < count; ++i) {
            const double d_scale = d_kernel(i, j) * shape(i, j);
            d_x[dims] += d_scale;
            for (int k = 0; k < dims; ++k)
                d_x[k] -= d_scale * x[dims] * std::pow(data.sites(k, i) - data.sites(k, j), 2);
        }
    return 0.5 * data.readings.dot(weights) + factor.matrixLLT().diagonal().array().log().sum();
}
