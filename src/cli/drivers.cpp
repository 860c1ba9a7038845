#include "cli/drivers.h"

#include <algorithm>

#include "analysis/repeats.h"
#include "cli/pipeline.h"
#include "emit/driver.h"

namespace adjoin::cli {

using autodiff::Derivative, autodiff::Form;

std::unique_ptr<ir::Module> declare(const front::Source& source, const autodiff::Goal& goal) {
    auto module = std::make_unique<ir::Module>();
    source.describe(*module);
    autodiff::declare_derivative(*module, goal);
    return module;
}

std::unique_ptr<ir::Module> compile_driver(const front::Source& source, const autodiff::Goal& goal,
                                           const Options& options, Derivatives& derivatives) {
    auto module = declare(source, goal);
    ir::Entry& entry = module->entry;

    autodiff::Goal product = goal;
    product.form = Form::Product;
    const auto simplified = run_pipeline(source, product, "simplify");
    const std::string stem = entry.function->name + "_";
    emit::Driver driver = {goal.kind == Derivative::Hvp,
                           goal.form == Form::Sparse,
                           false,
                           stem + std::string(analysis::name_of(goal.kind)),
                           goal.kind == Derivative::Jvp ? stem + "vjp" : "",
                           goal.form == Form::Sparse ? stem + "trace" : "",
                           analysis::parameters_to_restore(*simplified),
                           options.sizes};
    entry.body = emit::write_driver(entry, driver);
    entry.is_driver = true;

    std::vector<std::unique_ptr<ir::Module>> products;
    const auto add = [&](const std::string& name, Derivative kind, Form form) {
        if (name.empty()) return;
        product.kind = kind;
        product.form = form;
        ir::Entry& added = products.emplace_back(run_pipeline(source, product, pass_names().back()))->entry;
        added.function->name = name;
        added.is_internal = true;
    };
    add(driver.forward, goal.kind, Form::Product);
    add(driver.reverse, Derivative::Vjp, Form::Product);
    add(driver.trace, goal.kind, Form::Pattern);
    entry.surroundings = products.front()->entry.surroundings;
    std::ranges::move(products, std::back_inserter(derivatives.modules));
    return module;
}

std::unique_ptr<ir::Module> taped_driver(const front::Source& source, const autodiff::Goal& goal,
                                         const Options& options, Derivatives& derivatives) {
    auto module = declare(source, goal);
    ir::Entry& entry = module->entry;
    const std::string name = entry.function->name + "_" + std::string(analysis::name_of(goal.kind));
    entry.body = emit::write_driver(
        entry, {goal.kind == Derivative::Hvp, goal.form == Form::Sparse, true, name, "", "", {}, options.sizes});
    entry.preamble = "#include \"adjoin/retyped/graph/sweeper.hpp\"\n";
    entry.is_driver = true;

    autodiff::Goal product = goal;
    product.form = Form::Product;
    ir::Entry& added = derivatives.modules.emplace_back(declare(source, product))->entry;
    added.function->name = name;
    added.is_internal = true;
    return module;
}

}  // namespace adjoin::cli
