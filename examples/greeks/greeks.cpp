// The price of a call and four Greeks from one simulation, beside the formulas of Black and Scholes.
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "call_price_grad.hpp"

namespace {

/// Prints a row, and says whether the two agree within the noise of the simulation.
bool compare(const char* name, double simulated, double exact) {
    std::printf("%-6s %10.4f %10.4f\n", name, simulated, exact);
    return std::abs(simulated - exact) < 0.01 * std::abs(exact);
}

}  // namespace

int main() {
    const Market market{100, 0.25, 0.03};
    const Option option{105, 1.5};
    std::mt19937 generator(1);
    std::normal_distribution<double> normal;
    std::vector<double> draws(1000000);
    for (double& draw : draws) draw = normal(generator);

    Market by_market{};
    double by_expiry = 0;
    const double price = call_price_grad(market, option, draws, by_market, by_expiry);

    const auto below = [](double z) { return 0.5 * std::erfc(-z / std::sqrt(2.0)); };
    const double spread = market.volatility * std::sqrt(option.expiry);
    const double d1 = (std::log(market.spot / option.strike) + market.rate * option.expiry) / spread + 0.5 * spread;
    const double bond = option.strike * std::exp(-market.rate * option.expiry) * below(d1 - spread);
    const double vega = market.spot * std::exp(-0.5 * d1 * d1) * std::sqrt(option.expiry / (2 * std::acos(-1.0)));

    std::printf("        simulated      exact\n");
    bool agree = compare("price", price, market.spot * below(d1) - bond);
    agree &= compare("delta", by_market.spot, below(d1));
    agree &= compare("vega", by_market.volatility, vega);
    agree &= compare("rho", by_market.rate, option.expiry * bond);
    agree &= compare("theta", -by_expiry, -vega * market.volatility / (2 * option.expiry) - market.rate * bond);
    return agree ? 0 : 1;
}
