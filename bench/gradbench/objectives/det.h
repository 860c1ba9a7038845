// A determinant by expansion in minors.
#pragma once

#include <numeric>
#include <utility>
#include <vector>

namespace det {

/// The minor of the rows from `row` on, and of the columns that `columns` lists from that place on.
inline double expand(const double* matrix, int order, int row, int* columns) {
    if (row == order - 1) return matrix[row * order + columns[row]];
    double sum = 0;
    for (int pick = row; pick < order; ++pick) {
        std::swap(columns[row], columns[pick]);
        const double term = matrix[row * order + columns[row]] * expand(matrix, order, row + 1, columns);
        std::swap(columns[row], columns[pick]);
        // Any true swap changes the sign, however far apart the columns are.
        sum += pick == row ? term : -term;
    }
    return sum;
}

inline double determinant(const std::vector<double>& matrix, int order) {
    std::vector<int> columns(order);
    std::iota(columns.begin(), columns.end(), 0);
    return expand(matrix.data(), order, 0, columns.data());
}

}  // namespace det
