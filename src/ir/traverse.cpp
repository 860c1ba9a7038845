#include "ir/traverse.h"

#include <algorithm>

namespace adjoin::ir {

static bool is_open(const Type* type, std::set<const Type*> enclosing) {
    if (type->is(TypeKind::Opaque)) return !type->hides_floats;
    if (type->is_pointer() || !enclosing.insert(type).second) return false;
    if (type->element) return is_open(type->element, enclosing);
    return std::ranges::all_of(type->fields, [&](const Field& field) { return is_open(field.type, enclosing); });
}

bool is_open(const Type* type) { return is_open(type, {}); }

void for_each_float(Builder& builder, const Values& objects, const VisitParts& enter_vector, const VisitParts& visit) {
    Module& module = builder.module;
    const Type* type = objects.front()->type->element;
    const auto stepped = [](Values from, const std::function<Value*(Value*)>& step) {
        for (Value*& value : from) value = step(value);
        return from;
    };
    const auto visit_elements = [&](Value* count, const Values& firsts) {
        builder.for_each(module.zero(count->type), count, [&](Value* i) {
            for_each_float(builder, stepped(firsts, [&](Value* first) { return builder.index(first, i); }),
                           enter_vector, visit);
        });
    };
    if (!reaches_float(type)) return;
    if (type->is_float()) return visit(objects);
    if (type->is(TypeKind::Array))
        visit_elements(module.integer(module.types.int_type(), type->length),
                       stepped(objects, [&](Value* array) { return builder.decay(array); }));
    if (type->is(TypeKind::Vector)) {
        enter_vector(objects);
        Value* count = builder.vector_size(objects.front());
        visit_elements(count, stepped(objects, [&](Value* vector) { return builder.vector_data(vector); }));
    }
    for (std::size_t i = 0; i < type->fields.size(); ++i)
        for_each_float(builder, stepped(objects, [&](Value* record) { return builder.field(record, i); }), enter_vector,
                       visit);
}

}  // namespace adjoin::ir
