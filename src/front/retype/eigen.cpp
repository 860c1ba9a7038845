// Lists the parts of Eigen that retyped code may use. See Note [Eigen on the tape].
#include "front/retype/eigen.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

#include "front/library.h"
#include "front/naming.h"

namespace adjoin::front::retype {

using namespace clang;

namespace {

enum class Standing : std::uint8_t {
    Unknown,
    /// It is right statement by statement, with the runtime's triangular solves and LU.
    Safe,
    /// The runtime replaces its classes, for real matrices that own their elements.
    Ruled
};

Standing standing_of(const Decl* declaration) {
    const SourceManager& sources = declaration->getASTContext().getSourceManager();
    const auto [folder, file] = sources.getFilename(sources.getExpansionLoc(declaration->getLocation())).rsplit("src/");
    if (folder.contains("unsupported/Eigen")) return Standing::Unknown;
    if (llvm::is_contained({"Core", "plugins", "Geometry", "Cholesky", "LU", "SparseCore", "SparseCholesky", "SparseLU",
                            "OrderingMethods", "StlSupport"},
                           file.split('/').first) ||
        llvm::is_contained({"misc/Image.h", "misc/Kernel.h", "Householder/HouseholderSequence.h",
                            "IterativeLinearSolvers/SolveWithGuess.h", "IterativeLinearSolvers/BasicPreconditioners.h",
                            "IterativeLinearSolvers/IncompleteCholesky.h", "IterativeLinearSolvers/IncompleteLUT.h"},
                           file))
        return Standing::Safe;
    return llvm::is_contained(
               {"QR/HouseholderQR.h", "QR/ColPivHouseholderQR.h", "QR/FullPivHouseholderQR.h",
                "QR/CompleteOrthogonalDecomposition.h", "SVD/SVDBase.h", "SVD/JacobiSVD.h", "SVD/BDCSVD.h",
                "Eigenvalues/SelfAdjointEigenSolver.h", "Eigenvalues/GeneralizedSelfAdjointEigenSolver.h",
                "IterativeLinearSolvers/IterativeSolverBase.h", "IterativeLinearSolvers/ConjugateGradient.h",
                "IterativeLinearSolvers/BiCGSTAB.h"},
               file)
               ? Standing::Ruled
               : Standing::Unknown;
}

const CXXRecordDecl* record_of(QualType type) {
    const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
    return record && record->hasDefinition() ? record->getDefinition() : record;
}

bool any_part_of(const CXXRecordDecl* record, llvm::function_ref<bool(const CXXRecordDecl*)> holds) {
    return record && (holds(record) || llvm::any_of(type_arguments(record), [&](QualType argument) {
                          return any_part_of(record_of(argument), holds);
                      }));
}

/// Of a class or of its bases.
const NamedDecl* member_of(const CXXRecordDecl* record, StringRef name) {
    if (!record || !record->hasDefinition()) return nullptr;
    record = record->getDefinition();
    for (const NamedDecl* found : record->lookup(&record->getASTContext().Idents.get(name)))
        if (!isa<UsingDecl>(found)) return found->getUnderlyingDecl();
    for (const CXXBaseSpecifier& base : record->bases())
        if (const NamedDecl* inherited = member_of(record_of(base.getType()), name)) return inherited;
    return nullptr;
}

const CXXRecordDecl* member_class(const CXXRecordDecl* record, StringRef name) {
    const auto* alias = dyn_cast_or_null<TypedefNameDecl>(member_of(record, name));
    return alias ? record_of(alias->getUnderlyingType()) : nullptr;
}

bool is_complex(const CXXRecordDecl* matrix) { return is_standard(member_class(matrix, "Scalar"), "complex"); }

bool is_sparse(const CXXRecordDecl* matrix) {
    const CXXRecordDecl* kind = member_class(matrix, "StorageKind");
    return kind && kind->getName() == "Sparse";
}

bool is_scaled(const CXXRecordDecl* expression) {
    return any_part_of(expression, [](const CXXRecordDecl* part) { return is_eigen(part, {"scalar_product_op"}); });
}

class Checker {
public:
    Checker(const Copy& copy, const Expr* call, const FunctionDecl* callee)
        : copy_(copy),
          call_(call),
          callee_(callee),
          owner_(dyn_cast<CXXRecordDecl>(callee->getDeclContext())),
          name_(callee->getNameAsString()) {
        if (callee->getNumParams() > 0) first_ = record_of(callee->getParamDecl(0)->getType());
    }

    void check() const {
        check_class(owner_);
        check_class(record_of(callee_->getReturnType()));
        const FunctionDecl* pattern = callee_->getTemplateInstantiationPattern();
        pattern = pattern ? pattern : callee_;
        const bool is_internal =
            !owner_ && callee_->getIdentifier() && qualified_name(callee_).starts_with("Eigen::internal::");
        const Standing standing = standing_of(pattern->isDefined() ? pattern->getDefinition() : pattern);
        // These stand beside the general eigenproblem, but lead to the symmetric one.
        const bool is_symmetric =
            name_ == "operatorNorm" || (name_ == "eigenvalues" && is_eigen(owner_, {"SelfAdjointView"}));
        if (is_internal || (standing == Standing::Unknown && (!is_symmetric || is_complex(owner_))))
            refuse("'Eigen::" + name_ + "', which has no rule");
        if (skips_zeros()) refuse("this use of 'Eigen::" + name_ + "', which loses the derivatives of zeros");
        // They square absolute values, whose kink hides the curvature at zero.
        if ((name_ == "blueNorm" || name_ == "hypotNorm") &&
            llvm::any_of(copy_.job.signatures, [](const Signature& each) { return is_second_order(each.kind); }))
            refuse("'Eigen::" + name_ + "', which loses the second derivatives of zeros");
        if (name_ == "preconditioner") refuse("the settings of a preconditioner");
    }

private:
    [[noreturn]] void refuse(const std::string& what) const { copy_.refuse(call_->getExprLoc(), what); }

    void check_class(const CXXRecordDecl* whole) const {
        any_part_of(whole, [&](const CXXRecordDecl* record) {
            const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
            if (!instance || !is_eigen(record) || !copy_.is_retyped(copy_.context.getRecordType(record))) return false;
            const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern();
            if (!pattern) pattern = instance->getSpecializedTemplate()->getTemplatedDecl()->getDefinition();
            const Standing standing = standing_of(pattern ? pattern : record);
            const std::string name = "'Eigen::" + record->getNameAsString() + "'";
            if (standing == Standing::Unknown) refuse(name + ", which has no rule");
            if (standing != Standing::Ruled || record->getName().ends_with("Base")) return false;
            const CXXRecordDecl* matrix = record_of(element_of(record));
            if (!is_eigen(matrix, {"Matrix", "SparseMatrix"}) || is_complex(matrix))
                refuse(name + ", which has a rule only for a real 'Matrix' or 'SparseMatrix'");
            return false;
        });
    }

    /// The functions of safe modules that are not safe.
    bool skips_zeros() const {
        if (llvm::is_contained({"sparseView", "pruned", "prune", "computeFromTridiagonal"}, name_)) return true;
        if (name_ == "rankUpdate")
            return is_eigen(owner_, {"SparseSelfAdjointView"}) || (is_eigen(owner_, {"LLT"}) && is_complex(owner_));
        if (name_ == "solve" || name_ == "solveInPlace") return solves_by_pattern();
        if (name_ == "operator*") return multiplies_by_pattern();
        // A product with it corrects the diagonal unless the factor is one.
        constexpr std::int64_t unit_diagonal = 4;
        return name_ == "triangularView" && is_scaled(owner_) &&
               (constant_of(record_of(callee_->getReturnType()), "Mode").value_or(0) & unit_diagonal) != 0;
    }

    bool solves_by_pattern() const {
        if (is_eigen(first_, {"SparseMatrixBase"})) return true;
        // A result need not be a plain matrix, so the runtime has to recognise the triangle.
        const CXXRecordDecl* view = is_eigen(owner_, {"TriangularBase"}) ? record_of(element_of(owner_)) : owner_;
        if (!is_eigen(view, {"TriangularView", "TriangularViewImpl"})) return false;
        const CXXRecordDecl* triangle = record_of(element_of(view));
        return is_sparse(triangle) && !is_eigen(triangle, {"SparseMatrix"}) &&
               constant_of(triangle, "IsRowMajor").value_or(0) == 0;
    }

    bool multiplies_by_pattern() const {
        const auto side = [](const CXXRecordDecl* product, std::size_t which) {
            return record_of(type_arguments(product)[which]);
        };
        // An outer product of a sparse vector and a dense one goes by a sparse view of that.
        const CXXRecordDecl* result = record_of(callee_->getReturnType());
        if (is_eigen(result, {"Product"}) && is_sparse(side(result, 0)) != is_sparse(side(result, 1)))
            return constant_of(side(result, 0), "ColsAtCompileTime") == 1;
        // A complex matrix times a real vector drops the imaginary part of a factor, if that is zero.
        const auto is_mixed = [&](const CXXRecordDecl* part) {
            const auto is_full = [&](std::size_t which) {
                return !is_sparse(side(part, which)) &&
                       !is_eigen(side(part, which), {"DiagonalMatrix", "DiagonalWrapper"});
            };
            return is_eigen(part, {"Product"}) && is_full(0) && is_full(1) &&
                   is_complex(side(part, 0)) != is_complex(side(part, 1));
        };
        return is_scaled(result) && any_part_of(result, is_mixed);
    }

    const Copy& copy_;
    const Expr* call_;
    const FunctionDecl* callee_;
    const CXXRecordDecl* owner_;
    /// The class of its first parameter.
    const CXXRecordDecl* first_ = nullptr;
    std::string name_;
};

}  // namespace

bool is_view(const CXXRecordDecl* record) { return is_standard(record, "span") || is_eigen(record, {"Map", "Ref"}); }

std::optional<std::int64_t> constant_of(const CXXRecordDecl* record, StringRef name) {
    const auto* constant = dyn_cast_or_null<EnumConstantDecl>(member_of(record, name));
    return constant ? std::optional(constant->getInitVal().getExtValue()) : std::nullopt;
}

void check_eigen_call(const Copy& copy, const Expr* call, const FunctionDecl* callee) {
    Checker(copy, call, callee).check();
}

}  // namespace adjoin::front::retype
