// Shared ownership: lists, self-assignment, and moves from const, which copy.
// adjoin: -f linked --wrt x
// adjoin: -f assigned_to_itself --wrt x
// adjoin: -f moved_from_const --wrt x
#pragma once

#include <memory>
#include <utility>

struct Link {
    double value;
    std::shared_ptr<Link> next;
};

inline double linked(double x) {
    std::shared_ptr<Link> head;
    for (int i = 0; i < 3; ++i) head = std::make_shared<Link>(Link{x + i, head});
    head = head->next;
    double product = 1;
    for (auto link = head; link != nullptr; link = link->next) product *= link->value;
    return product;
}

inline double assigned_to_itself(double x) {
    auto owner = std::make_shared<double>(x);
    const auto& same = owner;
    owner = same;
    return *owner * *same * owner.use_count();
}

struct Holder {
    const std::shared_ptr<double> value;
};

inline double moved_from_const(double x) {
    Holder first{std::make_shared<double>(x)};
    const Holder second(std::move(first));
    return (first.value ? *first.value : 1) * *second.value * second.value.use_count();
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    test::expect_all("linked", at(linked_grad, 3), {12, 7});
    test::expect_all("assigned_to_itself", at(assigned_to_itself_grad, 3), {9, 6});
    test::expect_all("moved_from_const", at(moved_from_const_grad, 3), {18, 12});
    return test::verdict();
}
#endif
