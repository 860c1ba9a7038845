#include "front/derivations.h"

#include <clang/AST/Attr.h>

#include "ir/builder.h"

namespace adjoin::front {

using namespace clang;

/// The arguments of ADJOIN_ORIGIN, or none.
static llvm::SmallVector<StringRef> origin_of(const FunctionDecl* function) {
    llvm::SmallVector<StringRef> parts;
    for (const auto* note : function->specific_attrs<AnnotateAttr>())
        if (StringRef text = note->getAnnotation(); text.consume_front("adjoin\n")) text.split(parts, '\n');
    return parts;
}

bool is_generated(const FunctionDecl* function) { return origin_of(function).size() == 3; }

void lower_stand_in(Program& program, const FunctionDecl* generated, ir::Function* stand_in) {
    const llvm::SmallVector<StringRef> parts = origin_of(generated);
    const auto refuse = [&](const std::string& reason) {
        throw ir::Error(ir::ErrorCode::Unsupported,
                        "differentiating a call of '" + stand_in->name + "' is not supported: " + reason,
                        stand_in->origin);
    };
    const FunctionDecl* original = function_with(program.context, parts[2].str());
    if (!original || !program.definition(original))
        refuse("the body of '" + parts[2].str() + "', which it comes from, is not in the given files");
    if (original->getReturnType()->isRecordType()) refuse("its result is an object; use an output parameter");
    llvm::SmallVector<StringRef> wrt;
    parts[1].split(wrt, ',');
    const ir::Entry entry = lower_signature(program, original, {wrt.begin(), wrt.end()});

    ir::Values arguments = stand_in->body->arguments;
    arguments.resize(std::min(arguments.size(), entry.parameters.size()));
    if (!std::ranges::equal(arguments, entry.function->body->arguments, {}, &ir::Value::type, &ir::Value::type) ||
        stand_in->result_types != entry.function->result_types)
        refuse("its parameters do not fit its origin; generate it again");
    ir::Op* call = ir::Builder(program.module, stand_in->body, stand_in->origin)
                       .emit(ir::Opcode::Call, arguments,
                             stand_in->result_types.empty() ? nullptr : stand_in->result_types.front());
    call->callee = entry.function;
    stand_in->body->yields = call->results;
    program.module.derivations.push_back({stand_in, parts[0].str(), entry});
}

}  // namespace adjoin::front
