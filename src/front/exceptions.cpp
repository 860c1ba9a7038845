// Lowers `throw` and `try`. See Note [Exceptions are flags].
#include <utility>

#include "front/library.h"
#include "front/lowering.h"
#include "front/unwind.h"

namespace adjoin::front {

using namespace clang;
using ir::Opcode;

/// What Clang copies a handler's variable from.
static const OpaqueValueExpr* find_source(const Stmt* node) {
    if (isa<OpaqueValueExpr>(node)) return cast<OpaqueValueExpr>(node);
    for (const Stmt* child : node->children())
        if (const OpaqueValueExpr* found = find_source(child)) return found;
    return nullptr;
}

ir::Value* FunctionLowering::arm_flag() {
    Value* flag = slot(module_.types.boolean());
    flag->hint = "alive";
    flag->op->zeroed = true;
    builder_.store(flag, module_.boolean(true));
    return flag;
}

ir::Op* FunctionLowering::finally(Value* flag, const std::function<Value*(Value*)>& lower) {
    ir::Block* body = builder_.region([&] {
        Value* still_thrown = lower(module_.add_argument(builder_.block, module_.types.boolean()));
        builder_.block->yields = {still_thrown};
    });
    ir::Op* op = body->owner = builder_.emit(Opcode::Finally, {flag});
    op->regions = {body};
    return op;
}

void FunctionLowering::lower_throw(const CXXThrowExpr* exit) {
    Foreign foreign;
    foreign.throws = true;
    foreign.callee = "throw";
    const Expr* thrown = exit->getSubExpr();
    emit_foreign(
        foreign,
        thrown ? "throw " + foreign_argument(foreign, thrown, thrown->getType()) : "adjoin::exceptions().rethrow()",
        nullptr);
}

ir::Op* FunctionLowering::ask_exception(const std::string& question, QualType caught, const ir::Type* answer) {
    Foreign foreign;
    foreign.callee = "catch";
    foreign.is_replayable = false;
    const std::string held = foreign_operand(foreign, held_exceptions(builder_), ir::Hole::Object);
    return emit_foreign(foreign, held + "." + question + "<" + foreign_type(caught) + ">()", answer);
}

void FunctionLowering::bind_exception(const VarDecl* variable) {
    const QualType type = variable->getType().getNonReferenceType();
    if (!type->isRecordType()) {
        ir::Op* value = ask_exception("value", type, type_of(type));
        value->is_const = mentions_const(type.getUnqualifiedType());
        return assign(variables_[variable] = slot(type_of(type), name_hint(variable)), value->result());
    }
    ir::Op* object = ask_exception("object", type, module_.types.pointer(type_of(type)));
    object->gives_place = true;
    const OpaqueValueExpr* source = variable->getInit() ? find_source(variable->getInit()) : nullptr;
    if (!source) {
        (variables_[variable] = object->result())->name = name_hint(variable);
        return;
    }
    stand_ins_[source] = object->result();
    declare(variable);
}

void FunctionLowering::lower_handlers(const CXXTryStmt* attempt, unsigned first, Value* unhandled) {
    if (first == attempt->getNumHandlers()) return;
    const CXXCatchStmt* handler = attempt->getHandler(first);
    builder_.origin = program_.origin(handler->getCatchLoc(), declaration_);
    const VarDecl* variable = handler->getExceptionDecl();
    Value* matches =
        variable ? ask_exception("is", variable->getType().getNonReferenceType(), module_.types.boolean())->result()
                 : module_.boolean(true);
    ir::Block* handle = builder_.region([&] {
        builder_.store(unhandled, module_.boolean(false));
        Value* handling = arm_flag();
        scope([&] {
            if (variable && variable->isUsed()) bind_exception(variable);
            statement(handler->getHandlerBlock());
        });
        finally(handling, [&](Value* thrown) {
            Foreign foreign;
            emit_foreign(foreign,
                         "adjoin::exceptions().finish(" + foreign_operand(foreign, thrown, ir::Hole::Value) + ")",
                         nullptr);
            return thrown;
        })->catches = true;
    });
    builder_.structured(Opcode::If, {matches},
                        {handle, builder_.region([&] { lower_handlers(attempt, first + 1, unhandled); })});
}

void FunctionLowering::lower_try(const CXXTryStmt* attempt) {
    if (attempt == declaration_->getBody() && isa<CXXConstructorDecl, CXXDestructorDecl>(declaration_))
        unsupported("'try' around the whole of a constructor or destructor");
    Value* entered = arm_flag();
    statement(attempt->getTryBlock());
    finally(entered, [&](Value* thrown) {
        Value* unhandled = slot(module_.types.boolean());
        builder_.store(unhandled, thrown);
        builder_.if_then(thrown, [&] { lower_handlers(attempt, 0, unhandled); });
        return builder_.load(unhandled);
    })->catches = true;
}

}  // namespace adjoin::front
