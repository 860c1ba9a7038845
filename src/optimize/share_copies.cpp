// Note [Divergence]
// A copy of an array and its original are the same until one of them is written. If the original stays as it is while
// the copy is in use, only the ranges that are written in the copy need memory of their own. If it does not, the
// ranges that are used at all are enough. Each access then chooses between those ranges and the original.
#include <algorithm>
#include <optional>
#include <ranges>

#include "analysis/effects.h"
#include "analysis/extents.h"
#include "analysis/uses.h"
#include "ir/builder.h"
#include "optimize/passes.h"

namespace adjoin::optimize {
namespace {

using namespace ir;
using analysis::Polynomial;
using analysis::Range;
using Ranges = std::vector<Range>;

struct Copy {
    Op* loop;
    Op* store;
    Op* allocation;
    Value* source;
};

/// Recognises `for (i = 0; i < n; ++i) fresh[i] = source[i]`.
std::optional<Copy> as_copy(Op* loop) {
    if (!loop->is(Opcode::For) || !loop->results.empty() || !loop->operands[0]->equals(0) ||
        loop->body()->ops.size() != 4)
        return std::nullopt;
    Op* store = loop->body()->ops.back();
    const Op* load = store->is(Opcode::Store) ? store->operands[1]->defined_by(Opcode::Load) : nullptr;
    const Op* to = load ? store->operands[0]->defined_by(Opcode::Index) : nullptr;
    const Op* from = load ? load->operands[0]->defined_by(Opcode::Index) : nullptr;
    if (!to || !from || to->operands[1] != loop->index() || from->operands[1] != loop->index() ||
        load->parent != loop->body())
        return std::nullopt;
    Op* allocation = to->operands[0]->defined_by(Opcode::Alloc);
    if (!allocation || allocation->is_excerpt || allocation->parent != loop->parent ||
        Polynomial(allocation->operands[0]) != Polynomial(loop->operands[1]))
        return std::nullopt;
    return Copy{loop, store, allocation, from->operands[0]};
}

bool is_made_from(const Value* value, const Value* part, int depth = 0) {
    constexpr int deepest = 8;
    return value == part ||
           (value->op && is_pure(value->op) && depth < deepest &&
            std::ranges::any_of(
                value->op->operands, [&](const Value* operand) { return is_made_from(operand, part, depth + 1); }));
}

class Sharer {
public:
    Sharer(Module& module, const Copy& copy, const analysis::Uses& uses, analysis::Effects& effects)
        : module_(module), copy_(copy), block_(copy.loop->parent), uses_(uses), effects_(effects) {}

    bool run() {
        if (!collect(copy_.allocation->result()) || accesses_.empty()) return false;
        const bool is_steady = is_source_steady();
        Ranges ranges;
        for (const Op* access : accesses_)
            if ((!is_steady || access->is(Opcode::Store)) && !add_range(ranges, access)) return false;
        // In nested loops, the choice at each access would cost more than the copy.
        const auto is_hot = [&](const Op* access) {
            const Op* loop = enclosing_loop(access->parent);
            const Op* outer = loop && position_of(loop) >= 0 ? enclosing_loop(loop->parent) : nullptr;
            return outer && position_of(outer) >= 0;
        };
        if (!ranges.empty() && std::ranges::any_of(accesses_, is_hot)) return false;
        rewrite(ranges, is_steady);
        return true;
    }

private:
    std::ptrdiff_t position_of(const Op* op) const {
        while (op && op->parent != block_) op = op->parent->owner;
        return op ? std::ranges::find(block_->ops, op) - block_->ops.begin() : -1;
    }

    /// Finds the loads and stores through an address. Any other use may make an alias.
    bool collect(const Value* address) {
        return std::ranges::all_of(uses_.of(address), [&](const analysis::Use& use) {
            if (!use.op) return false;
            if (use.op->is(Opcode::Index)) return collect(use.op->result());
            if (use.op->is(Opcode::Free)) frees_.push_back(use.op);
            if (use.op->is(Opcode::Free) || use.op == copy_.store) return true;
            accesses_.push_back(use.op);
            return analysis::is_access(use) && position_of(use.op) > position_of(copy_.loop);
        });
    }

    bool is_source_steady() const {
        std::ptrdiff_t last = 0;
        for (const Op* access : accesses_) last = std::max(last, position_of(access));
        const analysis::Places& read = effects_.of(copy_.store->operands[1]->op).reads;
        return std::none_of(block_->ops.begin() + position_of(copy_.loop) + 1, block_->ops.begin() + last + 1,
                            [&](const Op* op) { return effects_.of(op).writes.overlaps(read); });
    }

    /// Only a few ranges, whose lengths do not follow the array's, are worth the choice at each access.
    bool add_range(Ranges& ranges, const Op* access) const {
        constexpr std::size_t most_ranges = 4;
        constexpr std::int64_t near = 16;
        const auto element = analysis::locate_element(access->operands[0]);
        if (!element) return false;
        const auto range = analysis::range_over(element->offset, access->parent, block_);
        const auto is_late = [&](const Value* value) {
            return value->op && position_of(value->op) >= position_of(copy_.loop);
        };
        const auto is_inner = [&](const Value* value) {
            return is_late(value) ||
                   (value->argument_of && value->argument_of->owner && position_of(value->argument_of->owner) >= 0);
        };
        if (!range || range->low.has_unknown(is_inner) || range->high.has_unknown(is_inner)) return false;
        const Polynomial length = range->high - range->low;
        const auto sets_count = [&](const Value* value) { return is_made_from(copy_.allocation->operands[0], value); };
        const auto count = element->count.constant();
        if (length.has_unknown(sets_count) || (count && length.constant().value_or(*count) * 4 > *count)) return false;
        for (Range& other : ranges) {
            const auto below = (range->low - other.low).constant();
            const auto above = (range->high - other.high).constant();
            if (!below || !above || std::abs(*below) > near) continue;
            other = {*below < 0 ? range->low : other.low, *above > 0 ? range->high : other.high};
            return true;
        }
        ranges.push_back(*range);
        return ranges.size() <= most_ranges;
    }

    struct Part {
        Value *low, *high, *memory;
    };

    Part copy_range(Builder& builder, const Range& range) const {
        const Type* offset = module_.types.offset_type();
        const auto at_least = [&](Value* a, Value* b) {
            return builder.select(builder.binary(Opcode::Lt, a, b), b, a);
        };
        Value* count = builder.cast(copy_.loop->operands[1], offset);
        Value* low = at_least(range.low.build(builder), module_.zero(offset));
        Value* end = range.high.build(builder);
        Value* high = at_least(builder.select(builder.binary(Opcode::Lt, end, count), end, count), low);
        Value* memory = builder
                            .emit(Opcode::Alloc, {builder.cast(builder.sub(high, low), module_.types.size_type())},
                                  copy_.source->type)
                            ->result();
        memory->name = copy_.allocation->result()->name;
        memory->op->is_excerpt = true;
        builder.for_each(low, high, [&](Value* i) {
            Value* value = builder.load(builder.index(copy_.source, i));
            builder.store(builder.index(memory, builder.sub(i, low)), value);
        });
        return {low, high, memory};
    }

    void redirect(Op* access, const std::vector<Part>& parts, bool may_share) const {
        const Builder builder(module_, module_.new_block(), access->origin);
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access): its range has been found.
        Value* at = analysis::locate_element(access->operands[0])->offset.build(builder);
        Value* address = may_share ? builder.index(copy_.source, at) : nullptr;
        for (const Part& part : parts) {
            Value* own = builder.index(part.memory, builder.sub(at, part.low));
            Value* is_above = builder.binary(Opcode::Ge, at, part.low);
            Value* is_inside = builder.binary(Opcode::And, is_above, builder.binary(Opcode::Lt, at, part.high));
            address = address ? builder.select(is_inside, own, address) : own;
        }
        access->operands[0] = address;
        insert_before(access, builder.block);
    }

    void rewrite(const Ranges& ranges, bool is_steady) {
        Builder builder(module_, module_.new_block(), copy_.loop->origin);
        std::vector<Part> parts;
        for (const Range& range : ranges) parts.push_back(copy_range(builder, range));
        insert_before(copy_.loop, builder.block);
        for (Op* access : accesses_) redirect(access, parts, is_steady && access->is(Opcode::Load));
        for (const Op* release : frees_) {
            for (const Part& part : parts) builder.emit(Opcode::Free, {part.memory});
            insert_before(release, builder.block);
        }
        const std::string name = copy_.allocation->result()->name;
        module_.remarks.push_back(
            {copy_.loop->origin,
             (name.empty() ? "a copy" : "the copy '" + name + "'") +
                 (ranges.empty() ? " shares all of its original, because neither is written while it is used"
                  : is_steady    ? " shares its original, apart from the elements that it writes"
                                 : " holds only the elements that are used")});
    }

    Module& module_;
    Copy copy_;
    Block* block_;
    const analysis::Uses& uses_;
    analysis::Effects& effects_;
    std::vector<Op*> accesses_, frees_;
};

}  // namespace

bool share_copies(Module& module) {
    std::vector<Copy> copies;
    walk(module, [&](Op* op) {
        if (const auto copy = as_copy(op)) copies.push_back(*copy);
    });
    if (copies.empty()) return false;
    const analysis::PointsTo points_to(module);
    analysis::Effects effects(module, points_to);
    std::map<const Block*, analysis::Uses> uses;
    // Each change makes the analyses stale, so there is one at a time, from the last copy to the first.
    return std::ranges::any_of(std::views::reverse(copies), [&](const Copy& copy) {
        Block* body = outermost(copy.loop->parent);
        return Sharer(module, copy, uses.try_emplace(body, body).first->second, effects).run();
    });
}

}  // namespace adjoin::optimize
