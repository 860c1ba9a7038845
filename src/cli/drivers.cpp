#include "cli/drivers.h"

#include <algorithm>

#include "analysis/repeats.h"
#include "cli/pipeline.h"
#include "emit/driver.h"

namespace adjoin::cli {

using autodiff::Derivative, autodiff::Form;

static emit::Driver driver_for(const ir::Entry& entry, const autodiff::Goal& goal, const Options& options) {
    emit::Driver driver;
    driver.is_hessian = goal.kind == Derivative::Hvp;
    driver.is_sparse = goal.form == Form::Sparse;
    driver.is_pullback = goal.form == Form::Pullback;
    driver.forward = entry.function->name + "_" + std::string(analysis::name_of(goal.kind));
    driver.sizes = options.sizes;
    return driver;
}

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
    emit::Driver driver = driver_for(entry, goal, options);
    driver.reverse = goal.kind == Derivative::Jvp ? stem + "vjp" : "";
    driver.trace = goal.form == Form::Sparse ? stem + "trace" : "";
    driver.written = analysis::parameters_to_restore(*simplified);
    // A signature that will not do is refused before the products are made.
    emit::write_driver(entry, driver);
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
    ir::walk(*products.front(), [&](const ir::Op* op) { driver.has_lanes = driver.has_lanes || op->in_lanes; });
    const auto add_wide = [&](Derivative kind) -> std::string {
        std::string name = stem + "wide_" + std::string(analysis::name_of(kind));
        try {
            add(name, kind, Form::Wide);
            return name;
        } catch (const ir::Error&) {
            return "";
        }
    };
    if (goal.allows_lanes()) driver.wide_forward = add_wide(goal.kind);
    if (goal.allows_lanes() && !driver.reverse.empty()) driver.wide_reverse = add_wide(Derivative::Vjp);
    entry.body = emit::write_driver(entry, driver);
    entry.surroundings = products.front()->entry.surroundings;
    std::ranges::move(products, std::back_inserter(derivatives.modules));
    return module;
}

std::unique_ptr<ir::Module> taped_driver(const front::Source& source, const autodiff::Goal& goal,
                                         const Options& options, Derivatives& derivatives) {
    auto module = declare(source, goal);
    ir::Entry& entry = module->entry;
    emit::Driver driver = driver_for(entry, goal, options);
    driver.is_taped = true;
    entry.body = emit::write_driver(entry, driver);
    entry.preamble = "#include \"adjoin/retyped/graph/sweeper.hpp\"\n";
    entry.is_driver = true;

    autodiff::Goal product = goal;
    product.form = Form::Product;
    ir::Entry& added = derivatives.modules.emplace_back(declare(source, product))->entry;
    added.function->name = driver.forward;
    added.is_internal = true;
    return module;
}

}  // namespace adjoin::cli
