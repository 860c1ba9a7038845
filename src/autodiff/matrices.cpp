#include "autodiff/matrices.h"

#include <algorithm>

namespace adjoin::autodiff {
namespace {

using namespace ir;

Values joined(std::initializer_list<Values> views) {
    Values operands;
    for (const Values& view : views) operands.insert(operands.end(), view.begin(), view.end());
    return operands;
}

Values transposed(const Values& view) { return {view[0], view[2], view[1], view[4], view[3]}; }

/// For C = A B, the adjoint of A gains that of C times the transpose of B, and likewise for B.
void reverse_product(const Builder& builder, const Op* op, const std::vector<Values>& values,
                     const std::vector<Values>& adjoints) {
    const std::string scope = op->rule->scope();
    const std::string rule =
        scope + (op->rule->name.starts_with(scope + "subtract") ? "subtract_adjoint" : "add_adjoint");
    if (!adjoints[1].front()->is_constant())
        builder.matrix(rule, joined({adjoints[1], adjoints[0], values[2]}))->roles = "ugt";
    if (!adjoints[2].front()->is_constant())
        builder.matrix(rule, joined({adjoints[2], values[1], adjoints[0]}))->roles = "utg";
    if (op->rule->name == scope + "multiply") builder.matrix(scope + "clear", adjoints[0]);
}

}  // namespace

bool reverse_reads(const Op* op, std::size_t number, const analysis::Activity& activity) {
    const std::vector<MatrixArgument> arguments = matrix_arguments(op);
    return arguments[number].is_kept() &&
           (!op->rule->is_product() || activity.holds_active(arguments[3 - number].first()));
}

Values keep_copy(const Builder& builder, const Op* op, const MatrixArgument& view, bool may_repeat) {
    Values original(view.operands.begin(), view.operands.end());
    const bool is_by_rows = view.column_step()->equals(1) && !view.row_step()->equals(1);
    if (is_by_rows) original = transposed(original);
    const auto view_from = [&](Value* first) {
        first->hint = view.first()->name.empty() ? "saved" : "saved_" + view.first()->name;
        return Values{first, original[1], original[2], builder.module.integer(view.rows()->type, 1), original[1]};
    };
    Values copy;
    Op* save = nullptr;
    // Only `keep` hands on a null pointer.
    if (may_repeat || op->rule->is_tangent()) {
        save = builder.matrix(op->rule->scope() + "keep", original, view.first()->type);
        copy = view_from(save->result());
    } else {
        Value* count = builder.mul(view.rows(), view.columns());
        copy = view_from(builder.emit(Opcode::Reserve, {count}, view.first()->type)->result());
        save = builder.matrix(op->rule->scope() + "copy", joined({copy, original}));
    }
    save->note = "stores " + (view.first()->name.empty() ? "a matrix" : "'" + view.first()->name + "'") +
                 (may_repeat ? " whenever it has changed," : ",") + " because it may be overwritten or freed";
    save->source = builder.origin;
    return is_by_rows ? transposed(copy) : copy;
}

void reverse_matrix(const Builder& builder, const Op* op, const MatrixShadows& shadows,
                    const std::function<Value*(Value*)>& recover) {
    const std::vector<MatrixArgument> arguments = matrix_arguments(op);
    std::vector<Values> values(arguments.size());
    std::vector<Values> adjoints(arguments.size());
    Values operands;
    std::string roles;
    const auto pass = [&](Values& given, Role role) {
        for (Value*& value : given) operands.push_back(value = recover(value));
        if (!given.empty()) roles += static_cast<char>(role);
    };
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const bool is_handle = arguments[i].role == Role::Handle;
        values[i] = is_handle ? Values{arguments[i].first()} : shadows[i].values;
        pass(values[i], is_handle ? Role::Handle : Role::Passive);
        if (!arguments[i].has_derivative()) continue;
        adjoints[i].assign(arguments[i].operands.begin(), arguments[i].operands.end());
        adjoints[i].front() = shadows[i].adjoints;
        pass(adjoints[i], Role::Updated);
    }
    if (op->rule->is_product()) return reverse_product(builder, op, values, adjoints);
    if (op->rule->name == op->rule->scope() + "clear") {
        builder.matrix(op->rule->name, operands);
        return;
    }
    Op* reverse = builder.matrix(op->rule->name, operands);
    reverse->roles = roles;
    reverse->text =
        std::string(op->rule->reverse) + (op->rule->shares_template ? op->text.substr(op->rule->name.size()) : "");
}

}  // namespace adjoin::autodiff
