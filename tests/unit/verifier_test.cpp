#include "ir/verifier.h"

#include <stdexcept>

#include "ir_fixture.h"

namespace adjoin::ir {
namespace {

struct Verifier : IrFixture {
    void expect_rejected(const std::string& problem) const {
        try {
            verify(module);
            ADD_FAILURE() << "accepted " << problem;
        } catch (const std::logic_error& error) {
            EXPECT_PRED_FORMAT2(testing::IsSubstring, problem, error.what());
        }
    }

    Op* loop_that_carries_x() {
        Op* loop = builder.for_each(count(0), n, [&](Value* i) { builder.store(builder.index(p, i), x); });
        add_carried(module, loop, x, "carried");
        return loop;
    }
};

TEST_F(Verifier, AcceptsWellFormedLoopsAndBranches) {
    Value* last = loop_that_carries_x()->result();
    Value* less = builder.binary(Opcode::Lt, last, y);
    function->body->yields = {builder.choose(less, [&] { return builder.load(p); }, [&] { return last; })};
    function->result_types = {real};
    EXPECT_NO_THROW(verify(module));
}

TEST_F(Verifier, RejectsAUseBeforeItsDefinition) {
    builder.add(builder.mul(x, y), y);
    std::swap(function->body->ops[0], function->body->ops[1]);
    expect_rejected("out of scope");
}

TEST_F(Verifier, RejectsAValueThatLeavesItsRegion) {
    Value* inner = nullptr;
    builder.if_then(builder.binary(Opcode::Lt, x, y), [&] { inner = builder.mul(x, y); });
    builder.store(p, inner);
    expect_rejected("out of scope");
}

TEST_F(Verifier, RejectsAReplacedOperand) {
    Value* product = builder.mul(x, y);
    builder.store(p, product);
    replace(product, x);
    expect_rejected("replaced");
}

TEST_F(Verifier, RejectsAnOperationThatIsListedTwice) {
    builder.append(builder.mul(x, y)->op);
    expect_rejected("defined twice");
}

TEST_F(Verifier, RejectsAWrongParent) {
    builder.mul(x, y)->op->parent = module.new_block();
    expect_rejected("parent");
}

TEST_F(Verifier, RejectsAWrongNumberOfOperands) {
    builder.math(MathFunction::pow, {x});
    expect_rejected("number of operands");
}

TEST_F(Verifier, RejectsMixedTypes) {
    builder.emit(Opcode::Add, {x, n}, real);
    expect_rejected("mixed types");
}

TEST_F(Verifier, RejectsAStoreOfTheWrongType) {
    builder.store(p, n);
    expect_rejected("store of the wrong type");
}

TEST_F(Verifier, RejectsAConditionThatIsANumber) {
    builder.if_then(n, [] {});
    expect_rejected("not a bool");
}

TEST_F(Verifier, RejectsALoopThatDropsACarriedValue) {
    loop_that_carries_x()->body()->yields.clear();
    expect_rejected("number of yields");
}

TEST_F(Verifier, RejectsACarriedValueThatChangesItsType) {
    loop_that_carries_x()->next().back() = n;
    expect_rejected("changes its type");
}

TEST_F(Verifier, RejectsACallThatDoesNotMatchItsCallee) {
    builder.emit(Opcode::Call, {x})->callee = function;
    expect_rejected("callee");
}

TEST_F(Verifier, RejectsAWrongResult) {
    function->result_types = {real};
    function->body->yields = {n};
    expect_rejected("result types");
}

}  // namespace
}  // namespace adjoin::ir
