// Lowers calls: to the user's functions, to the models in models.inc, and to builtins.
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringSwitch.h>

#include <limits>

#include "front/lowering.h"

namespace adjoin::front {
namespace {

using namespace clang;
using ir::Opcode;

std::string vector_model(const CXXMethodDecl* method) {
    if (method->getOverloadedOperator() == OO_Subscript) return "vector_subscript";
    if (method->getOverloadedOperator() == OO_Equal) return "vector_become";
    return "vector_" + method->getNameAsString();
}

bool is_primitive(const FunctionDecl* function) {
    const auto* space = dyn_cast<NamespaceDecl>(function->getDeclContext());
    return space && space->getName() == "primitive" && qualified_name(space) == "adjoin_model::primitive";
}

/// Whether it is a builtin, or a function of the C library that the user has not defined.
bool is_from_c_library(const FunctionDecl* function) {
    return function->getIdentifier() && !function->hasBody() && function->getBuiltinID() != 0;
}

const Expr* without_void_cast(const Expr* pointer) {
    while (isa<CastExpr>(pointer) && pointer->getType()->isVoidPointerType())
        pointer = cast<CastExpr>(pointer)->getSubExpr();
    return pointer;
}

}  // namespace

const Expr* FunctionLowering::stand_in(Value* address, QualType type, ExprValueKind kind) {
    const auto* expression = new (program_.context) OpaqueValueExpr(SourceLocation(), type, kind);
    stand_ins_[expression] = address;
    return expression;
}

ir::Value* FunctionLowering::call(const CallExpr* call, Value* destination) {
    if (const auto* trivial = dyn_cast<CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParenImpCasts())) {
        evaluate(trivial->getBase());
        return nullptr;
    }
    const FunctionDecl* callee = call->getDirectCallee();
    if (!callee) unsupported("a call through a pointer");
    if (const auto* method = dyn_cast<CXXMethodDecl>(callee); method && method->isInstance())
        return call_method(call, method, destination);
    if (const auto* access = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParenImpCasts()))
        evaluate(access->getBase());
    if (is_primitive(callee)) return call_primitive(call, callee);
    switch (callee->getBuiltinID()) {
        case Builtin::BImove:
        case Builtin::BImove_if_noexcept:
        case Builtin::BIforward:
        case Builtin::BIas_const:
        case Builtin::BIaddressof:
        case Builtin::BI__addressof:
        case Builtin::BI__builtin_addressof: return evaluate(call->getArg(0));
        default: break;
    }
    if (is_from_c_library(callee)) return call_builtin(call, callee);
    if (callee->isInStdNamespace() && callee->getIdentifier() && program_.has_model("std_" + callee->getName().str()))
        return call_model("std_" + callee->getName().str(), "this form of " + qualified_name(callee),
                          {call->arg_begin(), call->arg_end()}, destination);
    // A missing body is the better message, so it comes before any complaint about an argument.
    if (!program_.definition(callee)) return call_function(callee, {});
    ir::Values arguments;
    if (destination) arguments.push_back(destination);
    for (const Expr* argument : call->arguments()) arguments.push_back(evaluate(argument));
    return call_function(callee, arguments);
}

ir::Value* FunctionLowering::call_method(const CallExpr* call, const CXXMethodDecl* method, Value* destination) {
    const auto* member_call = dyn_cast<CXXMemberCallExpr>(call);
    const Expr* object = member_call ? member_call->getImplicitObjectArgument() : call->getArg(0);
    const std::vector<const Expr*> given(call->arg_begin() + (member_call ? 0 : 1), call->arg_end());
    const auto* access = dyn_cast<MemberExpr>(call->getCallee()->IgnoreParens());
    if (method->isVirtual() && !(access && access->hasQualifier()) &&
        method->getDevirtualizedMethod(object, false) != method)
        unsupported("the virtual call of '" + qualified_name(method) + "'");
    const QualType object_type =
        object->getType()->isPointerType() ? object->getType()->getPointeeType() : object->getType();
    if (isa<CXXDestructorDecl>(method)) {
        destroy(evaluate(object), object_type);
        return nullptr;
    }

    // The right side of an assignment is evaluated first.
    const auto* written_as_operator = dyn_cast<CXXOperatorCallExpr>(call);
    Value* assigned = written_as_operator && written_as_operator->isAssignmentOp() ? evaluate(given.front()) : nullptr;
    Value* self = evaluate(object);
    if (is_vector(method->getParent())) {
        std::vector<const Expr*> arguments = {stand_in(self, method->getFunctionObjectParameterType())};
        if (assigned)
            arguments.push_back(
                stand_in(assigned, given.front()->getType(), given.front()->isLValue() ? VK_LValue : VK_XValue));
        else
            arguments.insert(arguments.end(), given.begin(), given.end());
        return call_model(vector_model(method), "std::vector::" + method->getNameAsString(), arguments, destination);
    }
    ir::Values arguments = {self};
    for (const Expr* argument : given) arguments.push_back(assigned ? assigned : evaluate(argument));
    if (method->isTrivial() && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
        copy(self, arguments.back());
        return self;
    }
    if (destination) arguments.insert(arguments.begin(), destination);
    return call_function(method, arguments);
}

ir::Value* FunctionLowering::call_function(const FunctionDecl* callee, ir::Values arguments) {
    const FunctionDecl* definition = program_.definition(callee);
    if (!definition) {
        if (program_.context.getSourceManager().isInSystemHeader(callee->getLocation()))
            unsupported("the library function '" + qualified_name(callee) + "'");
        refuse("the body of '" + qualified_name(callee) + "' is not in the given files", ir::ErrorCode::NoBody);
    }
    ir::Function* function = program_.function(definition);
    if (!std::ranges::equal(arguments, function->body->arguments, {}, &Value::type, &Value::type))
        unsupported("this call of '" + qualified_name(callee) + "'");
    ir::Op* op = builder_.emit(Opcode::Call, std::move(arguments),
                               function->result_types.empty() ? nullptr : function->result_types.front());
    op->callee = function;
    return op->results.empty() ? nullptr : op->result();
}

ir::Value* FunctionLowering::call_model(const std::string& name, const std::string& shown,
                                        std::vector<const Expr*> arguments, Value* destination) {
    // The only default arguments of these functions are allocators.
    std::erase_if(arguments, [](const Expr* argument) { return argument->isDefaultArgument(); });
    const Expr* model = program_.call_model(name, arguments, declaration_->getLocation());
    if (!model) unsupported(shown);
    return call(cast<CallExpr>(model->IgnoreImplicit()), destination);
}

ir::Value* FunctionLowering::call_primitive(const CallExpr* call, const FunctionDecl* callee) {
    const Opcode code = llvm::StringSwitch<Opcode>(callee->getName())
                            .Case("data", Opcode::VectorData)
                            .Case("length", Opcode::VectorSize)
                            .Case("capacity", Opcode::VectorCapacity)
                            .Case("allocate", Opcode::VectorAllocate)
                            .Case("set_size", Opcode::VectorSetSize)
                            .Case("swap", Opcode::VectorSwap)
                            .Case("release", Opcode::VectorRelease)
                            .Default(Opcode::CheckIndex);
    ir::Values operands;
    for (const Expr* argument : call->arguments()) operands.push_back(evaluate(argument));
    const ir::Op* op =
        builder_.emit(code, operands, call->getType()->isVoidType() ? nullptr : type_of(call->getType()));
    return op->results.empty() ? nullptr : op->result();
}

ir::Value* FunctionLowering::call_math(const CallExpr* call, StringRef name) {
    const auto argument = [&](unsigned i) { return evaluate(call->getArg(i)); };
    const auto test = [&](Opcode code, Value* left, Value* right) {
        return builder_.cast(builder_.binary(code, left, right), type_of(call->getType()));
    };
    auto function = ir::find_standard_math(name);
    if (!function && (name.ends_with("f") || name.ends_with("l"))) function = ir::find_standard_math(name.drop_back());
    if (function) {
        ir::Values operands;
        for (unsigned i = 0; i < call->getNumArgs(); ++i) operands.push_back(argument(i));
        return builder_.math(*function, operands);
    }
    if (name == "abs" || name == "labs" || name == "llabs") {
        Value* number = argument(0);
        Value* is_negative = builder_.binary(Opcode::Lt, number, module_.zero(number->type));
        return builder_.select(is_negative, builder_.negate(number), number);
    }
    if (name == "isnan") {
        Value* number = argument(0);
        return test(Opcode::Ne, number, number);
    }
    if (name == "isinf" || name == "isfinite") {
        Value* size = builder_.math(ir::MathFunction::fabs, {argument(0)});
        return test(name == "isinf" ? Opcode::Eq : Opcode::Lt, size,
                    module_.real(size->type, std::numeric_limits<long double>::infinity()));
    }
    return nullptr;
}

ir::Value* FunctionLowering::call_builtin(const CallExpr* call, const FunctionDecl* callee) {
    StringRef name = callee->getName();
    name.consume_front("__builtin_");
    if (Value* value = call_math(call, name)) return value;
    if (name == "expect") return evaluate(call->getArg(0));
    if (name == "is_constant_evaluated") return module_.boolean(false);
    if (name.starts_with("huge_val") || name.starts_with("inf") || name.starts_with("nan"))
        return require_constant(call);
    if (name == "memcpy" && declaration_->isDefaulted()) {
        // This is how Clang assigns an array member in an implicit operator=.
        Value* destination = evaluate(without_void_cast(call->getArg(0)));
        copy(destination, evaluate(without_void_cast(call->getArg(1))));
        return nullptr;
    }
    unsupported("the library function '" + name.str() + "'");
}

}  // namespace adjoin::front
