#include "analysis/extents.h"

#include "ir_fixture.h"

namespace adjoin::analysis {
namespace {

using namespace ir;
using Extents = IrFixture;

Polynomial constant(std::int64_t number) { return Polynomial(number); }

TEST_F(Extents, PolynomialsHaveOneForm) {
    const Polynomial a(n);
    const Polynomial b(m);
    EXPECT_EQ(Polynomial(builder.mul(builder.add(n, m), builder.sub(n, m))), a * a - b * b);
    EXPECT_EQ((a * b + constant(3) - b * a).constant(), 3);
    EXPECT_FALSE((a - b).constant());
}

TEST_F(Extents, ArithmeticThatMayWrapIsAnUnknown) {
    const Type* word = module.types.integer("unsigned", 32, false);
    Value* u = module.add_argument(function->body, word);
    EXPECT_FALSE((Polynomial(builder.add(u, module.integer(word, 1))) - Polynomial(u)).constant());
    EXPECT_EQ((Polynomial(builder.add(n, count(1))) - Polynomial(n)).constant(), 1);
    EXPECT_NE(Polynomial(builder.cast(n, module.types.integer("short", 16, true))), Polynomial(n));
    EXPECT_EQ(Polynomial(builder.cast(n, module.types.offset_type())), Polynomial(n));
}

TEST_F(Extents, SplitsOnlyWhatIsLinear) {
    const Polynomial a(n);
    const Polynomial b(m);
    EXPECT_EQ((a * b + a + constant(2)).linear_in(n), std::pair(b + constant(1), constant(2)));
    EXPECT_FALSE((a * a + b).linear_in(n));
}

TEST_F(Extents, KnowsWhatVariesInALoop) {
    const Op* loop = builder.for_each(count(0), n, [](Value* /*i*/) {});
    EXPECT_TRUE((Polynomial(loop->index()) * Polynomial(m)).depends_on(loop));
    EXPECT_FALSE(Polynomial(m).depends_on(loop));
}

TEST_F(Extents, BoundsARowMajorIndexExactly) {
    const Op* columns = nullptr;
    const Op* rows = builder.for_each(
        count(0), n, [&](Value* /*i*/) { columns = builder.for_each(count(0), m, [](Value* /*j*/) {}); });
    const Polynomial index = Polynomial(rows->index()) * Polynomial(m) + Polynomial(columns->index());
    const Polynomial size = Polynomial(n) * Polynomial(m);
    EXPECT_TRUE(proves_at_most(constant(0), index, columns->body()));
    EXPECT_FALSE(proves_at_most(constant(1), index, columns->body()));
    EXPECT_TRUE(proves_at_most(index, size - constant(1), columns->body()));
    EXPECT_FALSE(proves_at_most(index, size - constant(2), columns->body()));
}

TEST_F(Extents, ALoopIsKnownToRunOnlyInsideIt) {
    const Op* loop = builder.for_each(count(0), n, [](Value* /*i*/) {});
    EXPECT_TRUE(proves_at_most(constant(1), Polynomial(n), loop->body()));
    EXPECT_FALSE(proves_at_most(constant(1), Polynomial(n), function->body));
    EXPECT_FALSE(proves_at_most(constant(0), Polynomial(loop->index()) * Polynomial(m), loop->body()));
}

TEST_F(Extents, LocatesElementsOfOwnMemoryOnly) {
    Op* allocation = builder.emit(Opcode::Alloc, {n}, p->type);
    const Element heap = locate_element(builder.offset(builder.index(allocation->result(), m), 2)).value_or(Element());
    EXPECT_EQ(heap.site, allocation);
    EXPECT_EQ(heap.offset, Polynomial(m) + constant(2));
    EXPECT_EQ(heap.count, Polynomial(n));

    Value* array = builder.slot(module.types.array(real, 5));
    const Element local = locate_element(builder.decay(array)).value_or(Element());
    EXPECT_EQ(local.site, array->op);
    EXPECT_EQ(local.count, constant(5));

    EXPECT_FALSE(locate_element(builder.index(p, m)));
}

}  // namespace
}  // namespace adjoin::analysis
