// How the front end treats each class and function of a library: lowered from its source, modelled, or left opaque.
#pragma once

#include <clang/AST/DeclCXX.h>

#include <string>

namespace adjoin::front {

bool is_from_library(const clang::Decl* declaration);
bool is_reserved(llvm::StringRef name);

/// The prefix of the class's functions in models.inc, such as `vector`; empty if it has no model.
std::string model_of(const clang::CXXRecordDecl* record);
/// Whether it is the std::vector that the IR has operations for.
inline bool is_vector(const clang::CXXRecordDecl* record) { return model_of(record) == "vector"; }
bool is_standard(const clang::CXXRecordDecl* record, llvm::StringRef name);
/// The first template argument of a modelled class.
clang::QualType element_of(const clang::CXXRecordDecl* record);
/// The template arguments that are types, with packs opened.
std::vector<clang::QualType> type_arguments(const clang::CXXRecordDecl* record);
/// None for a struct of C.
llvm::ArrayRef<clang::CXXBaseSpecifier> bases_of(const clang::RecordDecl* record);

/// Note [Opaque classes]
/// Strings, streams, random generators, node containers and the like are never looked into. Generated
/// code holds the real object and makes the user's own calls on it, as `foreign` operations. That is
/// right as long as no derivative passes through them, which the activity analysis checks.
bool is_opaque_class(const clang::RecordDecl* record);
/// Whether an object of an opaque type can hold floating values that a derivative might pass through.
bool holds_floats(clang::QualType type);
/// Whether an opaque class has been given code of the user's to run, such as a comparison or an element's constructor.
bool may_call_user_code(const clang::CXXRecordDecl* record);
/// Whether the function may throw for a reason other than a lack of memory.
bool may_throw(const clang::FunctionDecl* function);
/// Whether it only looks into a container, or draws from a generator whose bytes are all of its state.
bool is_replayable(const clang::FunctionDecl* function);
/// Whether a call of the function is left as it is, because it works on an opaque class.
bool works_on_opaque_class(const clang::FunctionDecl* function);

}  // namespace adjoin::front
