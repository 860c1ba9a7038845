// Handlers and destructors run as an exception passes, and the derivative follows the path that was taken.
// adjoin: -f fallback --wrt x
// adjoin: -f by_type --wrt x
// adjoin: -f partial_sum --wrt x
// adjoin: -f committed --wrt x
// adjoin: -f guarded --wrt x
// adjoin: -f again --wrt x
// adjoin: -f parsed --wrt x
// adjoin: -f half_built --wrt x
// adjoin: -f half_listed --wrt x
// adjoin: -f descend --wrt x
// adjoin: -f validated --wrt x
#pragma once
#include <cmath>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

inline double checked_log(double t) {
    if (t <= 0) throw std::domain_error("log of " + std::to_string(t));
    return std::log(t);
}

inline double fallback(double x) {
    double y = 3 * x;
    try {
        y = y * x + checked_log(x);
    } catch (const std::exception& problem) {
        y *= std::string(problem.what()).empty() ? 0 : x * x;
    }
    return y;
}

struct Diverged {
    int step;
};

inline double by_type(double x, int kind) {
    try {
        x *= x;
        if (kind == 0) throw 7;
        if (kind == 1) throw Diverged{5};
        if (kind == 2) throw "text";
        if (kind == 3) throw std::runtime_error("other");
        if (kind == 4) throw 1.5f;
    } catch (int factor) {
        return factor * x;
    } catch (Diverged copy) {
        return copy.step * x;
    } catch (const char* text) {
        return text[1] == 'e' ? -x : 0;
    } catch (std::runtime_error&) {
        return x * x;
    }
    return x;
}

inline double partial_sum(double x) {
    const std::vector<double> powers{x, x * x, x * x * x};
    double sum = 0;
    try {
        for (std::size_t i = 0;; ++i) sum += powers.at(i);
    } catch (const std::out_of_range&) {
    }
    for (int i = -1; i < 2; ++i) {
        try {
            sum += checked_log(i * x);
        } catch (...) {
            continue;
        }
        sum *= 2;
    }
    return sum;
}

struct Commit {
    double& total;
    double amount;
    ~Commit() { total += amount; }
};

inline void add_and_check(double& total, double x) {
    const Commit first{total, x * x};
    checked_log(x);
    const Commit second{total, 100 * x};
}

inline double committed(double x) {
    double total = 0;
    try {
        add_and_check(total, x);
    } catch (const std::domain_error&) {
        total *= x;
    }
    return total;
}

inline int depth = 0;
inline std::map<int, double> table = {{1, 4}};
struct Guard {
    Guard() { ++depth; }
    ~Guard() { --depth; }
};

inline double guarded(double x, int key) {
    const Guard guard;
    return x * table.at(key);
}

inline double again(double x) {
    try {
        try {
            return checked_log(x);
        } catch (const std::logic_error&) {
            x *= 3;
            if (x < -5) throw;
            throw Diverged{2};
        }
    } catch (const Diverged& problem) {
        return problem.step * x;
    } catch (const std::domain_error&) {
        return x * x;
    }
}

inline double parsed(double x, const std::string& text) {
    double factor = -1;
    try {
        factor = std::stod(text);
    } catch (const std::invalid_argument&) {
        x *= x;
    }
    return factor * x;
}

struct Pair {
    Commit first;
    double logarithm;
    Commit second;
    Pair(double& total, double x) : first{total, x * x}, logarithm(checked_log(x)), second{total, 10 * x} {}
};

inline double half_built(double x) {
    double total = 0;
    try {
        const Pair pair(total, x);
    } catch (...) {
    }
    return total;
}

struct Listed {
    Commit first;
    double logarithm;
};

inline double half_listed(double x) {
    double total = 0;
    try {
        const Listed listed{{total, x * x}, checked_log(x)};
    } catch (...) {
    }
    return total;
}

inline double descend(double x, int n) {
    if (n == 0) throw Diverged{0};
    try {
        return x * descend(x, n - 1);
    } catch (const Diverged&) {
        return x;
    }
}

struct Positive {
    double logarithm;
    explicit Positive(double t) : logarithm(checked_log(t)) {}
};

inline double validated(double x) {
    std::vector<Positive> kept;
    for (int i = 0; i < 9; ++i) {
        try {
            kept.emplace_back(i % 3 == 1 ? -x : x);
        } catch (const std::domain_error&) {
        }
    }
    double sum = 0;
    for (const Positive& each : kept) sum += each.logarithm;
    return sum;
}

#ifdef DERIVATIVES
#include DERIVATIVES
#include "expect.hpp"

int main() {
    using test::at;
    using test::expect_all;
    using test::throws;
    expect_all("no exception", at(fallback_grad, 2), {12 + std::log(2.0), 12.5});
    expect_all("the rest of the expression is skipped", at(fallback_grad, -2), {-24, 36});

    expect_all("int", at(by_type_grad, 3, 0), {63, 42});
    expect_all("struct", at(by_type_grad, 3, 1), {45, 30});
    expect_all("pointer", at(by_type_grad, 3, 2), {-9, -6});
    expect_all("class", at(by_type_grad, 3, 3), {81, 108});
    expect_all("none", at(by_type_grad, 3, 5), {9, 6});
    test::expect("no handler matches", throws<float>([] { at(by_type_grad, 3, 4); }));

    expect_all("loops", at(partial_sum_grad, 2), {2 * (14 + std::log(2.0)), 35});
    expect_all("both destructors", at(committed_grad, 2), {204, 104});
    expect_all("only the first destructor", at(committed_grad, -2), {-8, 12});

    expect_all("guard", at(guarded_grad, 2, 1), {8, 4});
    test::expect("passes the guard", throws<std::out_of_range>([] { at(guarded_grad, 2, 5); }));
    test::expect("the guard has run", depth == 0);

    expect_all("new exception", at(again_grad, -1), {-6, 6});
    expect_all("same exception", at(again_grad, -2), {36, -36});
    expect_all("library succeeds", at(parsed_grad, 3, std::string("2.5")), {7.5, 2.5});
    expect_all("library throws", at(parsed_grad, 3, std::string("none")), {-9, -6});
    expect_all("whole object", at(half_built_grad, 2), {24, 14});
    expect_all("first member only", at(half_built_grad, -2), {4, -4});
    expect_all("first part only", at(half_listed_grad, -2), {4, -4});
    expect_all("recursion", at(descend_grad, 2, 3), {8, 12});
    test::expect("recursion throws", throws<Diverged>([] { at(descend_grad, 2, 0); }));
    expect_all("vector keeps its elements", at(validated_grad, 2), {6 * std::log(2.0), 3});
    return test::verdict();
}
#endif
