// Which singular vectors to ask of one of Eigen's solvers.
#pragma once

#include <Eigen/Core>

namespace adjoin::detail {

template <class Solver>
inline constexpr bool pivots_fully = false;
template <class Matrix>
inline constexpr bool pivots_fully<Eigen::JacobiSVD<Matrix, Eigen::FullPivHouseholderQRPreconditioner>> = true;

/// Thin vectors, unless full ones are wanted or are all that the solver offers.
template <class Solver>
unsigned svd_options(bool wants_full_u, bool wants_full_v) {
    constexpr bool is_always_full = Solver::MatrixType::ColsAtCompileTime != Eigen::Dynamic || pivots_fully<Solver>;
    const unsigned u = is_always_full || wants_full_u ? Eigen::ComputeFullU : Eigen::ComputeThinU;
    const unsigned v = is_always_full || wants_full_v ? Eigen::ComputeFullV : Eigen::ComputeThinV;
    return u | v;
}

}  // namespace adjoin::detail
