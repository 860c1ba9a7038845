#include "ir/matrix_rules.h"

#include <algorithm>
#include <array>

namespace adjoin::ir {
namespace {

constexpr std::string_view products = "matrices/products.hpp";
constexpr std::string_view factors = "matrices/factors.hpp";
constexpr std::string_view spectral = "matrices/spectral.hpp";
constexpr std::string_view blas = "blas.hpp";
constexpr std::string_view lapacke = "lapacke.hpp";

constexpr auto rules = std::to_array<MatrixRule>({
    {"copy", "og", "", products},
    {"keep", "g", "", products, true},
    {"clear", "o", "", products},
    {"multiply", "oII", "", products},
    {"add_product", "uII", "", products},
    {"subtract_product", "uII", "", products},
    {"add_adjoint", "ugg", "", products},
    {"subtract_adjoint", "ugg", "", products},
    {"solve_triangular", "IU", "solve_triangular_reverse", "matrices/triangular.hpp", false, true},
    {"cholesky", "U", "cholesky_reverse", "matrices/cholesky.hpp"},
    {"abandon", "u", "abandon_reverse", "matrices/cholesky.hpp"},
    {"factor", "gs", "", factors, true},
    {"factor_sparse", "gssppss", "", "matrices/sparse.hpp", true},
    {"solve", "hiIO", "solve_reverse", factors},
    {"solve_from", "hiIgO", "solve_reverse", "matrices/sparse.hpp"},
    {"determinant", "hio", "determinant_reverse", factors},
    {"log_abs_determinant", "hio", "log_abs_determinant_reverse", factors},
    {"pivots", "hio", "pivots_reverse", factors},
    {"symmetric_eigen", "iOO", "symmetric_eigen_reverse", spectral},
    {"singular_values", "iOOO", "singular_values_reverse", spectral},
    {"blas::copy", "og", "", blas},
    {"blas::keep", "g", "", blas, true},
    {"blas::clear", "o", "", blas},
    {"blas::multiply", "oII", "", blas},
    {"blas::add_product", "uII", "", blas},
    {"blas::subtract_product", "uII", "", blas},
    {"blas::add_adjoint", "ugg", "", blas},
    {"blas::subtract_adjoint", "ugg", "", blas},
    {"blas::norm", "IO", "blas::norm_reverse", blas},
    {"blas::solve_triangular", "IhhU", "blas::solve_triangular_reverse", blas},
    {"blas::has_nan", "gss", "", lapacke},
    {"blas::cholesky", "U", "blas::cholesky_reverse", lapacke},
    {"blas::abandon", "u", "blas::abandon_reverse", lapacke},
    {"blas::factor_lu", "UO", "blas::factor_lu_reverse", lapacke},
    {"blas::solve_lu", "UOU", "blas::solve_lu_reverse", lapacke},
});

}  // namespace

const MatrixRule* find_matrix_rule(std::string_view name) {
    const auto* found = std::ranges::find(rules, name, &MatrixRule::name);
    return found == rules.end() ? nullptr : found;
}

std::vector<MatrixArgument> matrix_arguments(const Op* op) {
    std::vector<MatrixArgument> arguments;
    std::size_t position = 0;
    for (const char letter : op->roles) {
        const auto role = static_cast<Role>(letter);
        const bool is_single = role == Role::Setting || role == Role::Handle || role == Role::Indices;
        const std::size_t count = is_single ? 1 : view_operands;
        arguments.push_back({role, position, std::span(op->operands).subspan(position, count)});
        position += count;
    }
    return arguments;
}

}  // namespace adjoin::ir
