#include "autodiff/twins.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "ir/clone.h"
#include "ir/names.h"

namespace adjoin::autodiff {

using namespace ir;

Twinner::Twinner(Module& module, const analysis::PointsTo& points_to, const analysis::Activity& activity,
                 std::string prefix)
    : module_(module), points_to_(points_to), activity_(activity), prefix_(std::move(prefix)) {
    walk(module, [&](const Op* op) {
        if (is_cell(op)) table_ = std::max(table_, op->field + 1);
    });
}

void Twinner::run(const TwinMap& given) {
    twins_ = given;
    for (Function* function : module_.functions)
        if (function != module_.entry.function) extend_signature(function);
    for (Function* function : module_.functions) {
        rewrite(function->body);
        for (const std::size_t number : signatures_[function].results)
            function->body->yields.push_back(twin(function->body->yields[number]));
    }
}

Value* Twinner::twin(const Value* value) const {
    const auto found = twins_.find(value);
    return found == twins_.end() ? module_.zero(value->type) : found->second;
}

void Twinner::set_twin(const Value* value, Value* added) {
    twins_[value] = added;
    if (!added->op || !added->name.empty()) return;
    added->name = name_for(value);
    if (!value->defined_by(Opcode::Index)) added->hint = prefixed_name(prefix_, value);
}

void Twinner::extend_signature(Function* function) {
    Signature& signature = signatures_[function];
    const Values parameters = function->body->arguments;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (!has_twin(parameters[i])) continue;
        signature.parameters.push_back(i);
        Value* added = twins_[parameters[i]] =
            module_.add_argument(function->body, parameters[i]->type, name_for(parameters[i]));
        added->is_reference = parameters[i]->is_reference && !activity_.may_lack_shadow(parameters[i]);
    }
    for (std::size_t i = 0; i < function->body->yields.size(); ++i) {
        if (!has_twin(function->body->yields[i])) continue;
        signature.results.push_back(i);
        function->result_types.push_back(function->body->yields[i]->type);
    }
}

/// Repeats an operation on the shadow of its first operand, unless that is null.
Value* Twinner::mirror(Builder& builder, const Op* op) {
    Value* address = twin(op->operands[0]);
    if (address->is_constant() && !activity_.may_lack_shadow(op->operands[0]) &&
        !points_to_.of(op->operands[0]).empty())
        throw std::logic_error("at a pointer that should have a shadow");
    const auto repeat = [&] {
        Op* copy = Cloner(module_).clone(op);
        copy->operands[0] = address;
        if (op->is(Opcode::Store) || op->is(Opcode::VectorSwap)) copy->operands[1] = twin(op->operands[1]);
        adapt(op, copy);
        builder.append(copy);
        if (copy->results.empty()) return address;
        copy->result()->name.clear();
        return copy->result();
    };
    // Writes of pointers and vectors reach only local memory, which always has a shadow.
    if (op->results.empty() || !activity_.may_lack_shadow(op->operands[0])) return repeat();
    return builder.choose(builder.binary(Opcode::Ne, address, module_.zero(address->type)), repeat,
                          [&] { return module_.zero(op->result()->type); });
}

Op* Twinner::find_cell(const Builder& builder, const Op* access) const {
    Value* address = access->operands[0];
    Op* cell = builder.emit(access->is(Opcode::Load) ? Opcode::CellToRead : Opcode::CellToWrite,
                            {address, twin(address)}, address->type);
    cell->field = table_;
    return cell;
}

bool Twinner::is_in_copy(const Op* store) const {
    const analysis::ObjectSet& objects = points_to_.of(store->operands[0]);
    const auto is_copy = [&](int object) { return activity_.is_copy(object); };
    const auto is_output = [&](int object) {
        return points_to_.object(object).is_outside() && !is_copy(object) &&
               activity_.has_shadow(analysis::ObjectSet{object});
    };
    if (std::ranges::none_of(objects, is_copy)) return false;
    if (std::ranges::none_of(objects, is_output)) return true;
    throw Error(ErrorCode::Unsupported,
                "writing through a pointer that may lead to an output or to a parameter passed by value is not "
                "supported; pass that by reference, and copy it",
                store->origin);
}

void Twinner::check_shadow(const Builder& builder, Value* vector) const {
    if (!activity_.has_shadow(vector) || activity_.may_lack_shadow(vector)) return;
    if (!vector->type->element->is(TypeKind::Vector)) {
        const std::string hole(1, static_cast<char>(Hole::Object));
        builder.emit(Opcode::Foreign, {vector, twin(vector)})->text =
            "adjoin::check_layout(" + hole + ", " + hole + ")";
        return;
    }
    Value* size = builder.vector_size(vector);
    const std::string hole(1, static_cast<char>(Hole::Value));
    builder.emit(Opcode::Foreign, {size, builder.vector_size(twin(vector))})->text =
        "adjoin::check_adjoint(" + hole + ", " + hole + ")";
}

void Twinner::follow_pointers(Builder& builder, const Op* op) {
    if (op->is(Opcode::CheckShadow)) return check_shadow(builder, op->operands[0]);
    if (op->is(Opcode::Part)) return;
    if (op->results.empty()) {
        const bool moves_pointers = is_vector_op(op) || (op->is(Opcode::Store) && op->operands[1]->type->is_pointer());
        if (moves_pointers && activity_.has_shadow(op->operands[0]) &&
            activity_.has_shadow(points_to_.held_at(op->operands[0])))
            mirror(builder, op);
        return;
    }
    if (!activity_.has_shadow(op->result())) return;
    if (info(op->code).effect == Effect::Creates)
        set_twin(op->result(), allocate(builder, op));
    else if (op->is(Opcode::Select))
        set_twin(op->result(), builder.select(op->operands[0], twin(op->operands[1]), twin(op->operands[2])));
    else if (is_cell(op))
        // A cell of its own is found by address again, so only the shadow that it may be has a shadow.
        twins_[op->result()] = twin(op->operands[1]);
    else
        set_twin(op->result(), mirror(builder, op));
}

void Twinner::rewrite_regions(Op* op) {
    std::vector<std::size_t> numbers;
    const Values results = op->results;
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (!has_twin(op->is_loop() ? op->carried()[i] : results[i])) continue;
        numbers.push_back(i);
        if (op->is_loop()) {
            const Value* carried = op->carried()[i];
            twins_[carried] = add_carried(module_, op, twin(op->inits()[i]), name_for(carried));
        } else {
            module_.add_result(op, results[i]->type, name_for(results[i]));
        }
        twins_[results[i]] = op->results.back();
    }
    for (Block* region : op->regions) {
        rewrite(region);
        for (std::size_t k = 0; k < numbers.size(); ++k) {
            if (op->is_loop())
                op->next()[results.size() + k] = twin(op->next()[numbers[k]]);
            else
                region->yields.push_back(twin(region->yields[numbers[k]]));
        }
    }
}

void Twinner::rewrite_call(Op* op) {
    const Signature& signature = signatures_.at(op->callee);
    for (const std::size_t number : signature.parameters) op->operands.push_back(twin(op->operands[number]));
    for (const std::size_t number : signature.results) {
        const Value* result = op->results[number];
        twins_[result] = module_.add_result(op, result->type, name_for(result));
    }
}

void Twinner::rewrite(Block* block) {
    Builder builder(module_, block);
    for (Op* op : std::exchange(block->ops, {})) {
        builder.origin = op->origin;
        builder.append(op);
        if (op->callee)
            rewrite_call(op);
        else if (!op->regions.empty())
            rewrite_regions(op);
        else
            add_twin(builder, op);
    }
}

}  // namespace adjoin::autodiff
