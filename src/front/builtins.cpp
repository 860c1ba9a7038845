// Lowers the C library and the compiler's builtins: <cmath>, malloc, and the mem* functions.
#include <clang/Basic/Builtins.h>

#include <limits>

#include "front/library.h"
#include "front/lowering.h"

namespace adjoin::front {
namespace {

using namespace clang;
using ir::Opcode;

StringRef plain_name(const FunctionDecl* function) {
    StringRef name = function->getName();
    name.consume_front("__builtin_");
    return name;
}

bool is_named(StringRef name, std::initializer_list<StringRef> stems) {
    return llvm::is_contained(stems, name) ||
           ((name.ends_with("f") || name.ends_with("l")) && llvm::is_contained(stems, name.drop_back()));
}

}  // namespace

const Expr* without_void_cast(const Expr* pointer) {
    pointer = pointer->IgnoreParens();
    while (isa<CastExpr>(pointer) && pointer->getType()->isVoidPointerType() &&
           llvm::is_contained({CK_BitCast, CK_NoOp}, cast<CastExpr>(pointer)->getCastKind()))
        pointer = cast<CastExpr>(pointer)->getSubExpr()->IgnoreParens();
    return pointer;
}

std::optional<ir::MathFunction> math_function(StringRef name) {
    const auto function = ir::find_standard_math(name);
    return function || !(name.ends_with("f") || name.ends_with("l")) ? function
                                                                     : ir::find_standard_math(name.drop_back());
}

bool is_lowered_builtin(const FunctionDecl* function) {
    if (!function->getIdentifier() || function->getBuiltinID() == 0) return false;
    const StringRef name = plain_name(function);
    if (llvm::is_contained({"move", "move_if_noexcept", "forward", "as_const", "addressof", "__addressof"}, name))
        return true;
    if (function->hasBody() && !is_from_library(function->getDefinition())) return false;
    return name != function->getName() || math_function(name) ||
           is_named(name, {"abs",    "labs",    "llabs",   "ldexp",  "scalbn",  "scalbln", "frexp",
                           "modf",   "lround",  "llround", "lrint",  "llrint",  "ilogb",   "malloc",
                           "calloc", "realloc", "free",    "memcpy", "memmove", "memset"});
}

ir::Value* FunctionLowering::size_of(QualType type) {
    const ir::Type* size = module_.types.size_type();
    if (const ConstantArrayType* array = program_.context.getAsConstantArrayType(type))
        return builder_.mul(module_.integer(size, array->getSExtSize()), size_of(array->getElementType()));
    const ir::Type* lowered = type_of(type.getNonReferenceType());
    if (lowered->bits == 8) return module_.integer(size, 1);
    const std::string spelling =
        lowered->is_scalar() ? (lowered->is_pointer() ? "void*" : lowered->name) : lowered->spelling;
    if (spelling.empty()) unsupported("the size of '" + ir::to_string(lowered) + "'");
    ir::Op* op = builder_.emit(Opcode::SizeOf, {}, size);
    op->text = spelling;
    return op->result();
}

ir::Value* FunctionLowering::allocate_bytes(const CallExpr* call, QualType element) {
    Value* bytes = evaluate(call->getArg(0));
    if (call->getNumArgs() == 2) bytes = builder_.mul(bytes, evaluate(call->getArg(1)));
    if (!element.isTriviallyCopyableType(program_.context)) unsupported("'malloc' for a class with constructors");
    Value* count = builder_.binary(Opcode::Div, bytes, size_of(element));
    Value* first = builder_.emit(Opcode::Alloc, {count}, module_.types.pointer(type_of(element)))->result();
    if (call->getNumArgs() == 2)
        builder_.for_each(module_.zero(count->type), count, [&](Value* i) { clear(builder_.index(first, i)); });
    return first;
}

/// The first element of what a `void*` argument points to, with arrays opened up.
std::pair<ir::Value*, QualType> FunctionLowering::elements_at(const Expr* pointer) {
    pointer = without_void_cast(pointer);
    QualType type = pointer->getType()->getPointeeType();
    if (type->isVoidType() || !type.isTriviallyCopyableType(program_.context))
        unsupported("copying the bytes of '" + type.getAsString() + "'");
    Value* first = evaluate(pointer);
    for (; first->type->element->is(ir::TypeKind::Array); first = builder_.decay(first))
        type = program_.context.getAsArrayType(type)->getElementType();
    return {first, type};
}

ir::Value* FunctionLowering::count_elements(const Expr* size, QualType element) {
    Value* bytes = evaluate(size);
    Value* each = size_of(element);
    Value* rest = builder_.binary(Opcode::Rem, bytes, each);
    builder_.if_then(builder_.binary(Opcode::Ne, rest, module_.zero(rest->type)), [&] {
        ir::Op* refusal = builder_.emit(Opcode::Unsupported, {});
        refusal->text = "a size in bytes that is not plainly a multiple of sizeof(" +
                        element.getUnqualifiedType().getAsString() + ") is not supported";
    });
    return builder_.binary(Opcode::Div, bytes, each);
}

ir::Value* FunctionLowering::call_memory(const CallExpr* call, StringRef name) {
    if (name == "memcpy" && declaration_->isDefaulted()) {
        // This is how Clang assigns an array member in an implicit operator=.
        Value* destination = evaluate(without_void_cast(call->getArg(0)));
        copy(destination, evaluate(without_void_cast(call->getArg(1))));
        return nullptr;
    }
    const auto [to, type] = elements_at(call->getArg(0));
    Value* from = name == "memset" ? evaluate(call->getArg(1)) : elements_at(call->getArg(1)).first;
    Value* count = count_elements(call->getArg(2), type);
    const auto each_element = [&](const std::function<void(Value*)>& visit) {
        builder_.for_each(module_.zero(count->type), count, visit);
    };
    const auto copy_all = [&](Value* target, Value* source) {
        each_element([&](Value* i) { copy(builder_.index(target, i), builder_.index(source, i)); });
    };
    if (name == "memset") {
        const bool fills_integers = from->equals(-1) && to->type->element->is_int();
        if (!from->equals(0) && !fills_integers && to->type->element->bits != 8)
            unsupported("'memset' to anything but zero");
        each_element([&](Value* i) {
            from->equals(0) ? clear(builder_.index(to, i))
                            : assign(builder_.index(to, i), builder_.cast(from, to->type->element));
        });
    } else if (from->type != to->type) {
        unsupported("copying the bytes of '" + ir::to_string(from->type->element) + "' into '" +
                    ir::to_string(to->type->element) + "'");
    } else if (name == "memcpy") {
        copy_all(to, from);
    } else {
        Value* moved = builder_.emit(Opcode::Alloc, {count}, to->type)->result();
        moved->name = "moved";
        copy_all(moved, from);
        copy_all(to, moved);
        builder_.emit(Opcode::Free, {moved});
    }
    return builder_.compute(Opcode::Reinterpret, {to}, type_of(call->getType()));
}

/// The functions of <cmath> that give a truth value or an integer, or null.
ir::Value* FunctionLowering::call_classifier(const CallExpr* call, StringRef name) {
    using ir::MathFunction;
    const auto argument = [&](unsigned i) { return evaluate(call->getArg(i)); };
    const auto result = [&](Value* value) { return builder_.cast(value, type_of(call->getType())); };
    if (is_named(name, {"lround", "llround"})) return result(builder_.math(MathFunction::round, {argument(0)}));
    if (is_named(name, {"lrint", "llrint"})) return result(builder_.math(MathFunction::rint, {argument(0)}));
    if (name == "isinf" || name == "isfinite") {
        Value* size = builder_.math(MathFunction::fabs, {argument(0)});
        return result(builder_.binary(name == "isinf" ? Opcode::Eq : Opcode::Lt, size,
                                      module_.real(size->type, std::numeric_limits<long double>::infinity())));
    }
    if (name == "isnan" || is_named(name, {"signbit"})) {
        Value* number = argument(0);
        if (name == "isnan") return result(builder_.binary(Opcode::Ne, number, number));
        return result(builder_.binary(Opcode::Lt,
                                      builder_.math(MathFunction::copysign, {module_.number(number->type, 1), number}),
                                      module_.zero(number->type)));
    }
    if (!is_named(name, {"ilogb", "isnormal", "fpclassify", "isgreater", "isgreaterequal", "isless", "islessequal",
                         "islessgreater", "isunordered"}))
        return nullptr;
    Foreign foreign;
    const unsigned first = name == "fpclassify" ? call->getNumArgs() - 1 : 0;
    const std::string list = foreign_list(foreign, {call->getArgs() + first, call->getNumArgs() - first}, nullptr);
    return emit_foreign(foreign, "int(std::" + (name.starts_with("ilogb") ? "ilogb" : name.str()) + "(" + list + "))",
                        module_.types.int_type())
        ->result();
}

ir::Value* FunctionLowering::call_math(const CallExpr* call, StringRef name) {
    using ir::MathFunction;
    const auto function = math_function(name);
    if (!function && !is_named(name, {"abs", "labs", "llabs", "ldexp", "scalbn", "scalbln", "modf", "frexp"}))
        return call_classifier(call, name);
    ir::Values in;
    for (const Expr* argument : call->arguments()) in.push_back(evaluate(argument));
    if (function) return builder_.math(*function, in);
    if (name.ends_with("abs"))
        return builder_.select(builder_.binary(Opcode::Lt, in[0], module_.zero(in[0]->type)), builder_.negate(in[0]),
                               in[0]);
    if (is_named(name, {"modf"})) {
        Value* whole = builder_.math(MathFunction::trunc, {in[0]});
        assign(in[1], whole);
        Value* infinity = module_.real(whole->type, std::numeric_limits<long double>::infinity());
        Value* is_infinite = builder_.binary(Opcode::Eq, builder_.math(MathFunction::fabs, {whole}), infinity);
        Value* fraction = builder_.sub(in[0], whole);
        return builder_.select(is_infinite, module_.zero(whole->type), fraction);
    }
    if (!is_named(name, {"frexp"}))
        return builder_.math(MathFunction::shift, {in[0], builder_.cast(in[1], in[0]->type)});
    Foreign foreign;
    Value* exponent =
        emit_foreign(foreign, "adjoin::exponent_of(" + foreign_operand(foreign, in[0], ir::Hole::Value) + ")",
                     module_.types.int_type())
            ->result();
    assign(in[1], exponent);
    return builder_.math(MathFunction::shift, {in[0], builder_.cast(builder_.negate(exponent), in[0]->type)});
}

ir::Value* FunctionLowering::call_builtin(const CallExpr* call, const FunctionDecl* callee) {
    const StringRef name = plain_name(callee);
    if (llvm::is_contained(
            {"move", "move_if_noexcept", "forward", "as_const", "addressof", "__addressof", "expect", "launder"}, name))
        return evaluate(call->getArg(0));
    if (Value* value = call_math(call, name)) return value;
    if (name == "is_constant_evaluated" || name == "constant_p") return module_.zero(type_of(call->getType()));
    if (name.starts_with("huge_val") || name.starts_with("inf") || name.starts_with("nan"))
        return require_constant(call);
    if (name == "memcpy" || name == "memmove" || name == "memset") return call_memory(call, name);
    if (name == "unreachable") return nullptr;
    if (name == "free") {
        builder_.emit(Opcode::Free, {evaluate(without_void_cast(call->getArg(0)))});
        return nullptr;
    }
    if (name.starts_with("clz")) {
        Value* bits = evaluate(call->getArg(0));
        Foreign foreign;
        return emit_foreign(foreign, "adjoin::leading_zeros(" + foreign_operand(foreign, bits, ir::Hole::Value) + ")",
                            module_.types.int_type())
            ->result();
    }
    if (name == "malloc" || name == "calloc")
        unsupported("'" + name.str() + "' whose result is not converted to its type at once");
    unsupported("the library function '" + name.str() + "'");
}

}  // namespace adjoin::front
