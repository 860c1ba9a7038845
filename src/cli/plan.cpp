// adjoin plan: says what a derivative stores, recomputes and shares, and why.
#include <iostream>

#include "cli/options.h"
#include "cli/pipeline.h"
#include "emit/report.h"

namespace adjoin::cli {

void run_plan(const Words& words) {
    const Options options = parse_options(words, {});
    const front::Source source(options.request);
    for (const autodiff::Goal& goal : options.goals) {
        const auto module = run_pipeline(source, goal, "tidy");
        for (const ir::Warning& warning : module->warnings) std::cerr << warning.render();
        std::cout << emit::report(*module, *run_pipeline(source, goal, "lanes"));
    }
}

}  // namespace adjoin::cli
