// How bad a diagram looks, as a smooth function of where its boxes are.
#pragma once

#include <cmath>
#include <vector>

struct Box {
    const char* label;
    double width, height;
};

struct Edge {
    int from, to;
};

struct Diagram {
    std::vector<Box> boxes;
    std::vector<Edge> edges;
};

inline double square(double t) { return t * t; }

/// `centres` holds x and y for each box, in pixels, with y downwards.
inline double energy(const Diagram& diagram, const double* centres) {
    constexpr double row_height = 80;
    constexpr double margin = 24;
    const int box_count = static_cast<int>(diagram.boxes.size());
    const int edge_count = static_cast<int>(diagram.edges.size());
    double sum = 0;

    // Each edge would like to point straight down by one row.
    for (int i = 0; i < edge_count; ++i) {
        const Edge& edge = diagram.edges[i];
        const double across = centres[2 * edge.to] - centres[2 * edge.from];
        const double down = centres[2 * edge.to + 1] - centres[2 * edge.from + 1];
        sum += 0.1 * square(across / row_height) + 2 * square(down / row_height - 1);
    }

    // Boxes repel each other. This loop runs in lanes. A box meets itself too, which only adds a constant.
    for (int i = 0; i < box_count; ++i) {
        for (int j = 0; j < box_count; ++j) {
            const double room_x = (diagram.boxes[i].width + diagram.boxes[j].width) / 2 + margin;
            const double room_y = (diagram.boxes[i].height + diagram.boxes[j].height) / 2 + margin;
            const double x = (centres[2 * i] - centres[2 * j]) / room_x;
            const double y = (centres[2 * i + 1] - centres[2 * j + 1]) / room_y;
            sum += std::exp(-2 * (x * x + y * y));
        }
    }
    return sum;
}
