// Structs by value, by pointer and by reference, with nested structs, vectors and pointers in them.
// adjoin: -f stretched --wrt point
// adjoin: -f moment --wrt body
// adjoin: -f product --wrt view
#pragma once
#include <vector>

struct Point { double x, y; };
struct Body { int copies; Point centre; std::vector<double> masses; };
struct View { const double* first; int count; };

inline double stretched(Point point) {
    point.x *= point.y;
    return point.x * point.x;
}

inline double moment(const Body* body) {
    double mass = 0;
    for (double part : body->masses) mass += part;
    return body->copies * mass * body->centre.x * body->centre.y;
}

inline double product(const View& view) {
    double result = 1;
    for (int i = 0; i < view.count; ++i) result *= view.first[i];
    return result;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    Point d_point{};
    test::expect_near("stretched", stretched_grad({2, 3}, d_point), 36);
    test::expect_all("d_point", {d_point.x, d_point.y}, {36, 24});

    const Body body{2, {3, 5}, {1, 6}};
    Body d_body{-1, {0, 0}, {0, 0}};
    test::expect_near("moment", moment_grad(&body, &d_body), 210);
    test::expect_all("centre", {d_body.centre.x, d_body.centre.y}, {70, 42});
    test::expect_all("masses", d_body.masses, {30, 30});
    test::expect("an integer of the adjoint is left alone", d_body.copies == -1);

    const double factors[3] = {2, 3, 4};
    std::vector<double> d_factors(3);
    View d_view{d_factors.data(), 3};
    test::expect_near("product", product_grad({factors, 3}, d_view), 24);
    test::expect_all("through a pointer", d_factors, {12, 8, 6});
    return test::verdict();
}
#endif
