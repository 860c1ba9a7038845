// Classes with constructors, strings and private parts cross the boundary, and no constructor runs twice.
// adjoin: -f outer --wrt x --emit vjp
// adjoin: -f solve --wrt x --emit vjp
// adjoin: -f Hidden::at --wrt this,x
// adjoin: -f tabulated --wrt x
#pragma once
#include <string>
#include <vector>

inline int constructed = 0;

class Matrix {
public:
    explicit Matrix(int n) : n_(n), values_(n * n) { ++constructed; }
    double& operator()(int i, int j) { return values_[i * n_ + j]; }
    double operator()(int i, int j) const { return values_[i * n_ + j]; }

private:
    int n_;
    std::vector<double> values_;
};

inline Matrix outer(const std::vector<double>& x) {
    std::vector<Matrix> steps(2, Matrix(2));
    for (int i = 0; i < 2; ++i)
        for (int j = 0; j < 2; ++j) steps[1](i, j) = x[i] * x[j];
    return steps.back();
}

struct Report {
    std::string status = "not started, and too long for a small string";
    int iterations = 0;
    std::vector<double> solution;
};

inline Report solve(double x) {
    Report report;
    for (; report.iterations < 2; ++report.iterations) report.solution.push_back(x *= x);
    report.status = "done";
    return report;
}

class Hidden {
    struct Term {
        double weight;
    };
    static inline double gain = 3;
    std::vector<Term> terms_;

public:
    explicit Hidden(double weight) : terms_{{weight}} {}
    double weight() const { return terms_[0].weight; }
    double at(double x) const {
        double sum = 0;
        for (const Term& term : terms_) sum += gain * term.weight * x;
        return sum;
    }
};

inline std::vector<double> squares(int n) {
    std::vector<double> table;
    for (int i = 0; i < n; ++i) table.push_back(i * i);
    return table;
}

inline double tabulated(double x, int i) {
    static const std::vector<double> table = squares(5);
    static double never_written[] = {2, 3};
    static const double last = table.back() * never_written[1];
    return (table[i] + last) * x;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    Matrix seed(2);
    seed(0, 1) = 1;
    seed(1, 1) = 10;
    std::vector<double> d(2);
    constructed = 0;
    test::expect_near("matrix", outer_vjp({2, 3}, d, seed)(0, 1), 6);
    test::expect_all("by the vector", d, {3, 62});
    test::expect("one construction", constructed == 1);

    double d_x = 0;
    const Report report = solve_vjp(2, d_x, {"", 0, {1, 10}});
    test::expect("report", report.status == "done" && report.iterations == 2 && report.solution[1] == 16);
    test::expect_near("through the report", d_x, 324);

    Hidden d_hidden(0);
    d_x = 0;
    at_grad(Hidden(2), 5, d_hidden, d_x);
    test::expect_all("private types and statics", {d_hidden.weight(), d_x}, {15, 6});
    test::expect_all("computed constants", test::at(tabulated_grad, 2, 3), {114, 57});
    return test::verdict();
}
#endif
