// Lowers function bodies and statements. See Note [Exits are flags].
#include <utility>

#include "front/library.h"
#include "front/lowering.h"

namespace adjoin::front {

using namespace clang;
using ir::Opcode;

/// Whether an initialiser gives the same value whenever it runs, and does nothing else.
static bool is_constant_formula(const Stmt* node, ASTContext& context) {
    const auto* expression = dyn_cast_or_null<Expr>(node);
    if (!expression || expression->isConstantInitializer(context, false) ||
        (expression->isPRValue() && expression->isEvaluatable(context)))
        return true;
    if (const auto* call = dyn_cast<CallExpr>(node)) {
        const FunctionDecl* callee = call->getDirectCallee();
        return callee && callee->getIdentifier() && is_from_library(callee) && math_function(callee->getName()) &&
               llvm::all_of(call->arguments(),
                            [&](const Expr* argument) { return is_constant_formula(argument, context); });
    }
    const auto* operation = dyn_cast<BinaryOperator>(node);
    return (isa<InitListExpr, CastExpr, ParenExpr, UnaryOperator>(node) ||
            (operation && !operation->isAssignmentOp())) &&
           llvm::all_of(node->children(), [&](const Stmt* child) { return is_constant_formula(child, context); });
}

void FunctionLowering::run() {
    return_flag_ = new_flag("returned");
    if (!function_->result_types.empty()) result_ = slot(function_->result_types.front());
    recover([&] {
        bind_parameters();
        if (declaration_->isVariadic()) unsupported("a variadic function");
        const auto* constructor = dyn_cast<CXXConstructorDecl>(declaration_);
        const std::vector<Cleanup> members = constructor ? initialize_members(constructor) : std::vector<Cleanup>();
        if (const auto* destructor = dyn_cast<CXXDestructorDecl>(declaration_)) become(destructor->getParent());
        if (declaration_->hasBody()) statement(declaration_->getBody());
        abandon_members(members);
        if (const auto* destructor = dyn_cast<CXXDestructorDecl>(declaration_))
            destroy_members(destructor->getParent());
    });
    if (!function_->result_types.empty()) function_->body->yields = {builder_.load(result_)};
}

void FunctionLowering::bind_parameters() {
    auto argument = function_->body->arguments.begin();
    if (declaration_->getReturnType()->isRecordType()) result_ = *argument++;
    if (const auto* method = dyn_cast<CXXMethodDecl>(declaration_); method && method->isInstance()) {
        if (method->isExplicitObjectMemberFunction()) unsupported("an explicit object parameter");
        this_ = *argument++;
        if (method->getParent()->isLambda() && method->getOverloadedOperator() == OO_Call) bind_captures(method);
    }
    for (const ParmVarDecl* parameter : declaration_->parameters()) {
        Value* address = *argument++;
        if (!parameter->getType()->isReferenceType() && !parameter->getType()->isRecordType()) {
            Value* value = std::exchange(address, slot(address->type, name_hint(parameter)));
            builder_.store(address, value);
        }
        variables_[parameter] = address;
    }
}

void FunctionLowering::bind_captures(const CXXMethodDecl* call_operator) {
    const CXXRecordDecl* closure = call_operator->getParent();
    Value* object = std::exchange(this_, nullptr);
    auto member = closure->field_begin();
    for (const LambdaCapture& capture : closure->captures()) {
        Value* address = field(object, *member++);
        if (capture.capturesVariable())
            variables_[capture.getCapturedVar()] = address;
        else if (capture.capturesThis())
            this_ = capture.getCaptureKind() == LCK_This ? load(address) : address;
    }
}

void FunctionLowering::recover(const Action& lower) {
    ir::Block* block = builder_.block;
    ir::Block* slot_block = slot_block_;
    Value* const object = this_;
    const Context context = context_;
    const std::size_t kept = block->ops.size();
    try {
        lower();
    } catch (const Refusal& refusal) {
        builder_.block = block;
        slot_block_ = slot_block;
        this_ = object;
        context_ = context;
        // Later statements may still name the slots of this one.
        const auto dropped = std::ranges::remove_if(block->ops.begin() + static_cast<std::ptrdiff_t>(kept),
                                                    block->ops.end(), [](ir::Op* op) {
                                                        if (op->is(Opcode::Slot)) return false;
                                                        op->parent = nullptr;
                                                        return true;
                                                    });
        block->ops.erase(dropped.begin(), dropped.end());
        std::erase_if(variables_,
                      [](const auto& entry) { return !entry.second->is_constant() && !entry.second->block(); });
        ir::Op* op = builder_.emit(Opcode::Unsupported, {});
        op->text = refusal.message;
        op->error = refusal.code;
        op->origin = refusal.origin;
    }
}

void FunctionLowering::scope(const Action& lower) {
    const std::size_t outer = context_.locals.size();
    lower();
    run_cleanups(context_.locals, outer);
}

void FunctionLowering::full_expression(const Action& lower) {
    const std::size_t outer = context_.temporaries.size();
    lower();
    run_cleanups(context_.temporaries, outer);
}

ir::Value* FunctionLowering::new_flag(const std::string& name) {
    Value* flag = slot(module_.types.boolean());
    flag->hint = name;
    builder_.store(flag, module_.boolean(false));
    return flag;
}

void FunctionLowering::leave(Value* flag) {
    builder_.store(flag, module_.boolean(true));
    context_.exits.insert(flag);
}

ir::Value* FunctionLowering::still_running() {
    Value* left = module_.boolean(false);
    for (Value* flag : context_.exits) left = builder_.binary(Opcode::Or, left, builder_.load(flag));
    return builder_.invert(left);
}

ir::Value* FunctionLowering::condition(const Expr* expression) {
    Value* truth = module_.boolean(true);
    if (expression) full_expression([&] { truth = evaluate(expression); });
    return truth;
}

void FunctionLowering::sequence(Statements statements) {
    auto earlier = std::exchange(context_.exits, {});
    for (; !statements.empty() && context_.exits.empty(); statements = statements.drop_front()) {
        if (starts_labelled_part(statements)) {
            recover([&] { lower_labelled(statements); });
            statements = statements.take_back();
        } else {
            statement(statements.front());
        }
    }
    // Nesting reads best, but a long run of exits is guarded one by one, to keep the depth within what compilers take.
    constexpr std::size_t most_nested = 60;
    for (; statements.size() > most_nested && !needs_its_scope(statements.front()) && !starts_labelled_part(statements);
         statements = statements.drop_front())
        builder_.if_then(still_running(), [&] { statement(statements.front()); });
    if (!statements.empty()) builder_.if_then(still_running(), [&] { scope([&] { sequence(statements); }); });
    context_.exits.merge(earlier);
}

void FunctionLowering::statement(const Stmt* statement) {
    if (!statement) return;
    const ir::Origin* outer = std::exchange(builder_.origin, program_.origin(statement->getBeginLoc(), declaration_));
    recover([&] { dispatch(statement); });
    builder_.origin = outer;
}

void FunctionLowering::dispatch(const Stmt* statement) {
    if (const auto* expression = dyn_cast<Expr>(statement)) return full_expression([&] { discard(expression); });
    switch (statement->getStmtClass()) {
        case Stmt::NullStmtClass: return;
        case Stmt::AttributedStmtClass: return dispatch(cast<AttributedStmt>(statement)->getSubStmt());
        case Stmt::CompoundStmtClass: {
            const auto* block = cast<CompoundStmt>(statement);
            return scope([&] { sequence({block->body_begin(), block->body_end()}); });
        }
        case Stmt::DeclStmtClass:
            for (const Decl* declared : cast<DeclStmt>(statement)->decls())
                if (const auto* variable = dyn_cast<VarDecl>(declared)) declare(variable);
            return;
        case Stmt::IfStmtClass: return scope([&] { lower_if(cast<IfStmt>(statement)); });
        case Stmt::SwitchStmtClass: return scope([&] { lower_switch(cast<SwitchStmt>(statement)); });
        case Stmt::ReturnStmtClass: return lower_return(cast<ReturnStmt>(statement));
        case Stmt::BreakStmtClass: return leave(context_.break_flag);
        case Stmt::ContinueStmtClass: return leave(context_.continue_flag);
        case Stmt::DoStmtClass:
            return lower_loop({.condition = cast<DoStmt>(statement)->getCond(),
                               .body = cast<DoStmt>(statement)->getBody(),
                               .runs_once = true});
        case Stmt::WhileStmtClass: {
            const auto* loop = cast<WhileStmt>(statement);
            return lower_loop({.condition = loop->getCond(),
                               .body = loop->getBody(),
                               .declaration = loop->getConditionVariableDeclStmt()});
        }
        case Stmt::ForStmtClass:
            return scope([&] {
                const auto* loop = cast<ForStmt>(statement);
                this->statement(loop->getInit());
                lower_loop({.condition = loop->getCond(),
                            .body = loop->getBody(),
                            .step = loop->getInc(),
                            .declaration = loop->getConditionVariableDeclStmt()});
            });
        case Stmt::CXXForRangeStmtClass:
            return scope([&] {
                const auto* loop = cast<CXXForRangeStmt>(statement);
                sequence({loop->getInit(), loop->getRangeStmt(), loop->getBeginStmt(), loop->getEndStmt()});
                lower_loop({.condition = loop->getCond(),
                            .body = loop->getBody(),
                            .step = loop->getInc(),
                            .variable = loop->getLoopVarStmt()});
            });
        case Stmt::GotoStmtClass: return lower_goto(cast<GotoStmt>(statement));
        case Stmt::LabelStmtClass: return dispatch(cast<LabelStmt>(statement)->getSubStmt());
        case Stmt::CXXTryStmtClass: return lower_try(cast<CXXTryStmt>(statement));
        case Stmt::CaseStmtClass:
        case Stmt::DefaultStmtClass: unsupported("a 'case' inside a nested statement");
        default: unsupported(std::string("this statement (") + statement->getStmtClassName() + ")");
    }
}

void FunctionLowering::declare(const VarDecl* variable) {
    if (variable->hasGlobalStorage()) {
        // Its initialiser runs where it is used, if at all; see variable_address.
        if (variable->isStaticLocal() && !variable->hasConstantInitialization() &&
            !is_constant_formula(variable->getInit(), program_.context))
            unsupported("the static local '" + variable->getNameAsString() + "', which the first call initialises,");
        return;
    }
    const QualType type = variable->getType();
    if (type->isVariablyModifiedType()) unsupported("a variable-length array");
    full_expression([&] {
        if (type->isReferenceType()) {
            Value* address = variables_[variable] = evaluate(variable->getInit());
            if (address->op && address->name.empty()) address->name = name_hint(variable);
            return;
        }
        Value* address = variables_[variable] = slot(type_of(type), name_hint(variable));
        if (variable->getInit()) initialize(address, variable->getInit());
        if (type.isDestructedType() != QualType::DK_none) context_.locals.push_back({address, type, arm_flag()});
    });
    if (const auto* decomposition = dyn_cast<DecompositionDecl>(variable))
        for (const BindingDecl* binding : decomposition->bindings()) {
            if (const VarDecl* holder = binding->getHoldingVar()) declare(holder);
            variables_[binding] = evaluate(binding->getBinding());
        }
}

void FunctionLowering::lower_if(const IfStmt* branch) {
    if (branch->isConsteval()) unsupported("'if consteval'");
    statement(branch->getInit());
    statement(branch->getConditionVariableDeclStmt());
    const auto arm = [&](const Stmt* body) { scope([&] { statement(body); }); };
    if (const auto taken = branch->getNondiscardedCase(program_.context)) return arm(*taken);
    Value* truth = condition(branch->getCond());
    ir::Block* then = builder_.region([&] { arm(branch->getThen()); });
    ir::Block* otherwise = builder_.region([&] { arm(branch->getElse()); });
    builder_.structured(Opcode::If, {truth}, {then, otherwise});
}

void FunctionLowering::lower_loop(const Loop& loop) {
    auto earlier = std::exchange(context_.exits, {});
    Value* const outer_break = context_.break_flag;
    Value* const outer_continue = context_.continue_flag;
    // A condition that declares something is tested inside the body.
    const Expr* test = loop.declaration ? nullptr : loop.condition;
    Value* first = loop.runs_once ? module_.boolean(true) : condition(test);
    ir::Block* body = builder_.region([&] {
        ir::Block* outer_slots = std::exchange(slot_block_, builder_.block);
        context_.break_flag = new_flag("stopped");
        context_.continue_flag = new_flag("skipped");
        scope([&] {
            if (!loop.declaration) return sequence({loop.variable, loop.body});
            statement(loop.declaration);
            builder_.if_then(builder_.invert(condition(loop.condition)), [&] { leave(context_.break_flag); });
            builder_.if_then(still_running(), [&] { scope([&] { sequence({loop.body}); }); });
        });
        context_.exits.erase(context_.continue_flag);
        const auto advance = [&] {
            statement(loop.step);
            return condition(test);
        };
        Value* again = context_.exits.empty()
                           ? advance()
                           : builder_.choose(still_running(), advance, [&] { return module_.boolean(false); });
        builder_.block->yields = {again};
        context_.exits.erase(context_.break_flag);
        slot_block_ = outer_slots;
    });
    // An outer flag is false whenever an iteration starts. Saying so keeps it from being carried.
    ir::Block* resets = builder_.region([&] {
        for (Value* flag : context_.exits) builder_.store(flag, module_.boolean(false));
    });
    for (ir::Op* op : resets->ops) op->parent = body;
    body->ops.insert(body->ops.begin(), resets->ops.begin(), resets->ops.end());
    builder_.structured(Opcode::While, {first}, {body});
    context_.break_flag = outer_break;
    context_.continue_flag = outer_continue;
    context_.exits.merge(earlier);
}

void FunctionLowering::lower_switch(const SwitchStmt* choice) {
    statement(choice->getInit());
    statement(choice->getConditionVariableDeclStmt());
    Value* chosen = condition(choice->getCond());
    const auto matches = [&](const CaseStmt* label) {
        if (label->getRHS()) unsupported("a range of cases");
        return builder_.binary(Opcode::Eq, chosen, builder_.cast(require_constant(label->getLHS()), chosen->type));
    };
    Value* any_case = module_.boolean(false);
    for (const SwitchCase* label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
        if (isa<CaseStmt>(label)) any_case = builder_.binary(Opcode::Or, any_case, matches(cast<CaseStmt>(label)));
    const auto* body = dyn_cast<CompoundStmt>(choice->getBody());
    if (!body) unsupported("a 'switch' without braces");

    auto earlier = std::exchange(context_.exits, {});
    Value* const outer_break = std::exchange(context_.break_flag, new_flag("stopped"));
    Value* entered = module_.boolean(false);
    std::size_t labels = 0;
    for (const Stmt* const* next = body->body_begin(); next != body->body_end();) {
        const Stmt* first = *next++;
        for (; isa<SwitchCase>(first); first = cast<SwitchCase>(first)->getSubStmt(), ++labels)
            entered = builder_.binary(
                Opcode::Or, entered, isa<CaseStmt>(first) ? matches(cast<CaseStmt>(first)) : builder_.invert(any_case));
        std::vector<const Stmt*> group = {first};
        for (; next != body->body_end() && !isa<SwitchCase>(*next); ++next) group.push_back(*next);
        builder_.if_then(builder_.binary(Opcode::And, entered, still_running()),
                         [&] { scope([&] { sequence(group); }); });
    }
    for (const SwitchCase* label = choice->getSwitchCaseList(); label; label = label->getNextSwitchCase())
        if (labels-- == 0) unsupported("a 'case' inside a nested statement");
    context_.exits.erase(std::exchange(context_.break_flag, outer_break));
    context_.exits.merge(earlier);
}

void FunctionLowering::lower_return(const ReturnStmt* exit) {
    if (const Expr* value = exit->getRetValue())
        full_expression([&] {
            if (!result_)
                evaluate(value);
            else
                initialize(result_, value);
        });
    leave(return_flag_);
}

}  // namespace adjoin::front
