// What generated code can call the user's declarations.
#pragma once

#include <clang/AST/DeclCXX.h>

#include <string>
#include <vector>

namespace adjoin::front {

clang::PrintingPolicy policy_of(const clang::ASTContext& context);

/// Private names can be used only in an explicit instantiation, through which generated code gets at them.
enum class Privacy : bool { Respected, Bypassed };

/// Whether generated code at namespace scope can refer to it by name.
bool is_nameable(const clang::NamedDecl* declaration, Privacy privacy = Privacy::Respected);
bool is_nameable(clang::QualType type, Privacy privacy = Privacy::Respected);
/// Whether only a source file declares it, or for a type, defines it. See Note [Separate units].
bool is_private_to_source(const clang::NamedDecl* declaration);

std::string qualified_name(const clang::NamedDecl* declaration);
/// Clang prints a template argument without the suffix that one above the largest signed number needs.
std::string with_suffixes(std::string text);
/// The name, changed if it is a keyword of C++.
std::string usable_name(llvm::StringRef name);
/// The user's name for a declaration, or nothing if it belongs to a library.
std::string name_hint(const clang::NamedDecl* declaration);
/// The heads of the namespaces around it, outermost first.
std::vector<std::string> enclosing_namespaces(const clang::Decl* declaration);
/// Where it is written, the same in every unit.
std::string place_of(const clang::Decl* declaration);

}  // namespace adjoin::front
