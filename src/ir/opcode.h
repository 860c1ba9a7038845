// Every operation of the IR, with what passes need to know about it. docs/internals.md gives the overview.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace adjoin::ir {

enum class Effect : std::uint8_t {
    None,     ///< A function of its operands that may run even where the source would not run it.
    Traps,    ///< A function of its operands that may fail.
    Reads,    ///< Reads memory.
    Creates,  ///< Yields fresh memory; dropped when nothing uses it.
    Writes,   ///< Changes memory or the outside world.
    Nested,   ///< Does what its regions or its callee do.
};

// clang-format off
// X(name, text, operand count or -1, effect)
#define ADJOIN_OPCODES(X) \
    X(Add, "add", 2, None) \
    X(Sub, "sub", 2, None) \
    X(Mul, "mul", 2, None) \
    X(Div, "div", 2, Traps) \
    X(Rem, "rem", 2, Traps) \
    X(Neg, "neg", 1, None) \
    X(And, "and", 2, None) \
    X(Or, "or", 2, None) \
    X(Xor, "xor", 2, None) \
    X(Shl, "shl", 2, Traps) \
    X(Shr, "shr", 2, Traps) \
    X(Not, "not", 1, None) \
    X(Lt, "lt", 2, None) \
    X(Le, "le", 2, None) \
    X(Gt, "gt", 2, None) \
    X(Ge, "ge", 2, None) \
    X(Eq, "eq", 2, None) \
    X(Ne, "ne", 2, None) \
    X(Select, "select", 3, None) \
    X(Cast, "cast", 1, None) \
    X(Math, "math", -1, None) \
    X(Sum, "sum", 2, None) /* an addition of adjoints: the sign of zero does not matter */ \
    X(Scale, "scale", 2, None) /* a product that is zero if either factor is */ \
    X(Detach, "detach", 1, None) /* the same value, without a derivative */ \
    X(Graft, "graft", 2, None) /* the first value, with the derivative of the second */ \
    X(Slot, "slot", 0, Creates) \
    X(Alloc, "alloc", 1, Creates) \
    X(Free, "free", 1, Writes) \
    X(Global, "global", 0, None) \
    X(SizeOf, "size_of", 0, None) \
    X(Index, "index", 2, None) \
    X(Field, "field", 1, None) \
    X(Decay, "decay", 1, None) /* from an array to its first element */ \
    X(Access, "access", 1, None) /* a part of a library's class, through the function that its text names */ \
    X(Enclosing, "enclosing", 1, None) /* from a base to the object that has it: the inverse of field */ \
    X(Reinterpret, "reinterpret", 1, None) /* to void* or back */ \
    X(Part, "part", 1, None) /* see Note [Parts] */ \
    X(Distance, "distance", 2, None) \
    X(Load, "load", 1, Reads) \
    X(CountOf, "count_of", 1, Reads) /* how many elements an alloc has */ \
    X(Store, "store", 2, Writes) \
    X(VectorData, "vector.data", 1, Reads) \
    X(VectorSize, "vector.size", 1, Reads) \
    X(VectorCapacity, "vector.capacity", 1, Reads) \
    X(VectorAllocate, "vector.allocate", 2, Writes) /* gives a buffer to a vector that has none */ \
    X(VectorSetSize, "vector.set_size", 2, Writes) /* within the capacity; new elements are undefined */ \
    X(VectorSwap, "vector.swap", 2, Writes) \
    X(VectorRelease, "vector.release", 1, Writes) /* frees the buffer as the vector's life ends */ \
    X(If, "if", 1, Nested) \
    X(For, "for", -1, Nested) \
    X(While, "while", -1, Nested) \
    X(Call, "call", -1, Nested) \
    X(Finally, "finally", 1, Nested) /* see Note [Finally] */ \
    X(Foreign, "foreign", -1, Writes) /* C++ text with a hole for each operand */ \
    X(Matrix, "matrix", -1, Writes) /* see Note [Matrix operations] */ \
    X(Assert, "assert", 1, Writes) \
    X(CheckIndex, "check_index", 2, Writes) /* throws std::out_of_range */ \
    X(CheckShadow, "check_shadow", 1, Writes) /* throws if the vector's shadow is shorter than it */ \
    X(StoreTangent, "store_tangent", 2, Writes) /* forward mode makes it a store of the tangent */ \
    X(Unsupported, "unsupported", 0, Writes) /* refused unless simplification proves it unreachable */ \
    X(AddTo, "add_to", 2, Writes) \
    X(Reserve, "reserve", 1, Creates) /* arena memory, which lives until the enclosing rewind */ \
    X(Rewind, "rewind", 0, Writes) /* what the rest of its block reserves is released at its end */ \
    X(Retain, "retain", 1, Writes) /* moves a vector's buffer to the arena */ \
    X(Runtime, "runtime", -1, Writes) /* calls the function of the arena's that its text names */ \
    X(Push, "push", 1, Writes) \
    X(Pop, "pop", 0, Writes) \
    X(CellToRead, "cell_to_read", 2, Writes) /* address, shadow: see Note [Adjoints by address] */ \
    X(CellToWrite, "cell_to_write", 2, Writes) \
    X(Splat, "splat", 1, None) \
    X(Ramp, "ramp", 2, None) /* first + lane * stride */ \
    X(Present, "present", -1, Writes) /* the lanes that run; one at a time unless its first operand holds */ \
    X(TrialScale, "scale", 3, None) /* see Note [Trials] */ \
    X(Lowest, "lowest", -1, None) /* a value, and in lanes a mask: see Note [Uneven loops] */ \
    X(Highest, "highest", -1, None) \
    X(Within, "within", 3, None) /* index, low, high */ \
    X(Pitch, "pitch", 1, None) /* the size of what a pointer points to */ \
    X(Apart, "apart", 7, None) /* two stripes and a count: see analysis/dependences.h */ \
    X(Winner, "winner", 5, None) /* keys, indices, none, seeks least, last wins ties */ \
    X(Any, "any", 1, None) \
    X(Total, "total", 1, None) \
    X(Gather, "gather", 2, Reads) /* addresses, mask */ \
    X(GatherData, "gather_data", 2, Reads) /* vectors, mask */ \
    X(GatherSize, "gather_size", 2, Reads) \
    X(LoadStrided, "load_strided", 3, Reads) /* first address, stride, mask */ \
    X(ScatterAdd, "scatter_add", 3, Writes) /* addresses, values, mask */ \
    X(Scatter, "scatter", 3, Writes) \
    X(StoreStrided, "store_strided", 4, Writes) \
    X(AddStrided, "add_strided", 4, Writes) /* first address, stride, values, mask */ \
    X(OpenSums, "open_sums", 1, Writes) /* per-lane sums for the adjoints from an address on */ \
    X(AddToSums, "add_to_sums", 4, Writes) /* sums, address, values, mask */ \
    X(OpenNearby, "open_nearby", 0, Writes) /* sums for as many neighbouring elements as its field says */ \
    X(AddNearby, "add_nearby", -1, Writes) /* sums, first address, mask, values for each element */ \
    X(CloseSums, "close_sums", 1, Writes)
// clang-format on

enum class Opcode : std::uint8_t {
#define ADJOIN_ENUMERATE(name, text, operands, effect) name,
    ADJOIN_OPCODES(ADJOIN_ENUMERATE)
#undef ADJOIN_ENUMERATE
};

struct OpcodeInfo {
    std::string_view text;
    int operands;
    Effect effect;
};

const OpcodeInfo& info(Opcode code);

/// In the text of a foreign operation, these characters stand for its operands, in order.
enum class Hole : char { Value = 1, WrittenPointer, Object, WrittenObject };

inline bool is_hole(char letter) {
    return letter >= static_cast<char>(Hole::Value) && letter <= static_cast<char>(Hole::WrittenObject);
}

inline bool is_comparison(Opcode code) { return code >= Opcode::Lt && code <= Opcode::Ne; }

// clang-format off
// X(name, operand count). shift(a, b) is a * 2^b for a whole b.
#define ADJOIN_MATH_FUNCTIONS(X) \
    X(sqrt, 1) X(cbrt, 1) X(exp, 1) X(exp2, 1) X(expm1, 1) X(log, 1) X(log2, 1) \
    X(log10, 1) X(log1p, 1) X(sin, 1) X(cos, 1) X(tan, 1) X(asin, 1) X(acos, 1) \
    X(atan, 1) X(sinh, 1) X(cosh, 1) X(tanh, 1) X(asinh, 1) X(acosh, 1) X(atanh, 1) \
    X(erf, 1) X(erfc, 1) X(lgamma, 1) X(tgamma, 1) X(fabs, 1) X(floor, 1) X(ceil, 1) \
    X(trunc, 1) X(round, 1) X(rint, 1) X(nearbyint, 1) X(logb, 1) X(pow, 2) X(atan2, 2) \
    X(hypot, 2) X(fmin, 2) X(fmax, 2) X(fdim, 2) X(fmod, 2) X(remainder, 2) X(copysign, 2) \
    X(nextafter, 2) X(fma, 3) X(digamma, 1) X(polygamma, 2) X(sign, 1) X(shift, 2)
// clang-format on

enum class MathFunction : std::uint8_t {
#define ADJOIN_ENUMERATE(name, operands) name,
    ADJOIN_MATH_FUNCTIONS(ADJOIN_ENUMERATE)
#undef ADJOIN_ENUMERATE
};

std::string_view name_of(MathFunction function);
int arity(MathFunction function);
/// Whether <cmath> has the function; the runtime has the others.
inline bool is_standard(MathFunction function) { return function < MathFunction::digamma; }
std::optional<MathFunction> find_standard_math(std::string_view name);

}  // namespace adjoin::ir
