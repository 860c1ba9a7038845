// Active numbers as the scalars of Eigen 3.4. docs/tape.md says which algorithms have rules, and which are unsafe.
#pragma once

#include "eigen/elimination.hpp"
#include "eigen/iterative.hpp"
#include "eigen/least_squares.hpp"
#include "eigen/products.hpp"
#include "eigen/rotations.hpp"
#include "eigen/spectra.hpp"
#include "eigen/substitution.hpp"
