// Virtual calls through second bases, sliced copies and destructors; and static polymorphism.
// adjoin: -f second_base --wrt x
// adjoin: -f sliced --wrt x
// adjoin: -f destroyed --wrt x
// adjoin: -f recurring --wrt x
#pragma once

#include <memory>

struct Linear {
    virtual ~Linear() = default;
    virtual double of(double t) const { return t; }
};
struct Scaled {
    double scale = 3;
    virtual ~Scaled() = default;
};
struct Square : Scaled, Linear {
    double of(double t) const override { return scale * t * t; }
};

inline double second_base(double x) {
    const std::unique_ptr<Linear> curve = std::make_unique<Square>();
    return curve->of(x);
}

inline double sliced(double x) {
    Square square;
    Linear copy = square;
    const Linear* curves[] = {&square, &copy};
    double product = 1;
    for (const Linear* curve : curves) product *= curve->of(x);
    return product;
}

// While the base is destroyed, its own `factor` is the one that is called.
struct Doubler {
    double& target;
    explicit Doubler(double& value) : target(value) {}
    virtual double factor() const { return 2; }
    void apply() { target *= factor(); }
    virtual ~Doubler() { apply(); }
};
struct Squarer : Doubler {
    using Doubler::Doubler;
    double factor() const override { return target; }
    ~Squarer() override { apply(); }
};

inline double destroyed(double x) {
    Doubler* step = new Squarer(x);
    delete step;
    return x;
}

template <class Self>
struct Twice {
    double twice(double t) const {
        const Self& self = static_cast<const Self&>(*this);
        return self.once(self.once(t));
    }
};
struct Offset {
    double offset;
};
struct Affine : Offset, Twice<Affine> {
    double once(double t) const { return offset * t + offset; }
};

inline double recurring(double x) {
    Affine map;
    map.offset = x;
    return map.twice(1);
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

using test::at;

int main() {
    test::expect_all("second_base", at(second_base_grad, 2), {12, 12});
    test::expect_all("sliced", at(sliced_grad, 2), {24, 36});
    test::expect_all("destroyed", at(destroyed_grad, 3), {18, 12});
    test::expect_all("recurring", at(recurring_grad, 3), {21, 13});
    return test::verdict();
}
#endif
