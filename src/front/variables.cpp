// Lowers names: of locals, globals, statics and functions.
#include <clang/AST/DeclTemplate.h>

#include "front/library.h"
#include "front/lowering.h"

namespace adjoin::front {

using namespace clang;
using ir::Opcode;

static bool has_function_pointer(const ir::Type* type) {
    if (type->is(ir::TypeKind::Array)) return has_function_pointer(type->element);
    return type->is_function_number ||
           std::ranges::any_of(type->fields, [](const ir::Field& field) { return has_function_pointer(field.type); });
}

ir::Value* FunctionLowering::text_address(const StringLiteral* literal) {
    if (!literal->isOrdinary()) unsupported("a string of wide characters");
    ir::Op* global = builder_.emit(Opcode::Global, {}, module_.types.pointer(type_of(literal->getType())));
    global->text = quoted(literal->getString());
    global->read_only = global->is_const = true;
    return global->result();
}

ir::Value* FunctionLowering::static_address(const VarDecl* variable) {
    ir::Op* global = builder_.emit(Opcode::Global, {}, module_.types.pointer(type_of(variable->getType())));
    global->text = variable->getNameAsString() + " " + std::to_string(variable->getID());
    global->is_static = true;
    global->result()->name = variable->getNameAsString();
    return global->result();
}

void FunctionLowering::run_initializer(const VarDecl* constant) {
    recover([&] { full_expression([&] { initialize(variable_address(constant), constant->getInit()); }); });
}

ir::Value* FunctionLowering::reference(const DeclRefExpr* name) {
    const ValueDecl* declared = name->getDecl();
    if (const auto known = variables_.find(declared); known != variables_.end()) return known->second;
    if (isa<EnumConstantDecl>(declared)) return require_constant(name);
    if (const auto* variable = dyn_cast<VarDecl>(declared)) return variable_address(variable);
    if (const auto* function = dyn_cast<FunctionDecl>(declared)) return program_.number_of(function);
    unsupported("this use of '" + declared->getNameAsString() + "'");
}

ir::Value* FunctionLowering::variable_address(const VarDecl* variable) {
    const QualType type = variable->getType();
    const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    const bool is_constant = type.isConstant(program_.context) && !(record && record->hasMutableFields());
    const VarDecl* defined = nullptr;
    const Expr* initializer = variable->getAnyInitializer(defined);
    const bool can_name =
        is_nameable(variable) && !isa<VarTemplateSpecializationDecl>(variable) && !type->isReferenceType();
    const bool is_class_constant = (record && !is_nameable(record)) || has_function_pointer(type_of(type));
    if (is_constant && initializer && (!can_name || is_class_constant) && !type->isReferenceType() &&
        (defined->isStaticLocal() ||
         (defined->hasGlobalStorage() ? defined->hasConstantInitialization() : defined->isConstexpr()))) {
        program_.request_constant(defined, declaration_);
        Value* copy = static_address(defined);
        copy->op->is_const = true;
        return copy;
    }
    if (variable->isStaticLocal() && !type->isReferenceType()) return static_address(variable);
    if (!variable->hasGlobalStorage() || !can_name || has_const_in_vector(type))
        refuse("the variable '" + variable->getNameAsString() + "' is not supported: generated code cannot name it");
    program_.types.name_through(variable);
    program_.types.keep(type_of(type));
    ir::Op* global = builder_.emit(Opcode::Global, {}, module_.types.pointer(type_of(type)));
    global->text = "::" + qualified_name(variable);
    global->read_only = is_constant && !ir::contains(type_of(type), ir::TypeKind::Pointer);
    global->is_const = mentions_const(type);
    return global->result();
}

}  // namespace adjoin::front
