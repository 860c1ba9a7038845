#include <cmath>
#include <limits>

#include "ir_fixture.h"

namespace adjoin::ir {
namespace {

using Fold = IrFixture;
constexpr double infinity = std::numeric_limits<double>::infinity();

TEST_F(Fold, KeepsWhatNanInfinityOrNegativeZeroWouldChange) {
    EXPECT_TRUE(builder.add(x, number(0))->defined_by(Opcode::Add));
    EXPECT_TRUE(builder.mul(x, number(0))->defined_by(Opcode::Mul));
    EXPECT_TRUE(builder.sub(number(0), x)->defined_by(Opcode::Sub));
    for (const Opcode code : {Opcode::Sub, Opcode::Div, Opcode::Eq, Opcode::Ne, Opcode::Le})
        EXPECT_TRUE(builder.binary(code, x, x)->defined_by(code)) << info(code).text;
    EXPECT_FALSE(builder.invert(builder.binary(Opcode::Lt, x, y))->defined_by(Opcode::Ge));
}

TEST_F(Fold, DoesNotReassociateFloats) {
    Value* inner = builder.add(x, number(1));
    EXPECT_EQ(builder.add(inner, number(2))->op->operands[0], inner);
    EXPECT_NE(builder.sub(builder.add(x, y), x), y);
}

TEST_F(Fold, AppliesExactIdentities) {
    EXPECT_EQ(builder.mul(x, number(1)), x);
    EXPECT_EQ(builder.binary(Opcode::Div, x, number(1)), x);
    EXPECT_EQ(builder.negate(builder.mul(number(-1), x)), x);
}

TEST_F(Fold, ZerosVanishFromAdjoints) {
    EXPECT_EQ(builder.binary(Opcode::Sum, number(0), x), x);
    EXPECT_EQ(builder.binary(Opcode::Scale, x, number(0)), number(0));
    EXPECT_EQ(builder.binary(Opcode::Scale, number(infinity), number(0)), number(0));
    EXPECT_TRUE(builder.binary(Opcode::Scale, x, number(infinity))->defined_by(Opcode::Scale));
}

TEST_F(Fold, ConstantsFollowIeee) {
    EXPECT_NE(number(0.0), number(-0.0));
    EXPECT_EQ(builder.negate(number(0)), number(-0.0));
    EXPECT_EQ(builder.add(number(-0.0), number(0)), number(0));
    Value* nan = builder.mul(number(infinity), number(0));
    EXPECT_TRUE(std::isnan(nan->real));
    EXPECT_EQ(builder.binary(Opcode::Eq, nan, nan), module.boolean(false));
    EXPECT_EQ(builder.binary(Opcode::Ne, nan, nan), module.boolean(true));
}

TEST_F(Fold, ConstantsRoundToTheirOwnType) {
    const Type* narrow = module.types.floating("float", 32);
    EXPECT_EQ(builder.add(number(0.1), number(0.2))->real, 0.1 + 0.2);
    EXPECT_EQ(builder.add(module.real(narrow, 0x1p24), module.real(narrow, 1))->real, 0x1p24);
    EXPECT_EQ(builder.cast(number(0.1), narrow)->real, 0.1F);
}

TEST_F(Fold, KeepsACastThatLosesBits) {
    EXPECT_NE(builder.cast(builder.cast(x, module.types.floating("float", 32)), real), x);
    EXPECT_NE(builder.cast(builder.cast(x, integer), real), x);
    EXPECT_NE(builder.cast(builder.cast(n, module.types.integer("short", 16, true)), integer), n);
    EXPECT_EQ(builder.cast(builder.cast(n, module.types.offset_type()), integer), n);
}

TEST_F(Fold, UnsignedIntegersWrap) {
    const Type* word = module.types.integer("unsigned", 32, false);
    Value* largest = builder.sub(module.zero(word), module.integer(word, 1));
    EXPECT_EQ(largest->integer, 0xFFFFFFFF);
    EXPECT_EQ(builder.binary(Opcode::Gt, largest, module.zero(word)), module.boolean(true));
}

TEST_F(Fold, OnlyUnsignedIntegersAreNeverNegative) {
    const Type* word = module.types.integer("unsigned", 32, false);
    Value* size = builder.cast(n, word);
    EXPECT_EQ(builder.binary(Opcode::Lt, size, module.zero(word)), module.boolean(false));
    EXPECT_EQ(builder.binary(Opcode::Le, module.zero(word), size), module.boolean(true));
    EXPECT_TRUE(builder.binary(Opcode::Le, size, module.zero(word))->defined_by(Opcode::Le));
    EXPECT_TRUE(builder.binary(Opcode::Lt, n, count(0))->defined_by(Opcode::Lt));
}

TEST_F(Fold, LeavesUndefinedIntegerOperationsAlone) {
    EXPECT_TRUE(builder.binary(Opcode::Div, count(1), count(0))->defined_by(Opcode::Div));
    EXPECT_TRUE(builder.binary(Opcode::Shl, count(1), count(32))->defined_by(Opcode::Shl));
}

}  // namespace
}  // namespace adjoin::ir
