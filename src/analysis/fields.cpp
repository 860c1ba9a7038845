#include "analysis/fields.h"

#include "analysis/calls.h"
#include "analysis/points_to.h"

namespace adjoin::analysis {

using namespace ir;

void check_reached_by_name(Module& module, const Op* field, const std::string& name) {
    const PointsTo points_to(module);
    const int object = *points_to.of(field->result()).begin();
    std::set<const Type*> records;
    for (const Op* step = field; step; step = step->operands[0]->defined_by(Opcode::Field))
        records.insert(step->operands[0]->type->element);

    // The addresses of the records around the field, and of their members.
    std::set<const Value*> near;
    std::set<const Type*> stored;
    for (std::size_t known = 1; known != near.size();) {
        known = near.size();
        walk(module, [&](Op* op) {
            for_each_flow(op, [&](const Value* from, const Value* to) {
                if (near.contains(from)) near.insert(to);
            });
            if (op->is(Opcode::Store) && near.contains(op->operands[1])) stored.insert(op->operands[1]->type);
            if (op->results.size() != 1 || !points_to.of(op->result()).contains(object)) return;
            const bool leaves_record = (op->is(Opcode::Field) || op->is(Opcode::Reinterpret)) &&
                                       (records.contains(op->operands[0]->type->element) ||
                                        (op->is(Opcode::Reinterpret) && near.contains(op->operands[0])));
            if (leaves_record || (op->is(Opcode::Load) && stored.contains(op->result()->type)))
                near.insert(op->result());
        });
    }
    walk_calls(module, [&](const Op* op, const Origin* origin) {
        const bool views = op->is(Opcode::Reinterpret) && near.contains(op->result()) &&
                           only_number_in(op->result()->type->element) &&
                           !records.contains(op->result()->type->element);
        if (views || (op->is(Opcode::Index) && near.contains(op->operands[0]) && reaches_float(op->result()->type)))
            throw Error(ErrorCode::UnsupportedSignature,
                        "this uses a struct as an array, so '" + name +
                            "' cannot be told from its other fields; name the whole struct in --wrt",
                        origin);
    });
}

}  // namespace adjoin::analysis
