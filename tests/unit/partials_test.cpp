// That partials exist and are well formed. Their values are checked by running them, in programs/math.
#include "autodiff/partials.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "ir/verifier.h"
#include "ir_fixture.h"

namespace adjoin::ir {
namespace {

struct Partials : IrFixture {
    Values fetched;

    Value* partial(const Op* op, std::size_t operand) {
        return autodiff::partial(builder, op, operand, [&](Value* value) { return fetched.emplace_back(value); });
    }

    void expect_partials(const Op* op) {
        for (std::size_t i = 0; i < op->operands.size(); ++i) EXPECT_EQ(partial(op, i)->type, real);
        EXPECT_NO_THROW(verify(module));
    }
};

TEST_F(Partials, EveryPureOpcodeHasThemOrIsExempt) {
    using enum Opcode;
    // These give no floating value, only route one, or appear after differentiation. Math has its own test.
    constexpr std::array exempt = {Rem,    And,     Or,     Xor,   Shl,       Shr,         Not,    Select,   Cast,
                                   Global, Index,   Field,  Decay, Enclosing, Reinterpret, SizeOf, Distance, Splat,
                                   Ramp,   Present, Any,    Total, Math,      Access,      Part,   Detach,   TrialScale,
                                   Lowest, Highest, Within, Pitch, Apart,     Winner};
#define ADJOIN_LIST(name, text, operands, effect) name,
    for (const Opcode code : {ADJOIN_OPCODES(ADJOIN_LIST)}) {
#undef ADJOIN_LIST
        const bool is_pure = info(code).effect == Effect::None || info(code).effect == Effect::Traps;
        if (!is_pure || is_comparison(code) || std::ranges::count(exempt, code) > 0) continue;
        SCOPED_TRACE(info(code).text);
        expect_partials(builder.emit(code, Values(info(code).operands, x), real));
    }
}

TEST_F(Partials, EveryStandardMathFunctionHasThem) {
#define ADJOIN_LIST(name, operands) MathFunction::name,
    for (const MathFunction math : {ADJOIN_MATH_FUNCTIONS(ADJOIN_LIST)}) {
#undef ADJOIN_LIST
        if (!is_standard(math)) continue;
        SCOPED_TRACE(name_of(math));
        expect_partials(builder.math(math, Values(arity(math), x))->op);
    }
}

TEST_F(Partials, FetchOnlyWhatTheyNeed) {
    EXPECT_EQ(partial(builder.sub(x, y)->op, 1), number(-1));
    EXPECT_EQ(partial(builder.mul(x, y)->op, 0), y);
    Value* exponential = builder.math(MathFunction::exp, {x});
    EXPECT_EQ(partial(exponential->op, 0), exponential);
    EXPECT_EQ(fetched, (Values{y, exponential}));
}

TEST_F(Partials, AMissingRuleIsAFaultAndNotAZero) { EXPECT_THROW(partial(builder.load(p)->op, 0), std::logic_error); }

}  // namespace
}  // namespace adjoin::ir
