#include "analysis/scratch.h"

#include <algorithm>

#include "analysis/extents.h"

namespace adjoin::analysis {

using namespace ir;

namespace {

using Ranges = std::vector<Range>;

void add_range(Ranges& ranges, Range range) {
    for (auto other = ranges.begin(); other != ranges.end(); ++other) {
        if (*other == range) return;
        // Either part may be empty or run backwards; the joined range still holds only written elements.
        if (other->high == range.low || range.high == other->low) {
            const Range joined =
                other->high == range.low ? Range{other->low, range.high} : Range{range.low, other->high};
            ranges.erase(other);
            return add_range(ranges, joined);
        }
    }
    ranges.push_back(std::move(range));
}

/// What all iterations write, given what one writes, if their parts lie end to end. As for any
/// array of rows by columns, the two counts are taken not to be both negative.
std::optional<Range> swept(const Range& part, const Op* loop) {
    const auto line = part.low.linear_in(loop->index());
    if (!line) return std::nullopt;
    const auto& [slope, start] = *line;
    if (slope != part.high - part.low || slope.depends_on(loop) || start.depends_on(loop)) return std::nullopt;
    const Polynomial first(loop->operands[0]);
    return Range{slope * first + start, slope * Polynomial(loop->operands[1]) + start};
}

class Coverage {
public:
    Coverage(int object, const PointsTo& points_to, Effects& effects)
        : object_(object), points_to_(points_to), effects_(effects) {}

    /// Whether every read in the block is of written elements. Adds what the block surely writes.
    bool check(const Block* block, Ranges& written) {
        return std::ranges::all_of(block->ops, [&](const Op* op) { return check(op, written); });
    }

    bool reads(const Op* op) { return effects_.of(op).reads.objects().contains(object_); }

private:
    bool check(const Op* op, Ranges& written) {
        if (!reads(op) && !effects_.of(op).writes.objects().contains(object_)) return true;
        if (!op->regions.empty()) return check_regions(op, written);
        if (!op->is(Opcode::Load) && !op->is(Opcode::Store)) return false;
        const auto element = locate_element(op->operands[0]);
        if (!element || element->site != points_to_.object(object_).site) return false;
        const Range accessed = {element->offset, element->offset + Polynomial(1)};
        if (op->is(Opcode::Store)) {
            add_range(written, accessed);
            return true;
        }
        return std::ranges::any_of(written, [&](const Range& range) {
            return (range.low == Polynomial() || proves_at_most(range.low, accessed.low, op->parent)) &&
                   (range.high == element->count || proves_at_most(accessed.high, range.high, op->parent));
        });
    }

    bool check_regions(const Op* op, Ranges& written) {
        std::vector<Ranges> after;
        for (const Block* region : op->regions)
            if (!check(region, after.emplace_back(written))) return false;
        for (const Range& range : after.front()) {
            if (op->is(Opcode::If) && std::ranges::find(after.back(), range) != after.back().end())
                add_range(written, range);
            if (!op->is(Opcode::For)) continue;
            if (const auto whole = swept(range, op)) add_range(written, *whole);
        }
        return true;
    }

    int object_;
    const PointsTo& points_to_;
    Effects& effects_;
};

}  // namespace

bool is_scratch(int object, const Op* loop, const PointsTo& points_to, Effects& effects) {
    Coverage coverage(object, points_to, effects);
    for (const Op* op = loop; op; op = op->parent->owner) {
        const std::vector<Op*>& siblings = op->parent->ops;
        if (std::any_of(std::ranges::find(siblings, op) + 1, siblings.end(),
                        [&](const Op* later) { return coverage.reads(later); }))
            return false;
    }
    return is_written_before_read(object, loop->body(), points_to, effects);
}

bool is_written_before_read(int object, const Block* block, const PointsTo& points_to, Effects& effects) {
    Ranges written;
    return Coverage(object, points_to, effects).check(block, written);
}

}  // namespace adjoin::analysis
