#include "autodiff/split_lives.h"

#include <algorithm>
#include <utility>

#include "analysis/scratch.h"
#include "analysis/uses.h"
#include "ir/builder.h"
#include "ir/clone.h"

namespace adjoin::autodiff {
namespace {

using namespace ir;

/// The operations of a step that use one filling of an array.
struct Life {
    Op* site;
    std::vector<Op*> ops;
};

class Finder {
public:
    Finder(const Module& module, const Op* loop, analysis::Derivative kind)
        : loop_(loop),
          points_to_(module),
          effects_(module, points_to_),
          activity_(module, points_to_, kind),
          uses_(loop->body()) {}

    std::vector<Life> run() {
        for (const int object : effects_.of(loop_).writes.objects()) {
            Op* site = points_to_.object(object).site;
            if (site && site->is(Opcode::Reserve) && !is_inside(site->parent, loop_) &&
                site->result()->type->element->is_float() && analysis::is_scratch(object, loop_, points_to_, effects_))
                divide(object, site);
        }
        return lives_;
    }

private:
    void divide(int object, Op* site) {
        constexpr std::size_t most_lives = 8;
        const std::vector<Op*>& ops = loop_->body()->ops;
        Life life = {site, {}};
        bool is_needed = false;
        for (auto op = ops.begin(); op != ops.end() && lives_.size() < most_lives; ++op) {
            Block rest;
            if (effects_.of(*op).writes.objects().contains(object) && is_needed) {
                rest.ops.assign(op, ops.end());
                if (analysis::is_written_before_read(object, &rest, points_to_, effects_)) {
                    lives_.push_back(std::exchange(life, {site, {}}));
                    is_needed = false;
                }
            }
            life.ops.push_back(*op);
            walk(*op, [&](const Op* load) {
                is_needed = is_needed || (load->is(Opcode::Load) && points_to_.of(load->operands[0]).contains(object) &&
                                          is_factor(load->result()));
            });
        }
    }

    bool is_factor(const Value* value) const {
        return std::ranges::any_of(uses_.of(value), [&](const analysis::Use& use) {
            return use.op && (use.op->is(Opcode::Math) ||
                              (use.op->is(Opcode::Mul) && activity_.is_active(use.op->operands[1 - use.position])));
        });
    }

    const Op* loop_;
    analysis::PointsTo points_to_;
    analysis::Effects effects_;
    analysis::Activity activity_;
    analysis::Uses uses_;
    std::vector<Life> lives_;
};

Value* moved(const Builder& builder, Value* address, const Value* from, Value* to) {
    if (address == from) return to;
    return builder.index(moved(builder, address->op->operands[0], from, to), address->op->operands[1]);
}

}  // namespace

void split_lives(Module& module, const Op* loop, analysis::Derivative kind) {
    for (const Life& life : Finder(module, loop, kind).run()) {
        const Builder builder(module, module.new_block(), life.site->origin);
        Op* own = Cloner(module).clone(life.site);
        own->shadow_lender = life.site->result();
        builder.append(own);
        insert_after(life.site, builder.block);
        std::vector<Op*> accesses;
        for (Op* top : life.ops)
            walk(top, [&](Op* op) {
                if ((op->is(Opcode::Load) || op->is(Opcode::Store)) && base_of(op->operands[0]) == life.site->result())
                    accesses.push_back(op);
            });
        std::map<std::pair<const Value*, const Block*>, Value*> addresses;
        for (Op* access : accesses) {
            Value*& address = addresses[{access->operands[0], access->parent}];
            if (!address) address = moved(builder, access->operands[0], life.site->result(), own->result());
            access->operands[0] = address;
            insert_before(access, builder.block);
        }
    }
}

}  // namespace adjoin::autodiff
