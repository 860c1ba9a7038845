// Draws a diagram.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <vector>

#include "energy.hpp"

inline void print_svg(const Diagram& diagram, const std::vector<double>& centres) {
    constexpr double border = 20;
    double left = std::numeric_limits<double>::infinity();
    double top = left;
    double right = -left;
    double bottom = -left;
    for (std::size_t i = 0; i < diagram.boxes.size(); ++i) {
        const Box& box = diagram.boxes[i];
        left = std::min(left, centres[2 * i] - box.width / 2 - border);
        right = std::max(right, centres[2 * i] + box.width / 2 + border);
        top = std::min(top, centres[2 * i + 1] - box.height / 2 - border);
        bottom = std::max(bottom, centres[2 * i + 1] + box.height / 2 + border);
    }
    std::printf("<svg xmlns='http://www.w3.org/2000/svg' viewBox='%.3f %.3f %.3f %.3f' font-family='sans-serif'>\n",
                left, top, right - left, bottom - top);
    for (const Edge& edge : diagram.edges)
        std::printf("<line x1='%.3f' y1='%.3f' x2='%.3f' y2='%.3f' stroke='gray'/>\n", centres[2 * edge.from],
                    centres[2 * edge.from + 1], centres[2 * edge.to], centres[2 * edge.to + 1]);
    for (std::size_t i = 0; i < diagram.boxes.size(); ++i) {
        const Box& box = diagram.boxes[i];
        const double x = centres[2 * i];
        const double y = centres[2 * i + 1];
        std::printf("<rect x='%.3f' y='%.3f' width='%g' height='%g' rx='6' fill='aliceblue' stroke='steelblue'/>\n",
                    x - box.width / 2, y - box.height / 2, box.width, box.height);
        std::printf("<text x='%.3f' y='%.3f' font-size='14' text-anchor='middle'>%s</text>\n", x, y + 5, box.label);
    }
    std::printf("</svg>\n");
}
