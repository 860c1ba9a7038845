#include "autodiff/share_bounds.h"

#include <algorithm>
#include <utility>

#include "analysis/extents.h"
#include "ir/builder.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;
using analysis::Polynomial;

class Sharer {
public:
    Sharer(Module& module, Op* loop) : module_(module), loop_(loop), varying_{loop->index()} {}

    void visit(const Block* block) {
        for (Op* op : std::vector(block->ops)) {
            const auto varies = [&](const Value* value) { return varying_.contains(value); };
            if (op->is(Opcode::For) && (varies(op->operands[0]) || varies(op->operands[1]))) {
                share(op);
                continue;
            }
            if (op->is(Opcode::For)) visit(op->body());
            if (op->regions.empty() && std::ranges::any_of(op->operands, varies))
                varying_.insert(op->results.begin(), op->results.end());
        }
    }

private:
    /// Whether neighbouring iterations have neighbouring values, as in a triangular loop.
    bool is_gentle(const Value* bound) const {
        const auto line = Polynomial(bound).linear_in(loop_->index());
        return line && std::abs(line->first.constant().value_or(2)) <= 1 &&
               !line->second.has_unknown([&](const Value* value) { return varying_.contains(value); });
    }

    void share(Op* inner) const {
        Value* low = inner->operands[0];
        Value* high = inner->operands[1];
        Builder builder(module_, module_.new_block(), inner->origin);
        const auto cover = [&](Opcode code, Value* bound) {
            return builder.emit(code, {bound}, bound->type)->result();
        };
        // Otherwise each lane starts at its own beginning.
        const bool stays = is_gentle(low) && is_gentle(high);
        Value* zero = module_.zero(low->type);
        inner->operands[1] =
            cover(Opcode::Highest,
                  stays ? high : builder.select(builder.binary(Opcode::Lt, low, high), builder.sub(high, low), zero));
        inner->operands[0] = !stays ? zero : varying_.contains(low) ? cover(Opcode::Lowest, low) : low;
        insert_before(inner, builder.block);

        Block* body = builder.block = inner->body();
        Block* taken = module_.new_block();
        for (Op* op : std::exchange(body->ops, {})) Builder(module_, taken).append(op);
        taken->yields = body->yields;
        Value* index = inner->index();
        Value* step = module_.add_argument(body, index->type, stays ? index->name : "step");
        body->arguments.pop_back();
        body->arguments.front() = step;
        index->replacement = stays ? step : builder.add(low, step);
        Value* is_within =
            builder.emit(Opcode::Within, {index->replacement, low, high}, module_.types.boolean())->result();
        Block* skipped = module_.new_block();
        skipped->yields.assign(inner->carried().begin(), inner->carried().end());
        body->yields = builder.structured(Opcode::If, {is_within}, {taken, skipped})->results;
        resolve_all(body);
    }

    Module& module_;
    Op* loop_;
    std::set<const Value*> varying_;
};

}  // namespace

void share_bounds(Module& module, Op* loop) { Sharer(module, loop).visit(loop->body()); }

}  // namespace adjoin::autodiff
