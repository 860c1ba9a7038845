// Lowers a block that has labels. A `goto` sets its label's flag, like any exit; the statements up to
// the label are then skipped, and a label that is jumped back to makes the block a loop.
#include <utility>

#include "front/lowering.h"

namespace adjoin::front {
namespace {

using namespace clang;
using ir::Opcode;

/// Whether the statement holds a `goto` to a label that satisfies the predicate.
bool jumps(const Stmt* statement, const std::function<bool(const LabelDecl*)>& is_wanted) {
    if (const auto* jump = dyn_cast_or_null<GotoStmt>(statement)) return is_wanted(jump->getLabel());
    return statement && llvm::any_of(statement->children(), [&](const Stmt* child) { return jumps(child, is_wanted); });
}

}  // namespace

bool needs_its_scope(const Stmt* statement) {
    const auto is_scoped = [](const Decl* declared) {
        const auto* variable = dyn_cast<VarDecl>(declared);
        return variable && (variable->getType()->isReferenceType() || isa<DecompositionDecl>(variable) ||
                            variable->getType()->isVariablyModifiedType() ||
                            variable->getType().isDestructedType() != QualType::DK_none);
    };
    return isa_and_nonnull<DeclStmt>(statement) && llvm::any_of(cast<DeclStmt>(statement)->decls(), is_scoped);
}

void FunctionLowering::lower_goto(const GotoStmt* jump) {
    const auto flag = context_.labels.find(jump->getLabel());
    if (flag == context_.labels.end())
        unsupported("a 'goto' into a nested statement", "put the label in an enclosing block");
    leave(flag->second);
}

void FunctionLowering::lower_segments(Statements statements) {
    while (!statements.empty()) {
        const Stmt* first = statements.front();
        for (; isa<LabelStmt>(first); first = cast<LabelStmt>(first)->getSubStmt())
            builder_.store(context_.labels.at(cast<LabelStmt>(first)->getDecl()), module_.boolean(false));
        std::vector<const Stmt*> segment = {first};
        for (statements = statements.drop_front(); !statements.empty() && !isa<LabelStmt>(statements.front());
             statements = statements.drop_front())
            segment.push_back(statements.front());
        if (!statements.empty() && llvm::any_of(segment, needs_its_scope))
            unsupported("a reference, or an object with a destructor, between labels");
        builder_.if_then(still_running(), [&] { scope([&] { sequence(segment); }); });
    }
}

void FunctionLowering::lower_labelled(Statements statements) {
    std::set<const LabelDecl*> seen;
    ir::Values flags;
    bool jumps_back = false;
    for (const Stmt* each : statements) {
        for (; isa<LabelStmt>(each); each = cast<LabelStmt>(each)->getSubStmt()) {
            const LabelDecl* label = cast<LabelStmt>(each)->getDecl();
            seen.insert(label);
            flags.push_back(context_.labels[label] = new_flag("to_" + label->getName().str()));
        }
        jumps_back = jumps_back || jumps(each, [&](const LabelDecl* label) { return seen.contains(label); });
    }
    context_.exits.insert(flags.begin(), flags.end());
    if (jumps_back) {
        ir::Block* body = builder_.region([&] {
            lower_segments(statements);
            Value* again = module_.boolean(false);
            for (Value* flag : flags) again = builder_.binary(Opcode::Or, again, builder_.load(flag));
            builder_.block->yields = {again};
        });
        builder_.structured(Opcode::While, {module_.boolean(true)}, {body});
    } else {
        lower_segments(statements);
    }
    for (Value* flag : flags) context_.exits.erase(flag);
    for (const LabelDecl* label : seen) context_.labels.erase(label);
}

bool starts_labelled_part(llvm::ArrayRef<const Stmt*> statements) {
    const auto is_here = [&](const LabelDecl* label) {
        return llvm::any_of(statements, [&](const Stmt* each) {
            while (isa_and_nonnull<LabelStmt>(each) && each != label->getStmt())
                each = cast<LabelStmt>(each)->getSubStmt();
            return each == label->getStmt();
        });
    };
    return isa_and_nonnull<LabelStmt>(statements.front()) || jumps(statements.front(), is_here);
}

}  // namespace adjoin::front
