// All that a derivative on the tape needs. C++17, header only. See docs/fallback.md.
#pragma once

#include <cassert>
#include <cstddef>

#include "retyped/distributions.hpp"
#include "retyped/elements.hpp"
#include "retyped/kernel.hpp"
