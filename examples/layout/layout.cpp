// Lays out a diagram by gradient descent, and prints it as SVG. An argument sets the number of steps.
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "energy_grad.hpp"
#include "svg.hpp"

static Diagram life_of_a_request() {
    return {{{"request", 90, 32},
             {"router", 80, 32},
             {"static files", 110, 32},
             {"application", 110, 32},
             {"access log", 100, 32},
             {"cache", 70, 32},
             {"database", 100, 32},
             {"template", 90, 32},
             {"disk", 60, 32}},
            {{0, 1}, {1, 2}, {1, 3}, {1, 4}, {3, 5}, {3, 6}, {5, 7}, {6, 7}, {2, 8}}};
}

/// The boxes start in a heap.
static std::vector<double> heap(std::size_t box_count) {
    std::vector<double> centres(2 * box_count);
    for (std::size_t i = 0; i < centres.size(); ++i) centres[i] = static_cast<double>(i * 17 % 41);
    return centres;
}

static void descend(const Diagram& diagram, std::vector<double>& centres, long steps) {
    constexpr double rate = 150;
    for (long step = 0; step < steps; ++step) {
        std::vector<double> gradient(centres.size());
        energy_grad(diagram, centres.data(), gradient.data());
        for (std::size_t i = 0; i < centres.size(); ++i) centres[i] -= rate * gradient[i];
    }
}

int main(int argc, char** argv) {
    const Diagram diagram = life_of_a_request();
    std::vector<double> centres = heap(diagram.boxes.size());
    const double before = energy(diagram, centres.data());
    descend(diagram, centres, argc > 1 ? std::strtol(argv[1], nullptr, 10) : 3000);
    std::fprintf(stderr, "energy: %.6f -> %.6f\n", before, energy(diagram, centres.data()));
    print_svg(diagram, centres);
}
