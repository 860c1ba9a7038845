#include "autodiff/partials.h"

#include <numbers>
#include <stdexcept>

namespace adjoin::autodiff {
namespace {

using namespace ir;
using enum MathFunction;

/// A formula that becomes IR when it is run. Building it later fixes the order of the operations,
/// which C++ leaves open for the arguments of a call.
class Term {
public:
    struct Site {
        const Builder& builder;
        const Op* op;
        const std::function<Value*(Value*)>& fetch;
    };

    explicit Term(std::function<Value*(const Site&)> build) : build_(std::move(build)) {}
    // NOLINTNEXTLINE(google-explicit-constructor): numbers stand in formulas as they are.
    Term(long double number)
        : build_([=](const Site& site) { return site.builder.module.real(site.op->result()->type, number); }) {}

    Value* operator()(const Site& site) const { return build_(site); }

private:
    std::function<Value*(const Site&)> build_;
};

Term operand(std::size_t number) {
    return Term([=](const Term::Site& site) { return site.fetch(site.op->operands[number]); });
}

Term apply(Opcode code, const Term& left, const Term& right) {
    return Term([=](const Term::Site& site) {
        Value* first = left(site);
        return site.builder.binary(code, first, right(site));
    });
}

Term operator+(const Term& a, const Term& b) { return apply(Opcode::Add, a, b); }
Term operator-(const Term& a, const Term& b) { return apply(Opcode::Sub, a, b); }
Term operator*(const Term& a, const Term& b) { return apply(Opcode::Mul, a, b); }
Term operator/(const Term& a, const Term& b) { return apply(Opcode::Div, a, b); }
Term operator-(const Term& a) { return a * -1; }
Term scale(const Term& a, const Term& b) { return apply(Opcode::Scale, a, b); }

Term call(MathFunction function, const std::vector<Term>& arguments) {
    return Term([=](const Term::Site& site) {
        Values values;
        for (const Term& argument : arguments) values.push_back(argument(site));
        if (function == pow && values[1]->equals(1)) return values[0];
        return site.builder.math(function, values);
    });
}

/// 1 where the comparison holds, else 0.
Term where(Opcode comparison, const Term& a, const Term& b) {
    return Term([=](const Term::Site& site) {
        return site.builder.cast(apply(comparison, a, b)(site), site.op->result()->type);
    });
}

Term result() {
    return Term([](const Term::Site& site) { return site.fetch(site.op->result()); });
}

std::vector<Term> math_partials(MathFunction function) {
    const Term a = operand(0);
    const Term b = operand(1);
    const Term r = result();
    constexpr long double ln2 = std::numbers::ln2_v<long double>;
    constexpr long double erf_slope = 2 * std::numbers::inv_sqrtpi_v<long double>;
    switch (function) {
        case sqrt: return {0.5 / r};
        case cbrt: return {1 / (3 * r * r)};
        case exp: return {r};
        case exp2: return {r * ln2};
        case expm1: return {call(exp, {a})};
        case log: return {1 / a};
        case log2: return {1 / (a * ln2)};
        case log10: return {1 / (a * std::numbers::ln10_v<long double>)};
        case log1p: return {1 / (1 + a)};
        case sin: return {call(cos, {a})};
        case cos: return {-call(sin, {a})};
        case tan: return {1 + r * r};
        case asin: return {1 / call(sqrt, {(1 - a) * (1 + a)})};
        case acos: return {-1 / call(sqrt, {(1 - a) * (1 + a)})};
        case atan: return {1 / (1 + a * a)};
        case sinh: return {call(cosh, {a})};
        case cosh: return {call(sinh, {a})};
        case tanh: return {(1 - r) * (1 + r)};
        case asinh: return {1 / call(hypot, {a, 1})};
        case acosh: return {1 / (call(sqrt, {a - 1}) * call(sqrt, {a + 1}))};
        case atanh: return {1 / ((1 - a) * (1 + a))};
        case erf: return {erf_slope * call(exp, {-(a * a)})};
        case erfc: return {-erf_slope * call(exp, {-(a * a)})};
        case lgamma: return {call(digamma, {a})};
        case tgamma: return {r * call(digamma, {a})};
        case fabs: return {call(sign, {a})};
        case floor:
        case ceil:
        case trunc:
        case round:
        case rint:
        case nearbyint:
        case logb:
        case sign: return {0};
        case pow: return {scale(b, call(pow, {a, b - 1})), scale(r, call(log, {a}))};
        case atan2:
            return {b / call(hypot, {a, b}) / call(hypot, {a, b}), -a / call(hypot, {a, b}) / call(hypot, {a, b})};
        case hypot: return {scale(a, 1 / r), scale(b, 1 / r)};
        case fmin:
        case fmax: return {where(Opcode::Eq, r, a), where(Opcode::Ne, r, a)};
        case fdim: return {where(Opcode::Gt, r, 0), -where(Opcode::Gt, r, 0)};
        case fmod:
        case remainder: return {1, call(round, {(r - a) / b})};
        case copysign: return {call(sign, {a}) * call(sign, {r}), 0};
        case nextafter: return {1, 0};
        case shift: return {call(shift, {1, b}), 0};
        case fma: return {b, a, 1};
        case digamma: return {call(polygamma, {1, a})};
        case polygamma: return {0, call(polygamma, {a + 1, b})};
    }
    throw std::logic_error("no partials for " + std::string(name_of(function)));
}

std::vector<Term> partials(const Op* op) {
    switch (op->code) {
        case Opcode::Add:
        case Opcode::Sum: return {1, 1};
        case Opcode::Sub: return {1, -1};
        case Opcode::Neg: return {-1};
        case Opcode::Graft: return {0, 1};
        case Opcode::Mul:
        case Opcode::Scale: return {operand(1), operand(0)};
        case Opcode::Div: return {1 / operand(1), -scale(result(), 1 / operand(1))};
        case Opcode::Math: return math_partials(op->math);
        default: throw std::logic_error("no partials for " + std::string(info(op->code).text));
    }
}

}  // namespace

Value* partial(const Builder& builder, const Op* op, std::size_t operand, const std::function<Value*(Value*)>& fetch) {
    return partials(op).at(operand)({builder, op, fetch});
}

}  // namespace adjoin::autodiff
