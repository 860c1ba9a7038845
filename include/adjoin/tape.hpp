// The run-time tape: numbers that record what is done with them. C++17, header only. See docs/tape.md.
#pragma once

#include <cstddef>

#include "tape/dual.hpp"
#include "tape/external.hpp"
#include "tape/preaccumulate.hpp"
#include "tape/recorder.hpp"
#include "tape/solve.hpp"
#include "tape/standard.hpp"

namespace adjoin {

// NOLINTBEGIN(misc-unused-using-decls): these are the public names.
using active::Active, active::Adjoints, active::Directions, active::Dual, active::Tape;
using active::external, active::plain, active::preaccumulate, active::select, active::solve;
using active::Linear, active::Partials, active::Primals, active::Reused;
using active::Places, active::Position, active::Profile, active::Replay, active::Statistics;
// NOLINTEND(misc-unused-using-decls)

using Real = Active<Tape<double, Partials, Linear>>;
using RealReused = Active<Tape<double, Partials, Reused>>;
using RealPrimal = Active<Tape<double, Primals, Linear>>;
using RealPrimalReused = Active<Tape<double, Primals, Reused>>;

using Forward = Dual<double>;
template <std::size_t count>
using ForwardVector = Dual<double, Directions<double, count>>;

template <class Variable = Real>
using TapeScope = active::Scope<Variable>;

}  // namespace adjoin
