// All that generated Jacobians and Hessians need. C++17, header only. See docs/jacobians.md.
//
// Note [Sweepers]
// The drivers see a derivative as a matrix that can only be multiplied. A sweeper has
//     rows(), columns()
//     forward(count, in, out)   out = matrix * in, for `count` vectors that lie one after another
//     reverse(count, in, out)   the same with the transpose
//     pattern()                 the entries that may not be zero
//     width                     the most vectors that it takes at once
#pragma once

#include "pullback.hpp"
#include "sparse.hpp"
#include "sweeps/dense.hpp"
#include "sweeps/repeated.hpp"
