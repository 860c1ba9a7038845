#pragma once

namespace hello {

inline double square(double x) { return x * x; }

}  // namespace hello
