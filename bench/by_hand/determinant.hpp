// A forward half that pushes each minor's value and index, and a reverse half that pops them.
#include "../workloads/determinant.hpp"

struct Stack { double* minors; int* indices; };

inline double expand_forward(const double* matrix, int order, int row, int* columns, Stack& stack) {
    if (row == order - 1) return matrix[*stack.indices++ = row * order + columns[row]];
    double sum = 0;
    for (int pick = row; pick < order; ++pick) {
        std::swap(columns[row], columns[pick]);
        const int at = row * order + columns[row];
        const double minor = expand_forward(matrix, order, row + 1, columns, stack);
        *stack.minors++ = minor;
        *stack.indices++ = at;
        std::swap(columns[row], columns[pick]);
        sum += pick == row ? matrix[at] * minor : -matrix[at] * minor;
    }
    return sum;
}

inline void expand_reverse(const double* matrix, int order, int row, double d_sum, double* d_matrix, Stack& stack) {
    if (row == order - 1) return void(d_matrix[*--stack.indices] += d_sum);
    for (int pick = order - 1; pick >= row; --pick) {
        const double d_term = pick == row ? d_sum : -d_sum;
        const int at = *--stack.indices;
        d_matrix[at] += d_term * *--stack.minors;
        expand_reverse(matrix, order, row + 1, d_term * matrix[at], d_matrix, stack);
    }
}

inline double f_grad(const double* x, const Data& data, double* d_x) {
    std::size_t leaves = 1;
    for (int k = 2; k <= data.order; ++k) leaves *= k;
    static std::vector<double> minors;
    static std::vector<int> indices;
    minors.resize(2 * leaves);
    indices.resize(3 * leaves);
    std::vector<int> columns(data.order);
    std::iota(columns.begin(), columns.end(), 0);
    Stack stack{minors.data(), indices.data()};
    const double value = expand_forward(x, data.order, 0, columns.data(), stack);
    expand_reverse(x, data.order, 0, 1, d_x, stack);
    return value;
}
