// What the lowering of all functions shares: types, locations, and the functions still to lower.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/SetVector.h>

#include <deque>
#include <map>

#include "front/front.h"
#include "front/naming.h"
#include "front/unsequenced.h"
#include "ir/ir.h"

namespace clang {
class Sema;
}

namespace adjoin::front {

class Linker;
struct Unit;

/// The classes of all units.
struct SharedTypes {
    /// By a name that every unit agrees on.
    std::map<std::string, ir::Type*> declared;
    std::map<const ir::Type*, ir::Type*> records;
    std::map<const ir::Type*, const clang::RecordDecl*> sources;
    std::vector<const ir::Type*> in_order;
    /// Those whose size is taken.
    std::set<const ir::Type*> measured;
    /// A `void*` can come from outside, so what it is cast to must be the user's own type.
    bool keeps_void = false;
    bool names_enumeration = false;
    bool needs_wide_long = false;
    bool has_matrices = false;
};

class TypeLowering {
public:
    TypeLowering(clang::ASTContext& context, Linker& linker);

    /// References become pointers. What the IR cannot describe becomes an opaque type.
    const ir::Type* lower(clang::QualType type);
    /// Marks the records that can be reached from a type as the user's own.
    void keep(const ir::Type* type);
    /// The type as C++ that means the same at global scope, declaring `name` if there is one.
    std::string spell(clang::QualType type, const std::string& name = "") const;

    /// Gives a library's type the public name that a member typedef of `owner` has for it, such as `iterator`.
    void name_through(const clang::CXXRecordDecl* owner, clang::QualType type);
    void note_downcast(const ir::Type* base) { shared_.records.at(base)->leads_to_derived = true; }
    /// Gives an unnamed class a name by way of a variable that has it.
    void name_through(const clang::VarDecl* variable);

    static std::size_t field_number(const clang::FieldDecl* field);
    static std::size_t base_number(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base);

private:
    const ir::Type* lower_record(const clang::RecordDecl* record);
    void lay_out(const clang::RecordDecl* record, ir::Type* lowered);
    const ir::Type* lower_enumeration(const clang::EnumDecl* enumeration);
    /// Where the IR's type for a class or an opaque type is kept; null until it is made.
    ir::Type*& entry(clang::QualType type);
    void lay_out_model(const clang::CXXRecordDecl* record, ir::Type* lowered);
    void lay_out_eigen(const clang::CXXRecordDecl* record, ir::Type* lowered);
    std::string global_spelling(clang::QualType type) const;
    ir::Field lower_field(const clang::FieldDecl* field);
    const ir::Type* opaque(clang::QualType type);

    clang::ASTContext& context_;
    Linker& linker_;
    SharedTypes& shared_;
    ir::Types& types_;
    std::map<const clang::Type*, ir::Type**> entries_;
};

/// Whether `const` appears anywhere in a type, outside records.
bool mentions_const(clang::QualType type);
/// Whether a vector that can be reached without entering a record has `const` in its element type.
bool has_const_in_vector(clang::QualType type);
/// See Note [Variable-length arrays].
bool has_open_length(clang::QualType type);
ir::Location locate(const clang::SourceManager& sources, clang::SourceLocation where);

/// See Note [Constants that cannot be named].
struct Constant {
    const clang::VarDecl* variable;
    /// The text of its `global` operations.
    std::string key;
    const clang::FunctionDecl* user;
    ir::Function* initializer;
};

/// Lowers the functions of one unit.
class Program {
public:
    Program(clang::Sema& semantics, std::vector<clang::SourceLocation> excused, Linker& all);

    Linker& linker;
    clang::Sema& sema;
    clang::ASTContext& context;
    ir::Module& module;
    TypeLowering types;
    std::vector<Constant> constants;
    /// The variables of a separate source that change.
    llvm::SetVector<const clang::VarDecl*> workspaces;
    Unsequenced unsequenced;

    /// Note [Calling convention]
    /// A function takes the address for a class result, then `this`, then its parameters. References
    /// and class objects are passed by address, and the caller destroys the latter.
    ir::Function* function(const clang::FunctionDecl* definition);
    /// Whether there was anything to do.
    bool lower_pending();
    bool has_lowered(const clang::FunctionDecl* definition) const { return functions_.contains(definition); }
    /// Whether Clang met an error in the function, which was excused.
    bool is_damaged(const clang::FunctionDecl* function) const;
    const ir::Origin* origin(clang::SourceLocation where, const clang::FunctionDecl* in);

    /// Has the entry fill its copy of a constant that generated code cannot name.
    void request_constant(const clang::VarDecl* variable, const clang::FunctionDecl* user);
    bool is_fixed(const clang::VarDecl* variable);

    /// Whether models.inc has a function of this name.
    bool has_model(const std::string& name) const;
    /// Whether the unit has the version of Eigen, and the type of index, that the models are for.
    bool has_known_eigen() const;
    /// A call of that function, or null if none of its overloads fits.
    const clang::Expr* call_model(const std::string& name, llvm::ArrayRef<const clang::Expr*> arguments,
                                  clang::SourceLocation where);
    /// The declaration that has the function's body, in any unit, or null.
    const clang::FunctionDecl* definition(const clang::FunctionDecl* declaration);
    /// The definition that a call is lowered as, which is another if the function has a rule.
    const clang::FunctionDecl* callee(const clang::FunctionDecl* declaration);

private:
    clang::NamespaceDecl* models_;
    std::vector<clang::SourceLocation> excused_;
    std::size_t initialized_ = 0;
    std::map<const clang::VarDecl*, bool> fixed_;
    std::map<const clang::FunctionDecl*, ir::Function*> functions_;
    std::deque<const clang::FunctionDecl*> pending_;
    std::map<std::pair<clang::SourceLocation, const clang::FunctionDecl*>, const ir::Origin*> origins_;
};

clang::NamespaceDecl* find_models(clang::ASTContext& context);

/// Finds the function that `-f` names. Throws ir::Error with the candidates if there is not exactly one.
const clang::FunctionDecl* find_function(const std::vector<Unit>& units, const std::string& name);
/// What tells a function from all others, in any parse of the sources.
std::string identity_of(const clang::FunctionDecl* function);
/// Null if there is none.
const clang::FunctionDecl* function_with(const clang::ASTContext& context, const std::string& identity);

/// Describes the function's parameters, and marks those named by `--wrt`.
ir::Entry lower_signature(Program& program, const clang::FunctionDecl* declaration,
                          const std::vector<std::string>& wrt);

}  // namespace adjoin::front
