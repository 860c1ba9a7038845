// Writes what --emit real asks for.
#include "emit/overload.h"

#include <algorithm>
#include <regex>

#include "emit/lines.h"
#include "ir/traverse.h"

namespace adjoin::emit {

using namespace ir;

namespace {

/// The type with `adjoin::Real` for its numbers. Only the library's containers can hold those.
std::string with_real(const std::string& type, const std::string& what, const Origin* origin) {
    static const std::regex known(R"((const|double|std::vector|std::array|[0-9]+[uUlL]*|[ <>,&*])*)");
    if (!std::regex_match(type, known))
        throw Error(
            ErrorCode::UnsupportedSignature,
            "--emit real needs " + what + " to be made of double, std::vector and std::array, not '" + type + "'",
            origin);
    return std::regex_replace(type, std::regex("double"), "adjoin::Real");
}

std::string type_of(const Parameter& parameter) {
    return parameter.declaration.substr(0, parameter.declaration.rfind(parameter.name));
}

/// The type of the copy that the kernel works on; for a pointer, that of an element.
std::string held_type(const Parameter& parameter) {
    static const std::regex outer(R"(^const | ?[&*]* ?$)");
    return std::regex_replace(type_of(parameter), outer, "");
}

}  // namespace

std::string write_overload(const Module& vjp, const std::string& name, const std::string& original,
                           const std::map<std::string, std::string>& lengths) {
    const Entry& entry = vjp.entry;
    const Origin* origin = entry.function->origin;
    const auto refuse = [&](const std::string& reason) {
        throw Error(ErrorCode::UnsupportedSignature, "--emit real " + reason, origin);
    };
    if (entry.is_method) refuse("takes a free function, not a method");
    if (std::ranges::any_of(entry.parts, [](const Part& part) { return !part.path.empty(); }))
        refuse("takes whole parameters in --wrt, not fields");
    std::string declarations;
    std::string arguments;
    for (std::size_t i = 0; i < entry.parameters.size() && !entry.parameters[i].is_added; ++i) {
        const Parameter& parameter = entry.parameters[i];
        const bool is_active = parameter.is_wrt || parameter.is_output;
        const bool is_pointer = parameter.passing == Passing::Pointer;
        const Type* type = entry.function->body->arguments[i]->type;
        if (type->is_pointer() && contains(type->element, TypeKind::Pointer))
            refuse("cannot keep a copy of '" + parameter.name + "', which holds pointers");
        if (is_pointer && !lengths.contains(parameter.name))
            throw Error(ErrorCode::Usage,
                        "--emit real needs the length of '" + parameter.name + "': give it as in --size " +
                            parameter.name + "=n",
                        origin);
        declarations += (i > 0 ? ", " : "") +
                        (is_active ? with_real(type_of(parameter), "'" + parameter.name + "'", origin) + parameter.name
                                   : parameter.declaration);
        arguments += std::string(i > 0 ? "," : "") + "\n        adjoin::retyped::argument<adjoin::retyped::Use::" +
                     (parameter.is_output ? "Output"
                      : is_active         ? "Input"
                                          : "Constant") +
                     ", " + held_type(parameter) + ">(" + parameter.name +
                     (is_pointer ? ", " + lengths.at(parameter.name) : "") + ")";
    }
    const bool has_seed = !entry.function->result_types.empty() && reaches_float(entry.function->result_types.front());
    const std::string result =
        has_seed ? with_real(entry.result_spelling, "the result", origin) : entry.result_spelling;
    const auto forwarder = [](const std::string& callee) {
        return "\n        [](auto&&... all) { return " + callee + "(all...); }";
    };
    return wrap("inline " + result + " " + name + "(" + declarations + ")", 0) +
           " {\n    const auto adjoin_kernel = adjoin::retyped::kernel(" + arguments + ");\n" +
           "    if (adjoin_kernel.overlaps()) adjoin::retyped::cannot_follow(\"an output that overlaps another "
           "argument\");\n" +
           "    return adjoin_kernel.run<adjoin::Real, " + result + ">(" + forwarder(original) + "," +
           forwarder(entry.function->name) + ");\n}\n\n";
}

}  // namespace adjoin::emit
