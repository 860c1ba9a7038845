// Note [One-sided tangents]
// A smooth function can be made of parts that have a kink: the square of a norm at zero, or a symmetric function of
// eigenvalues that are repeated. Any choice at the kink gives its gradient, but only the derivative from the side of
// the direction gives its Hessian. So for an hvp these rules take that side. They also claim to update the value, so
// that their reverse gets its adjoint, and sends it back by the same side.
#include "autodiff/matrix_tangents.h"

#include <stdexcept>

#include "ir/matrix_rules.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;

/// The argument's view, but starting at `first`.
void append_view(Values& operands, const MatrixArgument& view, Value* first) {
    operands.push_back(first);
    operands.insert(operands.end(), view.operands.begin() + 1, view.operands.end());
}

/// For C = A B, the tangent of C is that of A times B, plus A times that of B.
void add_product_tangents(const Builder& builder, const Op* op, const Values& tangents) {
    const std::vector<MatrixArgument> views = matrix_arguments(op);
    const std::string scope = op->rule->scope();
    const auto apply = [&](const std::string& rule, const Values& firsts) {
        Values operands;
        for (std::size_t i = 0; i < firsts.size(); ++i) append_view(operands, views[i], firsts[i]);
        builder.matrix(scope + rule, operands);
    };
    const char* rule = op->rule->name == scope + "subtract_product" ? "subtract_tangent" : "add_tangent";
    if (!views[0].is_read()) apply("clear", {tangents[0]});
    if (tangents[1]) apply(rule, {tangents[0], tangents[1], views[2].first()});
    if (tangents[2]) apply(rule, {tangents[0], views[1].first(), tangents[2]});
}

/// Operations that share a reverse have one derivative, and so share a forward rule too.
std::string forward_rule_of(const Op* op) {
    constexpr std::string_view ending = "_reverse";
    const std::string_view reverse = op->rule->reverse;
    std::string name = std::string(reverse.substr(0, reverse.rfind(ending))) + "_tangent";
    if (!find_matrix_rule(name)) throw std::logic_error("at '" + op->text + "', which has no forward rule");
    return name;
}

}  // namespace

void add_matrix_tangents(const Builder& builder, const Op* op, const Values& tangents, analysis::Derivative kind) {
    if (op->rule->is_product()) return add_product_tangents(builder, op, tangents);
    if (op->rule->is_users() && kind == analysis::Derivative::Hvp)
        throw Error(ErrorCode::Rule, "a function with a rule has no second derivative", op->origin);
    const std::vector<MatrixArgument> arguments = matrix_arguments(op);
    Values operands;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const MatrixArgument& argument = arguments[i];
        if (argument.role == Role::Handle) operands.push_back(argument.first());
        if (!argument.has_derivative()) continue;
        append_view(operands, argument, argument.first());
        append_view(operands, argument, tangents[i] ? tangents[i] : builder.module.zero(argument.first()->type));
    }
    Op* added = builder.matrix(forward_rule_of(op), operands);
    if (op->rule->shares_template) added->text += op->text.substr(op->rule->name.size());
    if (added->rule->is_one_sided) added->text += kind == analysis::Derivative::Hvp ? "<true>" : "<false>";
}

}  // namespace adjoin::autodiff
