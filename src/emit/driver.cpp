#include "emit/driver.h"

#include <algorithm>
#include <utility>

#include "emit/expressions.h"
#include "emit/lines.h"
#include "emit/names.h"

namespace adjoin::emit {
namespace {

using namespace ir;

/// The one type of the numbers that the runtime can list in an object, or null.
const Type* listed_number(const Type* type) {
    if (const Type* number = only_number_in(type)) return number;
    if (type->is(TypeKind::Vector)) return listed_number(type->element);
    const bool is_matrix = type->spelling.starts_with("::Eigen::") && !type->accessors.empty() &&
                           (type->name == "Matrix" || type->name == "Array" || type->name == "Ref");
    const Type* number = nullptr;
    if (is_matrix) reaches(type, [&](const Type* part) { return (number = only_number_in(part)) != nullptr; });
    return number;
}

/// A parameter or a field whose numbers are columns or rows.
struct Operand {
    std::string name, expression;
    /// Of the object, or of each element.
    const Type* type;
    const Parameter* shape;
};

class DriverWriter {
public:
    DriverWriter(const Entry& entry, const Driver& driver)
        : entry_(entry), driver_(driver), names_(entry.surroundings.taken_names) {
        for (const Parameter& parameter : entry.parameters) {
            names_.claim(parameter.name);
            (parameter.is_added ? added_ : originals_).push_back({parameter.name});
        }
    }

    std::string write() {
        lines_.open("");
        const std::vector<Operand> operands = find_operands();
        const std::string sweeper = driver_.is_hessian ? hessian_sweeper(operands) : jacobian_sweeper(operands);
        const std::string name = names_.fresh("sweeper");
        lines_.statement("auto " + name + " = " + sweeper);
        if (driver_.is_pullback)
            lines_.statement(call(added_.back().code + ".fill", {{name}}));
        else if (driver_.is_sparse)
            lines_.statement(call(added_.back().code + ".fill", {{name}, {driver_.is_hessian ? "true" : "false"}}));
        else if (driver_.is_hessian)
            lines_.statement("adjoin::sweeps::fill_dense(" + name + ", {{" + added_.back().code + ", " + name +
                             ".columns()}})");
        else
            lines_.statement("adjoin::sweeps::fill_dense(" + name + ", {" + comma_separated(blocks_) + "})");
        lines_.statement("return " + name + ".finish()");
        lines_.close();
        return lines_.text();
    }

private:
    [[noreturn]] void refuse(const std::string& reason) const {
        throw Error(ErrorCode::UnsupportedSignature,
                    (driver_.is_hessian    ? "a Hessian "
                     : driver_.is_pullback ? "a pullback "
                                           : "a Jacobian ") +
                        reason,
                    entry_.function->origin);
    }

    Operand whole(std::size_t number) const {
        const Parameter& parameter = entry_.parameters[number];
        const Type* type = entry_.function->body->arguments[number]->type;
        return {parameter.name, parameter.name, type->is_pointer() ? type->element : type, &parameter};
    }

    Operand field(const Part& part) const {
        Operand operand = whole(part.parameter);
        if (operand.shape->is_output && !driver_.is_hessian)
            refuse("by a field of the output '" + operand.name + "' is not supported; pass that as const");
        std::string step = operand.shape->passing == Passing::Pointer ? "->" : ".";
        for (const std::size_t number : part.path) {
            const Field& next = operand.type->fields[number];
            if (!next.is_public) refuse("by the private '" + next.name + "' is not supported");
            if (next.kind != FieldKind::Base) operand.expression += std::exchange(step, ".") + next.name;
            operand.type = next.type;
        }
        return {part.shape.name, operand.expression, operand.type->is_pointer() ? operand.type->element : operand.type,
                &part.shape};
    }

    std::vector<Operand> find_operands() const {
        std::vector<Operand> operands;
        for (std::size_t i = 0; i < originals_.size(); ++i) {
            const Parameter& parameter = entry_.parameters[i];
            if (parameter.is_wrt || (parameter.is_output && !driver_.is_hessian)) operands.push_back(whole(i));
            for (const Part& part : entry_.parts)
                if (part.parameter == i) operands.push_back(field(part));
        }
        return operands;
    }

    std::string number_in(const Type* type, const std::string& what) const {
        const Type* number = listed_number(type);
        if (!number)
            refuse(
                "needs " + what +
                " to consist of double or of float alone, in structs, arrays, vectors or Eigen's matrices; --wrt can "
                "name fields");
        return number->name;
    }

    /// Declares a copy of an operand, or of `instead`, which has its shape.
    std::string declare(const Operand& operand, const std::string& prefix, const std::string& groups,
                        const std::string& instead = "") {
        std::vector<Text> arguments = {{instead.empty() ? operand.expression : instead}};
        if (operand.shape->passing == Passing::Pointer) {
            const auto size = driver_.sizes.find(operand.name);
            if (size == driver_.sizes.end())
                throw Error(
                    ErrorCode::Usage,
                    "the length of '" + operand.expression + "' is needed: give it as in --size " + operand.name + "=n",
                    entry_.function->origin);
            arguments.push_back({size->second});
        }
        const std::string number =
            groups == "restored" ? "void" : number_in(operand.type, "'" + operand.expression + "'");
        const std::string name = twins_.emplace_back(Text{names_.fresh(prefix + operand.name)}).code;
        lines_.statement("auto " + name + " = " +
                         call("adjoin::sweeps::twin<" + number + ", adjoin::sweeps::" + groups + ">", arguments));
        return name;
    }

    static std::vector<Text> contents_of(std::vector<Text> twins) {
        for (Text& twin : twins) twin.code += ".get()";
        return twins;
    }

    /// Puts a sweeper with the wide products, if there are any, around the plain one. `shared` twins have no lanes.
    std::string in_lanes(const std::string& plain, const std::vector<Text>& twins, std::span<const Text> shared,
                         bool has_rows) {
        if (driver_.wide_forward.empty() && driver_.wide_reverse.empty()) return plain;
        std::vector<Text> wide;
        std::vector<Text> arguments;
        for (const Text& twin : twins) {
            if (std::ranges::count(shared, twin.code, &Text::code) > 0) {
                arguments.push_back({twin.code + ".get()"});
                continue;
            }
            arguments.push_back(wide.emplace_back(Text{names_.fresh("wide_" + twin.code)}));
            lines_.statement("auto " + wide.back().code + " = adjoin::sweeps::wide_twin(" + twin.code + ")");
        }
        const std::string forward = lambda(driver_.wide_forward, arguments, has_rows);
        const std::string reverse = lambda(driver_.wide_reverse, arguments, has_rows);
        return call(driver_.has_lanes ? "adjoin::sweeps::in_lanes<adjoin::wide>" : "adjoin::sweeps::in_lanes<2>",
                    {{plain}, {call("std::tie", wide)}, {forward}, {reverse}});
    }

    std::string lambda(const std::string& function, const std::vector<Text>& added, bool takes_result) {
        if (function.empty()) return "nullptr";
        std::vector<Text> arguments = originals_;
        arguments.insert(arguments.end(), added.begin(), added.end());
        const std::string result = takes_result ? names_.fresh("result") : "";
        if (takes_result) arguments.push_back({result});
        const std::string name = names_.fresh(function.substr(entry_.function->name.size() + 1));
        lines_.statement("const auto " + name + " = [&]" + (takes_result ? "(auto& " + result + ")" : "") +
                         " { return " + call(function, arguments) + "; }");
        return name;
    }

    std::string sweeper(const std::string& number, std::vector<Text> products) {
        for (const std::size_t written : driver_.written) declare(whole(written), "initial_", "restored");
        products.insert(products.begin(), {call("std::tie", twins_)});
        const std::string types = entry_.result_spelling + ", " + number;
        if (!driver_.is_taped) return call("adjoin::sweeps::repeated<" + types + ">", products);
        products.resize(2);
        return call("adjoin::retyped::on_graph::recorded<" + types + (driver_.is_hessian ? ", true>" : ", false>"),
                    products);
    }

    std::string jacobian_sweeper(const std::vector<Operand>& operands) {
        std::vector<Text> tangents;
        for (const Operand& operand : operands) {
            const char* groups = !operand.shape->is_output ? "inputs"
                                 : operand.shape->is_wrt   ? "inputs | adjoin::sweeps::outputs"
                                                           : "outputs";
            tangents.push_back({declare(operand, "dot_", groups)});
            if (operand.shape->is_wrt && !driver_.is_sparse && !driver_.is_pullback)
                blocks_.push_back({"{" + added_[blocks_.size()].code + ", " + tangents.back().code + ".size()}"});
        }
        const std::vector<const Type*>& results = entry_.function->result_types;
        const bool has_rows = !results.empty() && reaches_float(results.front());
        if (!has_rows && std::ranges::none_of(entry_.parameters, &Parameter::is_output))
            refuse("has no rows, because '" + entry_.function->name + "' gives no floating value");
        const std::string number =
            has_rows ? number_in(entry_.returns_object ? results.front()->element : results.front(), "the result")
                     : "void";
        std::vector<Text> products;
        for (const std::string& function : {driver_.forward, driver_.reverse, driver_.trace})
            products.push_back({lambda(function, contents_of(tangents), has_rows)});
        return in_lanes(sweeper(number, products), tangents, {}, has_rows);
    }

    std::string hessian_sweeper(const std::vector<Operand>& operands) {
        std::vector<Text> twins;
        for (const auto& [prefix, groups] :
             {std::pair("direction_", "inputs"), {"gradient_", "gradient"}, {"hv_", "outputs"}})
            for (const Operand& operand : operands) twins.push_back({declare(operand, prefix, groups)});
        for (std::size_t i = 0; i < operands.size(); ++i) declare(operands[i], "target_", "targets", added_[i].code);
        std::vector<Text> contents = contents_of(twins);
        const std::string forward = lambda(driver_.forward, contents, false);
        contents.resize(operands.size());
        const std::string plain = sweeper("void", {{forward}, {"nullptr"}, {lambda(driver_.trace, contents, false)}});
        return in_lanes(plain, twins, std::span(twins).subspan(operands.size(), operands.size()), false);
    }

    const Entry& entry_;
    const Driver& driver_;
    Names names_;
    Lines lines_;
    std::vector<Text> originals_, added_, twins_, blocks_;
};

}  // namespace

std::string write_driver(const Entry& entry, const Driver& driver) { return DriverWriter(entry, driver).write(); }

}  // namespace adjoin::emit
