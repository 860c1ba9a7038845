// Writes a copy of the user's code that runs on the tape. No Clang type appears here.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "front/front.h"

namespace adjoin::front::retype {

/// One derivative's, with its added parameters.
struct Signature {
    const ir::Entry* entry;
    bool is_vjp;
};

/// A callee that could be compiled.
struct Kernel {
    /// See `Source::choose`.
    std::string identity;
    std::vector<std::string> wrt;
    /// For its vjp.
    std::string name;
};

struct Job {
    Request request;
    std::vector<Signature> signatures;
    std::string runtime_folder;
    /// Compiles a kernel if it can. It gives the length of each pointer parameter, as C++, by name.
    std::function<std::optional<std::map<std::string, std::string>>(const Kernel&)> compile;
    /// Whether the whole function compiles, which proves that its statics carry nothing from call to call.
    std::function<bool()> compiles_whole;
};

struct Result {
    /// For global scope.
    std::string twins;
    /// For each signature.
    std::vector<std::string> bodies;
};

/// `identity` is the entry's. Throws ir::Error.
Result retype(const Job& job, const std::string& identity);

}  // namespace adjoin::front::retype
