// Lowers <cmath> and the compiler's builtins.
#include <clang/Basic/Builtins.h>

#include <limits>

#include "front/library.h"
#include "front/lowering.h"

namespace adjoin::front {
namespace {

using namespace clang;
using ir::Opcode;

bool is_named(StringRef name, std::initializer_list<StringRef> stems) {
    return llvm::is_contained(stems, name) ||
           ((name.ends_with("f") || name.ends_with("l")) && llvm::is_contained(stems, name.drop_back()));
}

}  // namespace

StringRef plain_name(const FunctionDecl* function) {
    StringRef name = function->getName();
    name.consume_front("__builtin_");
    return name;
}

static bool is_memory_function(StringRef name) {
    return is_allocator(name) || llvm::is_contained({"posix_memalign", "free", "memcpy", "memmove", "memset"}, name);
}

static bool is_extension(StringRef name) { return is_named(name, {"remquo", "nexttoward", "sincos", "exp10"}); }

std::optional<ir::MathFunction> math_function(StringRef name) {
    const auto function = ir::find_standard_math(name);
    return function || !(name.ends_with("f") || name.ends_with("l")) ? function
                                                                     : ir::find_standard_math(name.drop_back());
}

bool is_lowered_builtin(const FunctionDecl* function) {
    if (!function->getIdentifier()) return false;
    const StringRef name = plain_name(function);
    if (function->getBuiltinID() == 0)
        return function->isExternC() && is_from_library(function) && (is_memory_function(name) || is_extension(name));
    if (llvm::is_contained({"move", "move_if_noexcept", "forward", "as_const", "addressof", "__addressof"}, name))
        return true;
    if (function->hasBody() && !is_from_library(function->getDefinition())) return false;
    return name != function->getName() || math_function(name) || is_memory_function(name) || is_extension(name) ||
           is_named(name, {"abs", "labs", "llabs", "ldexp", "scalbn", "scalbln", "frexp", "modf", "lround", "llround",
                           "lrint", "llrint", "ilogb"});
}

ir::Value* FunctionLowering::call_for_integer(const std::string& function, const ir::Values& arguments,
                                              const ir::Type* result) {
    Foreign foreign;
    std::string list;
    for (Value* argument : arguments)
        list += (list.empty() ? "" : ", ") + foreign_operand(foreign, argument, ir::Hole::Value);
    return emit_foreign(foreign, function + "(" + list + ")", result)->result();
}

ir::Value* FunctionLowering::call_extension(const CallExpr* call, StringRef name) {
    using ir::MathFunction;
    ir::Values in;
    for (const Expr* argument : call->arguments()) in.push_back(evaluate(argument));
    const ir::Type* type = in[0]->type;
    if (is_named(name, {"exp10"})) return builder_.math(MathFunction::pow, {module_.number(type, 10), in[0]});
    if (is_named(name, {"sincos"})) {
        assign(in[1], builder_.math(MathFunction::sin, {in[0]}));
        assign(in[2], builder_.math(MathFunction::cos, {in[0]}));
        return nullptr;
    }
    if (is_named(name, {"remquo"})) {
        assign(in[2], call_for_integer("adjoin::quotient_bits", {in[0], in[1]}, module_.types.int_type()));
        return builder_.math(MathFunction::remainder, {in[0], in[1]});
    }
    Value* wide = builder_.cast(in[0], in[1]->type);
    Value* infinity = module_.real(type, std::numeric_limits<long double>::infinity());
    Value* direction = builder_.select(builder_.binary(Opcode::Lt, wide, in[1]), infinity, builder_.negate(infinity));
    return builder_.math(MathFunction::nextafter,
                         {in[0], builder_.select(builder_.binary(Opcode::Eq, wide, in[1]), in[0], direction)});
}

/// The functions of <cmath> that give a truth value or an integer, or null.
ir::Value* FunctionLowering::call_classifier(const CallExpr* call, StringRef name) {
    using ir::MathFunction;
    const auto argument = [&](unsigned i) { return evaluate(call->getArg(i)); };
    const auto result = [&](Value* value) { return builder_.cast(value, type_of(call->getType())); };
    if (is_named(name, {"lround", "llround"})) return result(builder_.math(MathFunction::round, {argument(0)}));
    if (is_named(name, {"lrint", "llrint"})) return result(builder_.math(MathFunction::rint, {argument(0)}));
    if (name == "isinf_sign") {
        Value* number = argument(0);
        Value* infinity = module_.real(number->type, std::numeric_limits<long double>::infinity());
        Value* above = result(builder_.binary(Opcode::Eq, number, infinity));
        return builder_.sub(above, result(builder_.binary(Opcode::Eq, number, builder_.negate(infinity))));
    }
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
    Value* exponent = call_for_integer("adjoin::exponent_of", {in[0]}, module_.types.int_type());
    assign(in[1], exponent);
    return builder_.math(MathFunction::shift, {in[0], builder_.cast(builder_.negate(exponent), in[0]->type)});
}

ir::Value* FunctionLowering::call_builtin(const CallExpr* call, const FunctionDecl* callee) {
    const StringRef name = plain_name(callee);
    if (llvm::is_contained({"move", "move_if_noexcept", "forward", "as_const", "addressof", "__addressof", "expect",
                            "launder", "assume_aligned"},
                           name))
        return evaluate(call->getArg(0));
    if (Value* value = call_math(call, name)) return value;
    if (name == "is_constant_evaluated" || name == "constant_p") return module_.zero(type_of(call->getType()));
    if (name.starts_with("huge_val") || name.starts_with("inf") || name.starts_with("nan"))
        return require_constant(call);
    if (is_memory_function(name)) return call_memory(call, name);
    if (is_extension(name)) return call_extension(call, name);
    if (name == "unreachable" || name == "prefetch" || name == "assume") return nullptr;
    for (const auto& [builtin, function] :
         {std::pair("clz", "leading_zeros"), {"ctz", "trailing_zeros"}, {"popcount", "count_ones"}})
        if (name.starts_with(builtin))
            return call_for_integer(std::string("adjoin::") + function, {evaluate(call->getArg(0))},
                                    module_.types.int_type());
    unsupported("the library function '" + name.str() + "'");
}

}  // namespace adjoin::front
