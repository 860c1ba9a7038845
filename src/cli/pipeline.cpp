#include "cli/pipeline.h"

#include <array>
#include <stdexcept>

#include "analysis/support.h"
#include "ir/verifier.h"
#include "optimize/passes.h"

namespace adjoin::cli {
namespace {

struct Job {
    const front::Source& source;
    Goal goal;
    ir::Module& module;
};

struct Pass {
    const char* name;
    void (*run)(const Job&);
};

void lower(const Job& job) {
    job.source.lower(job.module);
    autodiff::seed_object_result(job.module, job.goal.kind);
}

void simplify(const Job& job) {
    const auto reuse_loads = [&] {
        while (optimize::reuse_loads(job.module)) optimize::tidy(job.module);
    };
    if (optimize::type_allocations(job.module)) optimize::tidy(job.module);
    reuse_loads();
    if (optimize::localize_statics(job.module)) reuse_loads();
    if (autodiff::expose_parts(job.module, job.goal.kind)) optimize::tidy(job.module);
    if (optimize::use_accessors(job.module)) optimize::tidy(job.module);
    analysis::check_support(job.module);
}

void lanes(const Job& job) {
    if (!job.goal.strict_fp) optimize::run_in_lanes(job.module);
}

constexpr std::array passes = {
    Pass{"lower", lower},
    Pass{"inline", [](const Job& job) { optimize::inline_calls(job.module); }},
    Pass{"simplify", simplify},
    Pass{"plan", [](const Job& job) { autodiff::plan_loops(job.module, job.goal.kind); }},
    Pass{"reverse", [](const Job& job) { autodiff::reverse_mode(job.module, job.goal.kind); }},
    Pass{"tidy", [](const Job& job) { optimize::tidy(job.module); }},
    Pass{"lanes", lanes},
    Pass{"finish", [](const Job& job) { optimize::tidy(job.module); }},
};

}  // namespace

std::vector<std::string> pass_names() {
    std::vector<std::string> names;
    names.reserve(passes.size());
    for (const Pass& pass : passes) names.emplace_back(pass.name);
    return names;
}

void run_pipeline(const front::Source& source, Goal goal, const std::string& last, ir::Module& module) {
    for (const Pass& pass : passes) {
        try {
            pass.run({source, goal, module});
            ir::verify(module);
        } catch (const std::logic_error& fault) {
            throw std::logic_error(std::string("pass '") + pass.name + "' failed " + fault.what());
        }
        if (pass.name == last) return;
    }
}

}  // namespace adjoin::cli
