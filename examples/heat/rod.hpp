// Heat in a rod whose conductivity k varies along it: u_t = (k u_x)_x. The left end is heated, and the right is cold.
#pragma once

#include <vector>

namespace rod {

/// The temperatures that the sensors read, one after another, at each of several times.
std::vector<double> simulate(const std::vector<double>& conductivity);

/// The squared gap to the readings, and a small penalty on roughness.
double mismatch(const std::vector<double>& conductivity, const std::vector<double>& readings);

}  // namespace rod
