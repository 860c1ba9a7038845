// The rules for dense matrices. Generated code includes only the parts that it uses.
#pragma once

#include "matrices/cholesky.hpp"
#include "matrices/factors.hpp"
#include "matrices/spectral.hpp"
#include "matrices/tangents/determinants.hpp"
#include "matrices/tangents/solves.hpp"
#include "matrices/tangents/spectral.hpp"
#include "matrices/tangents/triangles.hpp"
#include "matrices/triangular.hpp"
#include "matrices/views.hpp"
