// What the lowering of all functions shares: types, locations, and the functions still to lower.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

#include <deque>
#include <map>

#include "front/front.h"
#include "ir/ir.h"

namespace clang {
class Sema;
}

namespace adjoin::front {

class TypeLowering {
public:
    TypeLowering(clang::ASTContext& context, ir::Types& types) : context_(context), types_(types) {}

    /// References become pointers. What the IR cannot describe becomes an opaque type.
    const ir::Type* lower(clang::QualType type);
    /// Marks the records that can be reached from a type as the user's own.
    void keep(const ir::Type* type);
    /// The type as C++ that means the same at global scope, declaring `name` if there is one.
    std::string spell(clang::QualType type, const std::string& name = "") const;

    /// Gives a library's type the public name that a member typedef of `owner` has for it, such as `iterator`.
    void name_through(const clang::CXXRecordDecl* owner, clang::QualType type);
    /// Whether a `void*` can come from outside, so that what it is cast to must be the user's own type.
    bool keeps_void() const { return keeps_void_; }
    void note_downcast(const ir::Type* base) { records_.at(base)->leads_to_derived = true; }
    /// Gives an unnamed class a name by way of a variable that has it.
    void name_through(const clang::VarDecl* variable);

    static std::size_t field_number(const clang::FieldDecl* field);
    static std::size_t base_number(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base);

private:
    const ir::Type* lower_record(const clang::CXXRecordDecl* record);
    void lay_out_model(const clang::CXXRecordDecl* record, ir::Type* lowered);
    std::string global_spelling(clang::QualType type) const;
    ir::Field lower_field(const clang::FieldDecl* field);
    const ir::Type* opaque(clang::QualType type);

    bool keeps_void_ = false;
    clang::ASTContext& context_;
    ir::Types& types_;
    std::map<const clang::Type*, ir::Type*> declared_;
    std::map<const ir::Type*, ir::Type*> records_;
};

/// Whether `const` appears anywhere in a type, outside records.
bool mentions_const(clang::QualType type);
/// Whether a vector that can be reached without entering a record has `const` in its element type.
bool has_const_in_vector(clang::QualType type);
/// Whether generated code at namespace scope can refer to the declaration by name.
bool is_nameable(const clang::NamedDecl* declaration);
std::string qualified_name(const clang::NamedDecl* declaration);
/// The user's name for a declaration, or nothing if it belongs to a library.
std::string name_hint(const clang::NamedDecl* declaration);
ir::Location locate(const clang::SourceManager& sources, clang::SourceLocation where);

/// See Note [Calls with known targets].
struct Dispatcher {
    /// Null for a call through a pointer.
    const clang::CXXMethodDecl* method = nullptr;
    clang::QualType type;
    /// It frees the object after its destructor has run.
    bool deletes = false;
    ir::Function* function = nullptr;
};

class Program {
public:
    Program(clang::Sema& semantics, ir::Module& into);

    clang::Sema& sema;
    clang::ASTContext& context;
    ir::Module& module;
    TypeLowering types;

    /// Note [Calling convention]
    /// A function takes the address for a class result, then `this`, then its parameters. References
    /// and class objects are passed by address, and the caller destroys the latter.
    ir::Function* function(const clang::FunctionDecl* definition);
    void lower_pending();
    const ir::Origin* origin(clang::SourceLocation where, const clang::FunctionDecl* in);

    /// Has the entry fill its copy of a constant that generated code cannot name.
    void request_constant(const clang::VarDecl* variable, const clang::FunctionDecl* user);

    /// The functions whose address is taken, and the classes with virtual functions that are constructed.
    std::vector<const clang::FunctionDecl*> targets;
    std::vector<const clang::CXXRecordDecl*> classes;
    ir::Value* number_of(const clang::FunctionDecl* function);
    ir::Value* number_of(const clang::CXXRecordDecl* record);
    ir::Function* dispatcher(Dispatcher wanted, const ir::Values& arguments, const ir::Origin* call);

    /// Whether models.inc has a function of this name.
    bool has_model(const std::string& name) const;
    /// A call of that function, or null if none of its overloads fits.
    const clang::Expr* call_model(const std::string& name, llvm::ArrayRef<const clang::Expr*> arguments,
                                  clang::SourceLocation where);
    /// The declaration that has the function's body, or null.
    const clang::FunctionDecl* definition(const clang::FunctionDecl* declaration);

private:
    struct Constant {
        const clang::VarDecl* variable;
        const clang::FunctionDecl* user;
        ir::Function* initializer;
    };

    void request_targets();
    void initialize_constants();

    clang::NamespaceDecl* models_;
    std::vector<Dispatcher> dispatchers_;
    std::vector<Constant> constants_;
    std::map<const clang::FunctionDecl*, ir::Function*> functions_;
    std::deque<const clang::FunctionDecl*> pending_;
    std::map<std::pair<clang::SourceLocation, const clang::FunctionDecl*>, const ir::Origin*> origins_;
};

clang::NamespaceDecl* find_models(clang::ASTContext& context);

/// Finds the function that `-f` names. Throws ir::Error with the candidates if there is not exactly one.
const clang::FunctionDecl* find_function(clang::ASTContext& context, const std::string& name);

/// Describes the function's parameters, and marks those named by `--wrt`.
ir::Entry lower_signature(Program& program, const clang::FunctionDecl* declaration,
                          const std::vector<std::string>& wrt);

/// The variable through which the parser resolves a name that has template arguments.
inline constexpr const char* probe_name = "adjoin_chosen_function";

}  // namespace adjoin::front
