// Makes a jvp, a vjp or an hvp run for several directions at once. See Note [Directions in lanes].
#include <algorithm>

#include "analysis/directions.h"
#include "ir/builder.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;

/// The numbers of a parameter, if the driver can lay them out: as an array, or in one vector.
const Type* number_in(const Value* parameter, const Parameter& shape) {
    const Type* held = parameter->type->is_pointer() ? parameter->type->element : parameter->type;
    if (!held->is(TypeKind::Vector)) return only_number_in(held);
    const bool is_plain = shape.passing == Passing::Reference && !held->is_buffer() && held->length == 0;
    return is_plain && held->element->is_float() ? only_number_in(held->element) : nullptr;
}

/// A struct or an array of lanes has no name outside, so it comes as a pointer to its numbers.
void redeclare(Module& module, Value*& parameter, Parameter& shape, const Type* number) {
    const std::string lanes = "adjoin::Wide<" + number->name + ">";
    const Type* held = parameter->type->is_pointer() ? parameter->type->element : parameter->type;
    if (held->is(TypeKind::Vector) || held->is(TypeKind::Lanes)) {
        const char* sign = shape.passing == Passing::Pointer ? "* " : shape.passing == Passing::Value ? " " : "& ";
        shape.declaration = (held->is(TypeKind::Vector) ? "std::vector<" + lanes + ">" : lanes) + sign + shape.name;
        return;
    }
    Block* body = module.entry.function->body;
    Value* typed = parameter;
    Block* start = module.new_block();
    parameter = module.add_argument(start, module.types.pointer(module.types.lanes(number, wide_lanes)), shape.name);
    parameter->argument_of = body;
    typed->replacement = Builder(module, start, module.entry.function->origin)
                             .emit(Opcode::Reinterpret, {parameter}, typed->type)
                             ->result();
    typed->replacement->op->parent = body;
    body->ops.insert(body->ops.begin(), typed->replacement->op);
    shape.passing = Passing::Pointer;
    shape.is_const = shape.hides_const = false;
    shape.declaration = lanes + "* " + shape.name;
}

void convert(Module& module, const analysis::Directions::Use& use) {
    Value*& value = *use.value;
    if (value->type == use.type) return;
    if (value->is_constant() && (value->is_undefined || value->equals(0))) {
        value = module.zero(use.type);
        return;
    }
    const Builder builder(module, use.user ? module.new_block() : use.block, use.user ? use.user->origin : nullptr);
    value = builder.emit(Opcode::Splat, {value}, use.type)->result();
    if (use.user) insert_before(use.user, builder.block);
}

}  // namespace

bool widen_directions(Module& module, bool has_gradient) {
    Values& parameters = module.entry.function->body->arguments;
    std::vector<Parameter>& shapes = module.entry.parameters;
    const auto added = static_cast<std::size_t>(std::ranges::count(shapes, true, &Parameter::is_added));
    const std::size_t first = shapes.size() - added;
    Values differing;
    std::map<std::size_t, const Type*> numbers;
    for (std::size_t i = first; i < shapes.size(); ++i) {
        // The gradient is the middle third.
        if (has_gradient && (i - first) * 3 / added == 1) continue;
        differing.push_back(parameters[i]);
        numbers[i] = number_in(parameters[i], shapes[i]);
        if (!numbers[i] || module.entry.returns_object) return false;
    }
    const std::optional<analysis::Directions> found = analysis::find_directions(module, differing);
    if (!found) return false;
    for (const auto& [value, type] : found->types) value->type = type;
    for (const auto& [function, types] : found->results) function->result_types = types;
    for (const analysis::Directions::Use& use : found->uses) convert(module, use);
    for (const auto& [position, number] : numbers) redeclare(module, parameters[position], shapes[position], number);
    resolve_all(module.entry.function->body);
    return true;
}

}  // namespace adjoin::optimize
