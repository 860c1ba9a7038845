// GradBench's protocol: one line of JSON in reply to each line of the standard input. See docs/gradbench.md.
#include <chrono>
#include <iostream>
#include <stdexcept>
#include <string>

#include "evals.h"

namespace gradbench {

Timer::Timer(const Input& input)
    : least_runs_(input.has("min_runs") ? input["min_runs"].integer(0) : 1),
      least_seconds_(input.has("min_seconds") ? input["min_seconds"].number() : 0) {}

void Timer::measure(const std::function<void()>& run) {
    std::chrono::duration<double> total{};
    do {
        const auto start = std::chrono::steady_clock::now();
        run();
        const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
        nanoseconds_.push_back(elapsed.count());
        total += elapsed;
    } while (nanoseconds_.size() < static_cast<std::size_t>(least_runs_) || total.count() < least_seconds_);
}

Output Timer::timings() const {
    const Output name = Output::text("evaluate");
    std::vector<Output> items;
    for (const std::int64_t time : nanoseconds_)
        items.push_back(Output::object({{"name", name}, {"nanoseconds", Output::integer(time)}}));
    return Output::list(items);
}

static std::vector<Function> functions_of(const std::string& module) {
    std::vector<Function> found;
    for (const auto evals : {gradient_evals, jacobian_evals, nested_evals})
        for (const Function& function : evals())
            if (function.module == module) found.push_back(function);
    if (found.empty()) throw std::invalid_argument("there is no module " + module);
    return found;
}

static Output evaluate(const Output& id, const Input& message) {
    const std::string module = message["module"].text();
    const std::string name = message["function"].text();
    for (const Function& function : functions_of(module)) {
        if (function.name != name) continue;
        const Input input = message["input"];
        Timer timer(input);
        const Output output = function.evaluate(input, timer);
        return Output::object(
            {{"id", id}, {"success", Output::flag(true)}, {"output", output}, {"timings", timer.timings()}});
    }
    throw std::invalid_argument(module + " has no function " + name);
}

static Output reply_to(const std::string& line) {
    Output id = Output::null();
    try {
        const Input message = Input::parse(line);
        id = Output::integer(message["id"].identifier());
        const std::string kind = message["kind"].text();
        if (kind == "start") return Output::object({{"id", id}, {"tool", Output::text("adjoin")}});
        if (kind == "evaluate") return evaluate(id, message);
        if (kind != "define") return Output::object({{"id", id}});
        // All is compiled already, so the module only has to exist.
        functions_of(message["module"].text());
        return Output::object({{"id", id}, {"success", Output::flag(true)}});
    } catch (const std::exception& error) {
        return Output::object({{"id", id}, {"success", Output::flag(false)}, {"error", Output::text(error.what())}});
    }
}

}  // namespace gradbench

int main() {
    std::ios::sync_with_stdio(false);
    for (std::string line; std::getline(std::cin, line);)
        std::cout << gradbench::reply_to(line).json() << '\n' << std::flush;
}
