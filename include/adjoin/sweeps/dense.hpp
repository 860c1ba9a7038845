// Fills a dense matrix from a sweeper, by columns or by rows. See Note [Sweepers].
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>

#include "scratch.hpp"

namespace adjoin::sweeps {

/// Some neighbouring columns, stored by rows. Null entries are not wanted.
struct Block {
    double* entries;
    std::size_t columns;
};

/// Multiplies the unit vectors from `low` up to `high`, and calls `take(number, product)` for each.
template <std::size_t width, class Multiply, class Take>
void for_each_unit(std::size_t low, std::size_t high, std::size_t in_size, std::size_t out_size,
                   const Multiply& multiply, const Take& take) {
    Scratch<double> in(width * in_size);
    Scratch<double> out(width * out_size);
    std::fill_n(in.data(), width * in_size, 0.0);
    for (std::size_t first = low; first < high; first += width) {
        const std::size_t count = std::min(width, high - first);
        for (std::size_t k = 0; k < count; ++k) in.data()[k * in_size + first + k] = 1;
        multiply(count, in.data(), out.data());
        for (std::size_t k = 0; k < count; ++k) {
            in.data()[k * in_size + first + k] = 0;
            take(first + k, out.data() + k * out_size);
        }
    }
}

template <class Sweeper>
void fill_dense(Sweeper& sweeper, std::initializer_list<Block> blocks) {
    const std::size_t rows = sweeper.rows();
    const std::size_t columns = sweeper.columns();
    std::size_t wanted = 0;
    for (const Block& block : blocks) wanted += block.entries ? block.columns : 0;
    if (wanted > rows) {
        const auto reverse = [&](std::size_t count, const double* in, double* out) { sweeper.reverse(count, in, out); };
        return for_each_unit<Sweeper::width>(0, rows, rows, columns, reverse, [&](std::size_t i, const double* row) {
            for (const Block& block : blocks) {
                if (block.entries) std::copy_n(row, block.columns, block.entries + i * block.columns);
                row += block.columns;
            }
        });
    }
    const auto forward = [&](std::size_t count, const double* in, double* out) { sweeper.forward(count, in, out); };
    std::size_t first = 0;
    for (const Block& block : blocks) {
        const auto take = [&](std::size_t j, const double* column) {
            for (std::size_t i = 0; i < rows; ++i) block.entries[i * block.columns + j - first] = column[i];
        };
        if (block.entries) for_each_unit<Sweeper::width>(first, first + block.columns, columns, rows, forward, take);
        first += block.columns;
    }
}

}  // namespace adjoin::sweeps
