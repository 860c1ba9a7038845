// Several iterations of a loop side by side: the type, its memory operations and its math functions.
#pragma once

#include "lanes/loops.hpp"
#include "lanes/math.hpp"
#include "lanes/memory.hpp"
#include "lanes/sums.hpp"
#include "lanes/trials.hpp"
#include "lanes/values.hpp"
