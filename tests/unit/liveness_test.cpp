#include "analysis/aliases.h"
#include "analysis/replays.h"
#include "analysis/steps.h"
#include "ir_fixture.h"

namespace adjoin::analysis {
namespace {

using namespace ir;

struct Liveness : IrFixture {
    Liveness() { module.entry.function = function; }

    Value* array() const { return builder.emit(Opcode::Alloc, {n}, p->type)->result(); }

    /// Appends `for (i = 0; i < n; ++i) to[i] = from[i + shift]`, and gives its load and its store.
    std::pair<Op*, Op*> copy(Value* to, Value* from, int shift = 0) {
        std::pair<Op*, Op*> accesses;
        builder.for_each(count(0), n, [&](Value* i) {
            Value* target = builder.index(to, i);
            Value* value =
                builder.load(to == from && shift == 0 ? target : builder.index(from, builder.offset(i, shift)));
            accesses = {value->op, builder.emit(Opcode::Store, {target, value})};
        });
        return accesses;
    }
};

TEST_F(Liveness, BuffersThatTradePlacesStaySeparate) {
    Value* first = array();
    Value* second = array();
    Op* loop = builder.for_each(count(0), m, [](Value* /*step*/) {});
    Value* a = add_carried(module, loop, first, "a");
    Value* b = add_carried(module, loop, second, "b");
    loop->next()[0] = b;
    loop->next()[1] = a;
    EXPECT_TRUE(are_separate(a, b, loop->body()));
    EXPECT_FALSE(are_separate(a, first, loop->body()));
    // Over several iterations, each is both.
    EXPECT_FALSE(are_separate(a, b, function->body));
    loop->next()[1] = b;
    EXPECT_FALSE(are_separate(a, b, loop->body()));
}

TEST_F(Liveness, NewMemoryIsSeparateOnlyFromWhatIsOlder) {
    Value* holder = builder.slot(p->type);
    Value* before = builder.load(holder);
    Value* fresh = array();
    builder.store(holder, fresh);
    EXPECT_TRUE(are_separate(builder.index(fresh, m), before, function->body));
    EXPECT_FALSE(are_separate(fresh, builder.load(holder), function->body));
    EXPECT_FALSE(are_separate(fresh, builder.index(fresh, m), function->body));
}

TEST_F(Liveness, AStepNeedsOnlyWhatItReadsBeforeWriting) {
    Value* state = array();
    Value* scratch = array();
    Op* loop = builder.for_each(count(0), m, [&](Value* /*step*/) {
        copy(scratch, state);
        copy(state, scratch);
    });
    const PointsTo points_to(module);
    Effects effects(module, points_to);
    const StepState step = analyse_step(module, loop, points_to, effects);
    EXPECT_EQ(step.live.objects(), points_to.of(state));
    EXPECT_FALSE(step.obstacle);
}

TEST_F(Liveness, AReplayNeedsOnlyTheStoresThatItReads) {
    Value* state = array();
    Value* scratch = array();
    Value* shifted = array();
    std::vector<std::pair<Op*, Op*>> copies;
    const Op* loop = builder.for_each(count(0), m, [&](Value* /*step*/) {
        copies = {copy(scratch, state), copy(p, scratch), copy(state, state), copy(shifted, shifted, -1)};
    });
    const PointsTo points_to(module);
    Effects effects(module, points_to);
    const Replay replay(loop->body(), effects);
    EXPECT_FALSE(replay.is_unread(copies[0].second));
    EXPECT_TRUE(replay.is_unread(copies[1].second));
    EXPECT_TRUE(replay.is_unread(copies[2].second));
    EXPECT_FALSE(replay.is_unread(copies[3].second));
    EXPECT_FALSE(replay.is_lasting(copies[0].first));
    copies[2].second->is_dropped_on_replay = true;
    EXPECT_TRUE(replay.is_lasting(copies[0].first));
}

}  // namespace
}  // namespace adjoin::analysis
