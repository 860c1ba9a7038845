#include "front/eigen.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include "front/library.h"

namespace adjoin::front {
namespace {

using namespace clang;
using Path = std::vector<std::size_t>;

bool is_among(StringRef name, std::initializer_list<StringRef> names) { return llvm::is_contained(names, name); }

/// The fields that lead to the one with this name, in the record or a base of it; empty if there is none.
Path path_to(const ir::Type* record, StringRef name) {
    for (std::size_t i = 0; i < record->fields.size(); ++i) {
        const ir::Field& field = record->fields[i];
        if (field.name == name) return {i};
        if (Path rest = field.kind == ir::FieldKind::Base ? path_to(field.type, name) : Path(); !rest.empty()) {
            rest.insert(rest.begin(), i);
            return rest;
        }
    }
    return {};
}

}  // namespace

bool is_eigen(const Decl* declaration) {
    if (!declaration) return false;
    const DeclContext* outermost = declaration->getDeclContext();
    while (outermost->getParent() && !outermost->getParent()->getRedeclContext()->isTranslationUnit())
        outermost = outermost->getParent();
    const auto* space = dyn_cast<NamespaceDecl>(outermost);
    return space && space->getName() == "Eigen" && is_from_library(declaration);
}

bool is_eigen(const CXXRecordDecl* record, std::initializer_list<StringRef> names) {
    return isa_and_nonnull<ClassTemplateSpecializationDecl>(record) && is_among(record->getName(), names) &&
           is_eigen(record);
}

std::string eigen_model_of(const CXXRecordDecl* record) {
    if (is_eigen(record, {"DenseStorage"}))
        return cast<ClassTemplateSpecializationDecl>(record)->getTemplateArgs()[1].getAsIntegral() < 0 ? "storage" : "";
    return is_eigen(record, {"LDLT", "PartialPivLU", "FullPivLU", "HouseholderQR", "ColPivHouseholderQR",
                             "FullPivHouseholderQR", "CompleteOrthogonalDecomposition", "SimplicialLLT",
                             "SimplicialLDLT", "SparseLU", "SparseQR", "ConjugateGradient", "BiCGSTAB"})
               ? "solver"
               : "";
}

std::string eigen_model_name(const FunctionDecl* function) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (!method && function->getOverloadedOperator() == OO_LessLess) return "eigen_print";
    if (method && function->getOverloadedOperator() == OO_Equal)
        return "eigen_" + method->getParent()->getName().str() + "_become";
    if (!function->getIdentifier()) return "";
    return "eigen_" + (method ? method->getParent()->getName().str() + "_" : "") + function->getName().str();
}

bool is_lowered_eigen(const FunctionDecl* function, bool has_model) {
    const SourceManager& sources = function->getASTContext().getSourceManager();
    const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    const StringRef path = sources.getFilename(sources.getExpansionLoc((pattern ? pattern : function)->getLocation()));
    const StringRef file = llvm::sys::path::stem(path);
    const StringRef module = path.rsplit("Eigen/src/").second.split('/').first;
    if (path.contains("unsupported/Eigen/") || file.starts_with("TriangularSolver")) return false;
    if (is_among(module, {"Core", "plugins", "Geometry"})) return true;
    const auto is_named = [&](std::initializer_list<StringRef> names) {
        return function->getIdentifier() && is_among(function->getName(), names);
    };
    if (module == "SparseCore")
        return !is_among(file, {"SparseView", "SparseSparseProductWithPruning"}) && !is_named({"prune", "pruned"});
    if (has_model || is_named({"rankUpdate", "computeFromTridiagonal"})) return false;
    return is_among(module, {"Cholesky", "LU", "QR"}) ||
           is_among(file, {"SelfAdjointEigenSolver", "GeneralizedSelfAdjointEigenSolver", "MatrixBaseEigenvalues",
                           "SVDBase", "JacobiSVD", "BDCSVD", "SolveWithGuess"});
}

bool is_guarded_resize(const IfStmt* branch) {
    const auto* either = dyn_cast<BinaryOperator>(branch->getCond()->IgnoreParenImpCasts());
    const auto* call = dyn_cast<CXXMemberCallExpr>(branch->getThen());
    const auto is_inequality = [](const Expr* side) {
        const auto* comparison = dyn_cast<BinaryOperator>(side->IgnoreParenImpCasts());
        return comparison && comparison->getOpcode() == BO_NE;
    };
    return either && either->getOpcode() == BO_LOr && is_inequality(either->getLHS()) &&
           is_inequality(either->getRHS()) && !branch->getElse() && call && call->getNumArgs() == 2 &&
           is_eigen(call->getMethodDecl()->getParent(), {"PlainObjectBase"}) &&
           call->getMethodDecl()->getName() == "resize";
}

const CallExpr* heap_alternative(const Expr* memory) {
    const auto* choice = dyn_cast<ConditionalOperator>(memory->IgnoreParens());
    const auto* call = choice ? dyn_cast<CallExpr>(choice->getFalseExpr()->IgnoreParens()) : nullptr;
    const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    return is_eigen(callee) && eigen_model_name(callee) == "eigen_aligned_malloc" ? call : nullptr;
}

QualType with_whole_matrix(ASTContext& context, QualType type) {
    const auto* base = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getPointeeCXXRecordDecl());
    if (!type->isLValueReferenceType() || !is_eigen(base) || !base->getName().ends_with("Base")) return type;
    const TemplateArgument& first = base->getTemplateArgs()[0];
    const CXXRecordDecl* whole =
        first.getKind() == TemplateArgument::Type ? first.getAsType()->getAsCXXRecordDecl() : nullptr;
    if (!whole || !whole->hasDefinition() || !whole->isDerivedFrom(base)) return type;
    return context.getLValueReferenceType(
        context.getQualifiedType(first.getAsType(), type->getPointeeType().getQualifiers()));
}

std::vector<ir::Accessor> eigen_accessors(const CXXRecordDecl* record, const ir::Type* lowered) {
    std::vector<ir::Accessor> accessors;
    const auto add = [&](const std::vector<StringRef>& names, const char* function, bool gives_place) {
        Path path;
        const ir::Type* part = lowered;
        for (const StringRef name : names) {
            const Path step = path_to(part, name);
            if (step.empty()) return;
            for (const std::size_t field : step) part = part->fields[path.emplace_back(field)].type;
        }
        if (!part->is(ir::TypeKind::Record) || names.size() == 1)
            accessors.push_back({path, function, gives_place, gives_place});
    };
    if (is_eigen(record, {"Matrix", "Array", "PlainObjectBase", "DenseStorage"})) {
        const auto within = [&](std::vector<StringRef> names) {
            if (record->getName() != "DenseStorage") names.insert(names.begin(), "m_storage");
            return names;
        };
        add(within({"buffer"}), "adjoin::buffer", true);
        add(within({"m_data", "array"}), "adjoin::elements", true);
        add(within({"m_rows"}), ".rows()", false);
        add(within({"m_cols"}), ".cols()", false);
    }
    if (is_eigen(record, {"Map", "Ref"}) && !path_to(lowered, "m_rows").empty()) {
        add({"m_data"}, "adjoin::data_of", false);
        add({"m_rows", "m_value"}, ".rows()", false);
        add({"m_cols", "m_value"}, ".cols()", false);
        add({"m_stride", "m_outer", "m_value"}, ".outerStride()", false);
        add({"m_stride", "m_inner", "m_value"}, ".innerStride()", false);
    }
    if (is_eigen(record, {"Quaternion"})) add({"m_coeffs"}, ".coeffs()", true);
    if (is_eigen(record, {"Transform"})) add({"m_matrix"}, ".matrix()", true);
    return accessors;
}

std::string with_eigen_names(std::string text) {
    static const llvm::Regex usual("Eigen::Matrix<(double|float|int), (-1|[1-4]), (-1|[1-4])>");
    std::string result;
    for (llvm::SmallVector<StringRef> parts; usual.match(text, &parts);) {
        const auto start = static_cast<std::size_t>(parts[0].data() - text.data());
        const std::string rows = parts[2] == "-1" ? "X" : parts[2].str();
        const std::string columns = parts[3] == "-1" ? "X" : parts[3].str();
        const std::string name = rows == columns  ? (rows == "1" ? "" : "Matrix" + rows)
                                 : columns == "1" ? "Vector" + rows
                                 : rows == "1"    ? "RowVector" + columns
                                                  : "";
        result += text.substr(0, start) + (name.empty() ? parts[0].str() : "Eigen::" + name + parts[1].front());
        text.erase(0, start + parts[0].size());
    }
    return result + text;
}

}  // namespace adjoin::front
