#include "analysis/kernels.h"

#include <algorithm>

#include "analysis/extents.h"
#include "analysis/uses.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

struct Reach {
    Range range;
    /// It is used whenever the loops around it run.
    bool is_certain;
    const Block* where;
};

class LengthFinder {
public:
    explicit LengthFinder(const Entry& entry) : entry_(entry), body_(entry.function->body), uses_(body_) {}

    std::optional<std::string> length_of(const Value* pointer) {
        std::vector<Reach> reaches;
        if (!collect(pointer, Polynomial(), reaches)) return std::nullopt;
        for (const Reach& longest : reaches) {
            const auto is_within = [&](const Reach& other) {
                return proves_at_most(Polynomial(), other.range.low, other.where) &&
                       proves_at_most(other.range.high, longest.range.high, other.where);
            };
            const auto length = longest.is_certain && std::ranges::all_of(reaches, is_within)
                                    ? text_of(longest.range.high)
                                    : std::nullopt;
            const auto runs = length ? condition_for(longest.where) : std::nullopt;
            // Where its loops do not run, nothing else may be used either.
            const auto runs_with_it = [&](const Reach& other) { return bounds_imply(other.where, longest.where); };
            if (length && runs && std::ranges::all_of(reaches, runs_with_it))
                return runs->empty() ? *length : *runs + " ? " + *length + " : 0";
        }
        return std::nullopt;
    }

private:
    bool collect(const Value* pointer, const Polynomial& offset, std::vector<Reach>& reaches) const {
        return std::ranges::all_of(uses_.of(pointer), [&](const Use& use) {
            if (use.op && use.op->is(Opcode::Index) && use.position == 0)
                return collect(use.op->result(), offset + Polynomial(use.op->operands[1]), reaches);
            const auto range = is_access(use) ? range_over(offset, use.block, body_) : std::nullopt;
            bool is_certain = true;
            for (const Block* block = use.block; block->owner; block = block->owner->parent)
                is_certain = is_certain && block->owner->is(Opcode::For);
            if (range) reaches.push_back({*range, is_certain, use.block});
            return range.has_value();
        });
    }

    static bool bounds_imply(const Block* running, const Block* wanted) {
        for (; wanted->owner; wanted = wanted->owner->parent)
            if (!is_inside(running, wanted->owner) &&
                !proves_at_most(Polynomial(wanted->owner->operands[0]) + Polynomial(1),
                                Polynomial(wanted->owner->operands[1]), running))
                return false;
        return true;
    }

    /// That each loop around a block runs at least once.
    std::optional<std::string> condition_for(const Block* block) const {
        std::string all;
        for (; block->owner; block = block->owner->parent) {
            const auto count = text_of(Polynomial(block->owner->operands[1]) - Polynomial(block->owner->operands[0]));
            if (!count) return std::nullopt;
            all += (all.empty() ? "" : " && ") + *count + " > 0";
        }
        return all;
    }

    std::optional<std::string> text_of(const Polynomial& polynomial) const {
        const auto is_foreign = [&](const Value* unknown) { return unknown->argument_of != body_; };
        if (polynomial.has_unknown(is_foreign)) return std::nullopt;
        return polynomial.text([&](const Value* unknown) {
            return "static_cast<std::ptrdiff_t>(" +
                   entry_
                       .parameters[static_cast<std::size_t>(std::ranges::find(body_->arguments, unknown) -
                                                            body_->arguments.begin())]
                       .name +
                   ")";
        });
    }

    const Entry& entry_;
    Block* body_;
    Uses uses_;
};

}  // namespace

std::optional<Obstacle> find_effect(const Module& module) {
    std::optional<Obstacle> found;
    walk(module, [&](const Op* op) {
        const auto is_callers = [](Value* vector) { return base_of(vector)->argument_of != nullptr; };
        if (op->is(Opcode::VectorSwap) && std::ranges::all_of(op->operands, is_callers))
            found = {"it swaps two vectors that it is given", op->origin};
        if (op->is(Opcode::Global) && !op->is_const) found = {"it uses a global that can change", op->origin};
        if (op->is(Opcode::Foreign) && !op->is_replayable && !op->callee_name.empty())
            found = {"it calls '" + op->callee_name + "'", op->origin};
    });
    return found;
}

std::optional<std::map<std::string, std::string>> find_lengths(const Module& module) {
    std::map<std::string, std::string> lengths;
    LengthFinder finder(module.entry);
    for (std::size_t i = 0; i < module.entry.parameters.size(); ++i) {
        const Parameter& parameter = module.entry.parameters[i];
        if (parameter.passing != Passing::Pointer) continue;
        const auto length = finder.length_of(module.entry.function->body->arguments[i]);
        if (!length) return std::nullopt;
        lengths[parameter.name] = *length;
    }
    return lengths;
}

}  // namespace adjoin::analysis
