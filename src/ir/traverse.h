// Code that visits the floating values of an object, found from its type.
#pragma once

#include "ir/builder.h"

namespace adjoin::ir {

/// Whether every floating value in an object can be found from its type.
bool is_open(const Type* type);

using VisitParts = std::function<void(const Values&)>;

/// Goes through objects of one type side by side. Sizes are those of the first; `enter_vector` may check the others.
void for_each_float(Builder& builder, const Values& objects, const VisitParts& enter_vector, const VisitParts& visit);

}  // namespace adjoin::ir
