// The price of a European call by Monte Carlo. It is ordinary C++: nothing in it knows about derivatives.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

struct Market {
    double spot, volatility, rate;
};

struct Option {
    double strike, expiry;
};

/// `draws` are standard normal, one for each path.
inline double call_price(const Market& market, const Option& option, const std::vector<double>& draws) {
    const double drift = (market.rate - 0.5 * market.volatility * market.volatility) * option.expiry;
    const double spread = market.volatility * std::sqrt(option.expiry);
    double sum = 0;
    for (const double draw : draws) sum += std::max(market.spot * std::exp(drift + spread * draw) - option.strike, 0.0);
    return std::exp(-market.rate * option.expiry) * sum / static_cast<double>(draws.size());
}
