// Lowers Eigen's functions that have models, and the primitives through which those reach the IR. See Note [Eigen].
#include <clang/AST/DeclTemplate.h>

#include "front/eigen.h"
#include "front/library.h"
#include "front/lowering.h"
#include "ir/matrix_rules.h"

namespace adjoin::front {

using namespace clang;

static ir::Value* named_field(const ir::Builder& builder, ir::Value* object, StringRef name) {
    const std::vector<ir::Field>& fields = object->type->element->fields;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (fields[i].name == name) return builder.field(object, i);
        if (fields[i].kind != ir::FieldKind::Base) continue;
        if (ir::Value* inherited = named_field(builder, builder.field(object, i), name)) return inherited;
    }
    return nullptr;
}

/// Those of a rule, which a model gives as those of an empty class.
static std::string template_arguments(const Program& program, QualType chosen) {
    const auto* carrier = dyn_cast<ClassTemplateSpecializationDecl>(chosen->getAsCXXRecordDecl());
    if (!carrier) return "";
    if (carrier->getName() == "Triangle") {
        const std::int64_t mode = carrier->getTemplateArgs()[0].getAsIntegral().getExtValue();
        return std::string("<Eigen::") + (mode > 2 ? "Unit" : "") + (mode % 2 == 1 ? "Lower>" : "Upper>");
    }
    const std::string text = program.types.spell(chosen);
    return text.substr(text.find('<'));
}

bool FunctionLowering::lower_as_model() {
    if (!is_eigen(declaration_)) return false;
    if (!program_.has_known_eigen()) unsupported("this Eigen", "use version 3.4, with its default type of index");
    const std::string name = eigen_model_name(declaration_);
    const bool has_model = !name.empty() && program_.has_model(name);
    const Expr* model = nullptr;
    if (has_model) {
        std::vector<const Expr*> arguments;
        // A static method's model learns the class from a null pointer.
        if (const auto* method = dyn_cast<CXXMethodDecl>(declaration_); method && method->isInstance()) {
            arguments.push_back(stand_in(this_, method->getFunctionObjectParameterType()));
        } else if (method) {
            const QualType owner = program_.context.getPointerType(program_.context.getRecordType(method->getParent()));
            arguments.push_back(stand_in(module_.zero(type_of(owner)), owner, VK_PRValue));
        }
        for (const ParmVarDecl* parameter : declaration_->parameters())
            arguments.push_back(stand_in(variables_.at(parameter), parameter->getType().getNonReferenceType()));
        model = program_.call_model(name, arguments, declaration_->getLocation());
    }
    if (!model && !is_lowered_eigen(declaration_, has_model)) unsupported("'" + qualified_name(declaration_) + "'");
    if (!model) return false;
    full_expression([&] {
        Value* value = call(cast<CallExpr>(model->IgnoreImplicit()), nullptr);
        if (!function_->result_types.empty()) assign(result_, value);
    });
    return true;
}

ir::Value* FunctionLowering::call_matrix_primitive(const CallExpr* call, const FunctionDecl* callee) {
    const StringRef name = cast<StringLiteral>(call->getArg(0)->IgnoreImpCasts())->getString();
    if (callee->getName() == "member") {
        Value* field = named_field(builder_, evaluate(call->getArg(1)), name);
        if (!field || field->type->element != type_of(call->getType())) unsupported("this version of Eigen");
        return field;
    }
    ir::Values operands;
    for (const Expr* argument : llvm::drop_begin(call->arguments())) {
        Value* value = evaluate(argument);
        const ir::Type* view = argument->getType()->isRecordType() ? value->type->element : nullptr;
        if (!view || !view->is(ir::TypeKind::Record))
            operands.push_back(value);
        else
            for (std::size_t i = 0; i < ir::view_operands; ++i) operands.push_back(load(builder_.field(value, i)));
    }
    const ir::Type* result = call->getType()->isVoidType() ? nullptr : type_of(call->getType());
    if (callee->getName() == "matrix") {
        ir::Op* op = builder_.matrix(name, operands, result);
        op->text += template_arguments(program_, callee->getTemplateSpecializationArgs()->get(1).getAsType());
        return result ? op->result() : nullptr;
    }
    // What remains is C++ without a derivative, in which `$` is an operand, `#` an object that is read, and `@` one
    // that is written.
    Foreign foreign;
    foreign.operands = operands;
    foreign.callee = "Eigen";
    foreign.is_replayable = !name.contains('@');
    std::string text = name.str();
    std::ranges::replace(text, '$', static_cast<char>(ir::Hole::Value));
    std::ranges::replace(text, '#', static_cast<char>(ir::Hole::Object));
    std::ranges::replace(text, '@', static_cast<char>(ir::Hole::WrittenObject));
    const ir::Op* op = emit_foreign(foreign, text, result);
    return result ? op->result() : nullptr;
}

}  // namespace adjoin::front
