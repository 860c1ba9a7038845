// Folds one operation. Floating results stay exactly what IEEE arithmetic gives, so `x + 0.0` and
// `x * 0.0` are left alone; `sum` and `scale` are the forms in which zeros vanish.
#include <algorithm>
#include <cmath>

#include "ir/builder.h"

namespace adjoin::ir {
namespace {

template <class Number>
bool compare(Opcode code, Number a, Number b) {
    switch (code) {
        case Opcode::Lt: return a < b;
        case Opcode::Le: return a <= b;
        case Opcode::Gt: return a > b;
        case Opcode::Ge: return a >= b;
        case Opcode::Eq: return a == b;
        default: return a != b;
    }
}

Value* fold_integers(Module& module, Opcode code, const Value* left, const Value* right) {
    const Type* type = left->type;
    const auto a = static_cast<std::uint64_t>(left->integer);
    const auto b = static_cast<std::uint64_t>(right->integer);
    const auto wrap = [&](std::uint64_t bits) { return module.integer(type, static_cast<std::int64_t>(bits)); };
    if (is_comparison(code))
        return module.boolean(type->is_signed ? compare(code, left->integer, right->integer) : compare(code, a, b));
    const bool divides = right->integer > 0;
    const bool shifts = b < static_cast<std::uint64_t>(type->bits);
    switch (code) {
        case Opcode::Add: return wrap(a + b);
        case Opcode::Sub: return wrap(a - b);
        case Opcode::Mul: return wrap(a * b);
        case Opcode::And: return wrap(a & b);
        case Opcode::Or: return wrap(a | b);
        case Opcode::Xor: return wrap(a ^ b);
        case Opcode::Shl: return shifts ? wrap(a << b) : nullptr;
        case Opcode::Shr: return shifts && left->integer >= 0 ? wrap(a >> b) : nullptr;
        case Opcode::Div: return divides && left->integer >= 0 ? wrap(a / b) : nullptr;
        case Opcode::Rem: return divides && left->integer >= 0 ? wrap(a % b) : nullptr;
        default: return nullptr;
    }
}

template <class Real>
Value* fold_reals(Module& module, Opcode code, const Value* left, const Value* right) {
    const auto a = static_cast<Real>(left->real);
    const auto b = static_cast<Real>(right->real);
    if (is_comparison(code)) return module.boolean(compare(code, a, b));
    switch (code) {
        case Opcode::Add:
        case Opcode::Sum: return module.real(left->type, a + b);
        case Opcode::Sub: return module.real(left->type, a - b);
        case Opcode::Mul: return module.real(left->type, a * b);
        case Opcode::Div: return b != 0 ? module.real(left->type, a / b) : nullptr;
        default: return nullptr;
    }
}

Value* fold_constants(Module& module, Opcode code, const Value* a, const Value* b) {
    if (!a->type->is_float()) return fold_integers(module, code, a, b);
    if (a->type->bits == 32) return fold_reals<float>(module, code, a, b);
    return a->type->bits == 64 ? fold_reals<double>(module, code, a, b) : nullptr;
}

Value* fold_cast(const Builder& builder, Value* a, const Type* to) {
    Module& module = builder.module;
    const Type* from = a->type;
    if (from == to) return a;
    if (a->is_constant()) {
        if (to->is(TypeKind::Bool)) return module.boolean(!a->equals(0));
        if (from->is_float() && to->is_float()) return module.real(to, a->real);
        if (from->is_float())
            return a->real >= 0 && a->real < 127 ? module.integer(to, static_cast<int>(a->real)) : nullptr;
        if (!to->is_float()) return module.integer(to, a->integer);
        return module.real(to, from->is_signed ? static_cast<long double>(a->integer)
                                               : static_cast<long double>(static_cast<std::uint64_t>(a->integer)));
    }
    if (const Op* inner = a->defined_by(Opcode::Cast)) {
        Value* source = inner->operands[0];
        const bool all_ints = source->type->is_int() && from->is_int() && to->is_int();
        if (all_ints && from->bits >= to->bits) return builder.cast(source, to);
        if (source->type == to && to->is(TypeKind::Bool)) return source;
        if (source->type == to && to->is_float() && from->is_float() && from->bits >= to->bits) return source;
    }
    return nullptr;
}

/// Splits an integer into a value and a constant that is added to it.
std::pair<Value*, std::int64_t> split_offset(Value* value) {
    constexpr std::int64_t small = 1 << 20;
    const Op* op = value->op;
    if (!op || !(op->is(Opcode::Add) || op->is(Opcode::Sub))) return {value, 0};
    const Value* amount = op->operands[1];
    if (!amount->is_constant() || amount->integer > small || amount->integer < -small) return {value, 0};
    return {op->operands[0], op->is(Opcode::Add) ? amount->integer : -amount->integer};
}

/// A size in bytes divided by a `size_of`, if it plainly is a multiple of that.
Value* exact_quotient(const Builder& builder, Value* bytes, const Op* unit) {
    const Op* op = bytes->op;
    if (!op) return bytes->equals(0) ? bytes : nullptr;
    if (op->is(Opcode::SizeOf)) return op->text == unit->text ? builder.module.integer(bytes->type, 1) : nullptr;
    if (!op->is(Opcode::Mul) && !op->is(Opcode::Add) && !op->is(Opcode::Sub)) return nullptr;
    Value* left = exact_quotient(builder, op->operands[0], unit);
    if (left && op->is(Opcode::Mul)) return builder.mul(left, op->operands[1]);
    Value* right = exact_quotient(builder, op->operands[1], unit);
    if (right && op->is(Opcode::Mul)) return builder.mul(op->operands[0], right);
    return left && right ? builder.binary(op->code, left, right) : nullptr;
}

/// Whether a size in bytes is a multiple of `unit`, going by the sizes that the parser found.
bool is_multiple(const Value* bytes, std::size_t unit) {
    const Op* op = bytes->op;
    if (!op) return bytes->is_constant() && static_cast<std::size_t>(bytes->integer) % unit == 0;
    if (op->is(Opcode::SizeOf)) return op->field != 0 && op->field % unit == 0;
    if (op->is(Opcode::Cast)) return op->operands[0]->type->is_int() && is_multiple(op->operands[0], unit);
    const auto holds = [&](const Value* operand) { return is_multiple(operand, unit); };
    if (op->is(Opcode::Mul)) return std::ranges::any_of(op->operands, holds);
    return (op->is(Opcode::Add) || op->is(Opcode::Sub)) && std::ranges::all_of(op->operands, holds);
}

bool is_never_null(Value* pointer) {
    const Value* base = base_of(pointer);
    return base->is_reference || base->defined_by(Opcode::Slot) || base->defined_by(Opcode::Alloc) ||
           base->defined_by(Opcode::Global) || pointer->defined_by(Opcode::Field);
}

bool are_in_different_objects(Value* a, Value* b) {
    const auto is_own = [](const Value* base) {
        return base->defined_by(Opcode::Slot) || base->defined_by(Opcode::Alloc);
    };
    return base_of(a) != base_of(b) && is_own(base_of(a)) && is_own(base_of(b));
}

bool are_different_fields(const Value* a, const Value* b) {
    const Op* first = a->defined_by(Opcode::Field);
    const Op* second = b->defined_by(Opcode::Field);
    if (!first || !second || first->operands[0]->type != second->operands[0]->type) return false;
    return first->field != second->field || are_different_fields(first->operands[0], second->operands[0]);
}

bool are_opposite(const Value* a, const Value* b) {
    return (a->defined_by(Opcode::Not) && a->op->operands[0] == b) ||
           (b->defined_by(Opcode::Not) && b->op->operands[0] == a);
}

Value* fold_comparison(Module& module, Opcode code, const Value* a, const Value* b) {
    if (a == b) return module.boolean(compare(code, 0, 0));
    if (!a->type->is_int() || a->type->is_signed) return nullptr;
    // Compilers warn of an unsigned value that is asked whether it is negative.
    if (b->equals(0) && (code == Opcode::Lt || code == Opcode::Ge)) return module.boolean(code == Opcode::Ge);
    if (a->equals(0) && (code == Opcode::Gt || code == Opcode::Le)) return module.boolean(code == Opcode::Le);
    return nullptr;
}

Value* fold_integer_identity(const Builder& builder, Opcode code, Value* a, Value* b) {
    Module& module = builder.module;
    if ((code == Opcode::Eq || code == Opcode::Ne) && a->type->is_pointer() && b->is_constant() && is_never_null(a))
        return module.boolean(code == Opcode::Ne);
    // Only zero may be added to a null pointer.
    if ((code == Opcode::Eq || code == Opcode::Ne) && a->defined_by(Opcode::Index) && b->is_constant())
        return builder.binary(code, a->op->operands[0], b);
    if ((code == Opcode::Eq || code == Opcode::Ne) && (are_different_fields(a, b) || are_in_different_objects(a, b)))
        return module.boolean(code == Opcode::Ne);
    if (is_comparison(code)) return fold_comparison(module, code, a, b);
    if (code == Opcode::Add || code == Opcode::Sub) {
        if (b->equals(0)) return a;
        if (code == Opcode::Add && a->equals(0)) return b;
        if (code == Opcode::Sub && a == b) return module.zero(a->type);
        if (const Op* sum = a->defined_by(Opcode::Add); sum && code == Opcode::Sub && sum->operands[0] == b)
            return sum->operands[1];
        if (const Op* difference = b->defined_by(Opcode::Sub)) {
            if (code == Opcode::Add && difference->operands[1] == a) return difference->operands[0];
            if (code == Opcode::Sub && difference->operands[0] == a) return difference->operands[1];
        }
        const auto [rest, amount] = split_offset(a);
        if (rest != a && b->is_constant() && b->integer > 0 && b->integer < (1 << 20))
            return builder.offset(rest, code == Opcode::Add ? amount + b->integer : amount - b->integer);
    }
    if (code == Opcode::Mul && (a->equals(0) || b->equals(1))) return a;
    if (code == Opcode::Mul && (a->equals(1) || b->equals(0))) return b;
    if (code == Opcode::Div && b->equals(1)) return a;
    if (code == Opcode::Rem && b->equals(1)) return module.zero(a->type);
    if (const Op* unit = b->defined_by(Opcode::SizeOf); unit && (code == Opcode::Div || code == Opcode::Rem))
        if (Value* quotient = exact_quotient(builder, a, unit))
            return code == Opcode::Div ? quotient : module.zero(a->type);
    if (const Op* unit = b->defined_by(Opcode::SizeOf);
        unit && code == Opcode::Rem && unit->field != 0 && is_multiple(a, unit->field))
        return module.zero(a->type);
    if (a->type->is(TypeKind::Bool) && (code == Opcode::And || code == Opcode::Or)) {
        const int neutral = code == Opcode::And ? 1 : 0;
        if (a == b || b->equals(neutral) || a->equals(1 - neutral)) return a;
        if (a->is_constant() || b->is_constant()) return b;
        if (are_opposite(a, b)) return module.boolean(code == Opcode::Or);
    }
    return nullptr;
}

bool is_finite_constant(const Value* value) { return value->is_constant() && std::isfinite(value->real); }

Value* fold_float_identity(const Builder& builder, Opcode code, Value* a, Value* b) {
    switch (code) {
        case Opcode::Sum:
            if (a->equals(0)) return b;
            return b->equals(0) ? a : nullptr;
        case Opcode::Scale:
            if (a->equals(0) || b->equals(0)) return builder.module.zero(a->type);
            if (a->defined_by(Opcode::Neg)) return builder.negate(builder.binary(code, a->op->operands[0], b));
            if (b->defined_by(Opcode::Neg)) return builder.negate(builder.binary(code, a, b->op->operands[0]));
            return is_finite_constant(a) || is_finite_constant(b) ? builder.mul(a, b) : nullptr;
        case Opcode::Mul:
            if (a->equals(1)) return b;
            if (a->equals(-1)) return builder.negate(b);
            [[fallthrough]];
        case Opcode::Div:
            if (b->equals(-1)) return builder.negate(a);
            return b->equals(1) ? a : nullptr;
        default: return nullptr;
    }
}

Value* fold_select(const Builder& builder, Value* condition, Value* a, Value* b) {
    if (condition->is_constant()) return condition->integer != 0 ? a : b;
    if (a == b || b->is_undefined) return a;
    if (a->is_undefined) return b;
    if (const Op* inverse = condition->defined_by(Opcode::Not)) return builder.select(inverse->operands[0], b, a);
    if (!a->type->is(TypeKind::Bool)) return nullptr;
    if (b->is_constant())
        return b->equals(0) ? builder.binary(Opcode::And, condition, a)
                            : builder.binary(Opcode::Or, builder.invert(condition), a);
    if (a->is_constant())
        return a->equals(1) ? builder.binary(Opcode::Or, condition, b)
                            : builder.binary(Opcode::And, builder.invert(condition), b);
    return nullptr;
}

Value* fold_index(const Builder& builder, Value* pointer, Value* by) {
    if (by->equals(0)) return pointer;
    if (!by->type->is_int()) return nullptr;
    // Indexing widens by itself, so a cast that keeps the value is noise.
    if (const Op* widened = by->defined_by(Opcode::Cast)) {
        const Type* from = widened->operands[0]->type;
        if (from->is_int() && !from->is_enum && from->bits >= 32 && by->type->bits == 64)
            return builder.index(pointer, widened->operands[0]);
    }
    const Type* offset = builder.module.types.offset_type();
    if (!by->is_constant()) return nullptr;
    if (const Op* inner = pointer->defined_by(Opcode::Index); inner && inner->operands[1]->is_constant())
        return builder.index(inner->operands[0],
                             builder.module.integer(offset, inner->operands[1]->integer + by->integer));
    return by->type == offset ? nullptr : builder.index(pointer, builder.module.integer(offset, by->integer));
}

Value* fold_distance(const Builder& builder, Value* end, Value* begin, const Type* type) {
    if (end == begin) return builder.module.zero(type);
    const Op* high = end->defined_by(Opcode::Index);
    const Op* low = begin->defined_by(Opcode::Index);
    if (high && high->operands[0] == begin) return builder.cast(high->operands[1], type);
    if (high && low && high->operands[0] == low->operands[0]) {
        Value* upper = builder.cast(high->operands[1], type);
        return builder.sub(upper, builder.cast(low->operands[1], type));
    }
    return nullptr;
}

Value* fold_unary(const Builder& builder, Opcode code, Value* a) {
    if (const Op* inner = a->defined_by(code)) return inner->operands[0];
    if (!a->is_constant()) return nullptr;
    if (code == Opcode::Not) return builder.module.boolean(a->integer == 0);
    if (a->type->is_float()) return builder.module.real(a->type, -a->real);
    return fold_integers(builder.module, Opcode::Sub, builder.module.zero(a->type), a);
}

}  // namespace

Value* fold(const Builder& builder, const Op& op, const Type* type) {
    const Values& in = op.operands;
    if (type->is(TypeKind::Lanes) && !op.is(Opcode::Select)) return nullptr;
    switch (op.code) {
        case Opcode::Neg:
        case Opcode::Not: return fold_unary(builder, op.code, in[0]);
        case Opcode::Cast: return fold_cast(builder, in[0], type);
        case Opcode::Select: return fold_select(builder, in[0], in[1], in[2]);
        case Opcode::Index: return fold_index(builder, in[0], in[1]);
        case Opcode::Reinterpret:
            if (in[0]->is_constant()) return builder.module.zero(type);
            [[fallthrough]];
        case Opcode::Enclosing: {
            const Op* inner = in[0]->defined_by(op.is(Opcode::Enclosing) ? Opcode::Field : Opcode::Reinterpret);
            if (inner && inner->field == op.field && inner->operands[0]->type == type) return inner->operands[0];
            return in[0]->type == type ? in[0] : nullptr;
        }
        case Opcode::Distance: return fold_distance(builder, in[0], in[1], type);
        default: break;
    }
    if (op.is(Opcode::Detach) && in[0]->is_constant()) return in[0];
    if (op.code > Opcode::Ne && !op.is(Opcode::Sum) && !op.is(Opcode::Scale)) return nullptr;
    if (in[0]->is_constant() && in[1]->is_constant())
        if (Value* folded = fold_constants(builder.module, op.code, in[0], in[1])) return folded;
    return in[0]->type->is_float() ? fold_float_identity(builder, op.code, in[0], in[1])
                                   : fold_integer_identity(builder, op.code, in[0], in[1]);
}

}  // namespace adjoin::ir
