// Note [Matrix operations]
// A `matrix` operation applies one rule of the runtime's to whole matrices in memory. Each matrix is a view of five
// operands: its first element, its rows and columns, and the steps from one row, and one column, to the next. The
// operation's roles say what it does with each argument, and that is all that the analyses know of it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/ir.h"

namespace adjoin::ir {

enum class Role : char {
    Setting = 's',     ///< A number without a derivative.
    Handle = 'h',      ///< The same, but the reverse takes it too.
    Indices = 'p',     ///< A pointer to integers that are read.
    Passive = 'g',     ///< A view that is read, and has no derivative.
    Transposed = 't',  ///< The same, as its transpose.
    Input = 'i',       ///< A view that is read.
    KeptInput = 'I',   ///< The same, and the reverse reads it too.
    Output = 'o',      ///< A view that is overwritten.
    KeptOutput = 'O',
    Updated = 'u',  ///< A view that is read and written.
    KeptUpdated = 'U',
};

/// The runtime's function `name` takes the arguments of `roles`. `reverse` takes, in the same order, each handle, and
/// for each view with a derivative its values, if they are kept, and then its adjoints. The forward rule is a rule too,
/// whose name ends in `_tangent`. It takes each handle, and for each such view its values and then its tangents.
struct MatrixRule {
    std::string_view name;
    std::string_view roles;
    /// Empty for a product, whose reverse is products, and for what has no derivative.
    std::string_view reverse;
    /// The runtime's file that has both.
    std::string_view header;
    /// It takes the arena first, which owns its result.
    bool uses_arena = false;
    /// The reverse and the forward rule have the same template arguments.
    bool shares_template = false;
    /// Its template argument says whether it serves an hvp. See Note [One-sided tangents].
    bool is_one_sided = false;

    /// Its tangents may be null.
    bool is_tangent() const { return name.ends_with("_tangent"); }
    bool is_product() const { return reverse.empty() && roles.ends_with("II"); }
    /// It calls a user's own rule.
    bool is_users() const { return name.starts_with("rules::"); }
    /// The namespace of a rule that works without Eigen. Its views, copies and products are then from there too.
    std::string scope() const { return name.starts_with("blas::") ? "blas::" : is_users() ? "rules::" : ""; }
};

/// Null if there is none.
const MatrixRule* find_matrix_rule(std::string_view name);

struct MatrixArgument {
    Role role;
    /// Where its operands start.
    std::size_t position;
    std::span<Value* const> operands;

    bool is_view() const { return operands.size() > 1; }
    bool is_written() const { return std::string_view("oOuU").find(static_cast<char>(role)) != std::string_view::npos; }
    bool is_read() const {
        return is_view() ? role != Role::Output && role != Role::KeptOutput : role == Role::Indices;
    }
    bool has_derivative() const { return is_written() || role == Role::Input || role == Role::KeptInput; }
    bool is_kept() const { return role == Role::KeptInput || role == Role::KeptOutput || role == Role::KeptUpdated; }
    Value* first() const { return operands[0]; }
    Value* rows() const { return operands[1]; }
    Value* columns() const { return operands[2]; }
    Value* row_step() const { return operands[3]; }
    Value* column_step() const { return operands[4]; }
};

inline constexpr std::size_t view_operands = 5;

/// None for any other operation.
std::vector<MatrixArgument> matrix_arguments(const Op* op);

}  // namespace adjoin::ir
