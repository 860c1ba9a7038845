// Note [Parts]
// An adjoint normally belongs to a whole parameter. A `part` operation hands on an address unchanged, but what is
// reached through it has an adjoint of its own. That serves two ends.
//
// A field that --wrt names is reached through a part: each access that may be to it compares addresses.
//
// A vector of the caller's that is resized cannot have a shadow, because the caller's adjoint keeps its size. The body
// then sees no adjoint at all and uses the table of Note [Adjoints by address]. Notional copies between the part and
// the same memory carry the adjoints in as the function starts, and the weights of outputs as it ends.
#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "analysis/fields.h"
#include "autodiff/passes.h"
#include "ir/builder.h"
#include "ir/clone.h"
#include "ir/pass_down.h"
#include "ir/traverse.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;
using TypeSet = std::set<const Type*>;

TypeSet resized_vectors(const Module& module) {
    const analysis::PointsTo points_to(module);
    TypeSet resized;
    walk(module, [&](const Op* op) {
        if (!is_vector_op(op) || info(op->code).effect != Effect::Writes) return;
        for (const Value* operand : op->operands)
            if (points_to.may_be_outside(operand) && reaches_float(operand->type))
                resized.insert(operand->type->element);
    });
    return resized;
}

class Exposer {
public:
    Exposer(Module& module, Derivative kind)
        : module_(module),
          entry_(module.entry),
          kind_(kind),
          resized_(resized_vectors(module)),
          start_(module, module.new_block(), entry_.function->origin),
          end_(module, entry_.function->body, entry_.function->origin) {}

    bool run() {
        std::erase_if(entry_.parts, [&](const Part& part) {
            return analysis::has_adjoint(entry_.parameters[part.parameter], kind_);
        });
        for (std::size_t i = 0; i < entry_.parameters.size(); ++i) {
            Parameter& parameter = entry_.parameters[i];
            if (!analysis::has_adjoint(parameter, kind_) || !is_resized(argument(i)->type)) continue;
            entry_.parts.push_back({i, {}, parameter});
            parameter.is_in_table = true;
        }
        for (std::size_t i = 0; i < entry_.parts.size(); ++i) expose(i);
        return !entry_.parts.empty();
    }

private:
    Value* argument(std::size_t number) const { return entry_.function->body->arguments[number]; }
    bool is_resized(const Type* type) const {
        return reaches(type, [&](const Type* part) { return resized_.contains(part); });
    }

    static void check(const Builder& builder, Value* vector) {
        builder.emit(Opcode::CheckShadow, {vector})->is_notional = true;
    }

    void expose(std::size_t number) {
        const Part& part = entry_.parts[number];
        Value* parent = nullptr;
        Value* place = argument(part.parameter);
        for (const std::size_t field : part.path) place = start_.field(parent = place, field);
        const bool is_indirect = parent && place->type->element->is_pointer();
        Value* given = argument(part.parameter);
        Value* exists = start_.binary(Opcode::Ne, given, module_.zero(given->type));
        Value* whole = !is_indirect ? place
                                    : start_.choose(
                                          exists, [&] { return start_.load(place); },
                                          [&] { return module_.zero(place->type->element); });
        Op* own = start_.emit(Opcode::Part, {whole}, whole->type);
        own->field = number;
        own->result()->hint = part.shape.name;
        const bool is_in_table = is_resized(whole->type);
        if (is_in_table)
            copy_at_both_ends(part, whole, own->result(),
                              is_indirect ? start_.binary(Opcode::Ne, whole, module_.zero(whole->type)) : exists);
        else if (!is_indirect && is_open(whole->type->element) && reaches(whole->type, std::mem_fn(&Type::is_buffer)))
            start_.if_then(exists, [&] {
                for_each_float(
                    start_, {own->result()}, [&](const Values& buffer) { check(start_, buffer[0]); },
                    [](const Values&) {});
            });

        Block* body = entry_.function->body;
        for (Op* op : body->ops)
            if (op->is(Opcode::CheckShadow) && op->operands[0] == whole && !part.shape.is_output)
                op->operands[0] = own->result();
        for (Op* op : start_.block->ops) op->parent = body;
        walk(start_.block, [&](const Op* op) { prologue_.insert(op); });
        body->ops.insert(body->ops.begin(), start_.block->ops.begin(), start_.block->ops.end());
        start_.block->ops.clear();
        if (is_in_table) return;
        if (!is_indirect) analysis::check_reached_by_name(module_, place->op, part.shape.name);
        redirect(place->op, is_indirect, own->result());
    }

    void copy_at_both_ends(const Part& part, Value* whole, Value* own, Value* exists) {
        // A pointer may be to any number of objects, unless it is the vector's or the method's own.
        if (!is_open(whole->type->element) || (part.shape.passing == Passing::Pointer && is_indexed(whole->type)))
            throw Error(ErrorCode::EscapingMemory,
                        "resizing a vector of the caller's is not supported while '" + part.shape.name +
                            "', which has an adjoint, holds one behind or beside a pointer",
                        entry_.function->origin);
        const auto copy = [&](Builder& builder, Value* to, Value* from) {
            const auto check_own = [&](const Values& vectors) { check(builder, vectors[from == own ? 1 : 0]); };
            for_each_float(builder, {to, from}, check_own, [&](const Values& floats) {
                builder.emit(Opcode::Store, {floats[0], builder.load(floats[1])})->is_notional = true;
            });
        };
        start_.if_then(exists, [&] { copy(start_, whole, own); });
        if (analysis::has_outputs(kind_) && part.shape.is_output) end_.if_then(exists, [&] { copy(end_, own, whole); });
    }

    bool is_indexed(const Type* pointer) const {
        const analysis::PointsTo points_to(module_);
        bool found = false;
        walk(module_, [&](const Op* op) {
            found = found ||
                    (op->is(Opcode::Index) && op->result()->type == pointer && points_to.may_be_outside(op->result()));
        });
        return found;
    }

    /// Makes each access to the field, or each load of it if it is a pointer, go through the part.
    void redirect(const Op* field, bool is_indirect, Value* own) {
        const analysis::PointsTo points_to(module_);
        const int object = *points_to.of(field->result()).begin();
        const auto is_like = [&](const Op* op) {
            return op->is(Opcode::Field) && op->field == field->field &&
                   op->operands[0]->type == field->operands[0]->type;
        };
        std::set<const Op*> accesses;
        bool needs_field = false;
        walk(module_, [&](const Op* op) {
            if (prologue_.contains(op) || !op->is(is_indirect ? Opcode::Load : Opcode::Field)) return;
            const Op* step = is_indirect ? op->operands[0]->defined_by(Opcode::Field) : op;
            const bool may_match = step ? is_like(step) : op->operands[0]->type == field->result()->type;
            if (!may_match || !points_to.of(op->operands[0]).contains(object)) return;
            accesses.insert(op);
            needs_field = needs_field || !step;
        });
        // A reference has no address of its own, so there the records are compared.
        const bool compares_records = !is_indirect || !needs_field;
        const auto is_access = [&](const Op* op) { return accesses.contains(op); };
        const auto chosen =
            pass_down(module_, compares_records ? field->operands[0] : field->result(), false, is_access);
        const auto owns = pass_down(module_, own, false, is_access);
        for (Function* function : module_.functions)
            if (owns.contains(function))
                rewrite(function->body, [&](const Builder& builder, Op* op) {
                    if (!is_access(op)) return;
                    const Op* step = is_indirect && compares_records ? op->operands[0]->op : op;
                    Value* is_chosen = builder.binary(Opcode::Eq, step->operands[0], chosen.at(function));
                    Op* plain = Cloner(module_).clone(op);
                    builder.append(plain);
                    op->code = Opcode::Select;
                    op->field = 0;
                    op->operands = {is_chosen, owns.at(function), plain->result()};
                });
    }

    void rewrite(Block* block, const std::function<void(const Builder&, Op*)>& prepare) {
        Builder builder(module_, block);
        for (Op* op : std::exchange(block->ops, {})) {
            for (Block* region : op->regions) rewrite(region, prepare);
            builder.origin = op->origin;
            prepare(builder, op);
            builder.append(op);
        }
    }

    Module& module_;
    Entry& entry_;
    Derivative kind_;
    TypeSet resized_;
    Builder start_, end_;
    std::set<const Op*> prologue_;
};

}  // namespace

bool expose_parts(Module& module, Derivative kind) { return Exposer(module, kind).run(); }

}  // namespace adjoin::autodiff
