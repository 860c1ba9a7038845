// Note [Eigen]
// Eigen's expressions, views and loops are plain C++, and are lowered from their source, so that they alias, resize
// and evaluate exactly as they do in the user's build. Its storage, products and factorisations are not: they have
// models in eigen_models.inc, which lead to `matrix` operations. Source that tests values in order to skip work would
// lose derivatives, so only listed parts of Eigen are lowered, and the rest is refused by name.
#pragma once

#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>

#include <string>

#include "ir/type.h"

namespace adjoin::front {

bool is_eigen(const clang::Decl* declaration);
bool is_eigen(const clang::CXXRecordDecl* record, std::initializer_list<llvm::StringRef> names);
/// `storage` or `solver`, for a class that is modelled as a whole; else empty.
std::string eigen_model_of(const clang::CXXRecordDecl* record);
/// The name that a model of the function has, if there is one.
std::string eigen_model_name(const clang::FunctionDecl* function);
/// Whether derivatives can follow the function's own source. `has_model` says that there is a model, which did not fit.
bool is_lowered_eigen(const clang::FunctionDecl* function, bool has_model);
/// Whether it is Eigen's `if (rows differ || columns differ) resize`. Resizing regardless does the same.
bool is_guarded_resize(const clang::IfStmt* branch);
/// For Eigen's choice between the stack and the heap, the call that takes the heap; else null.
const clang::CallExpr* heap_alternative(const clang::Expr* memory);
/// For a reference to one of Eigen's bases, such as `MatrixBase<D>`, the same reference to `D`; else the type itself.
clang::QualType with_whole_matrix(clang::ASTContext& context, clang::QualType type);
/// The public ways into one of Eigen's classes.
std::vector<ir::Accessor> eigen_accessors(const clang::CXXRecordDecl* record, const ir::Type* lowered);
/// The same text with Eigen's usual names, such as `Eigen::MatrixXd`.
std::string with_eigen_names(std::string text);

}  // namespace adjoin::front
