// All that generated code needs, apart from lanes. C++17, header only.
#pragma once

#include <cassert>
#include <cmath>
#include <cstddef>
#include <limits>
#include <tuple>

#include "arena.hpp"
#include "exceptions.hpp"
#include "math.hpp"
#include "objects.hpp"
