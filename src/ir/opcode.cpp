#include "ir/opcode.h"

#include <array>
#include <cstddef>

namespace adjoin::ir {
namespace {

constexpr std::array opcodes = {
#define ADJOIN_DESCRIBE(name, text, operands, effect) OpcodeInfo{text, operands, Effect::effect},
    ADJOIN_OPCODES(ADJOIN_DESCRIBE)
#undef ADJOIN_DESCRIBE
};

constexpr std::array math_functions = {
#define ADJOIN_DESCRIBE(name, operands) OpcodeInfo{#name, operands, Effect::None},
    ADJOIN_MATH_FUNCTIONS(ADJOIN_DESCRIBE)
#undef ADJOIN_DESCRIBE
};

}  // namespace

const OpcodeInfo& info(Opcode code) { return opcodes.at(static_cast<std::size_t>(code)); }

std::string_view name_of(MathFunction function) { return math_functions.at(static_cast<std::size_t>(function)).text; }

int arity(MathFunction function) { return math_functions.at(static_cast<std::size_t>(function)).operands; }

std::optional<MathFunction> find_standard_math(std::string_view name) {
    for (std::size_t i = 0; i < math_functions.size(); ++i) {
        const auto function = static_cast<MathFunction>(i);
        if (math_functions.at(i).text == name && is_standard(function)) return function;
    }
    return std::nullopt;
}

}  // namespace adjoin::ir
