#include "front/rules.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>

#include "front/eigen.h"
#include "front/library.h"
#include "front/linker.h"

namespace adjoin::front {
namespace {

using namespace clang;

[[noreturn]] void reject_rule(const Decl* where, const std::string& problem) {
    throw ir::Error(ir::ErrorCode::Rule, problem,
                    locate(where->getASTContext().getSourceManager(), where->getLocation()));
}

std::string quoted_name(const NamedDecl* declaration) { return "'" + qualified_name(declaration) + "'"; }

/// Each unit has its own copy of a static function from a header, and one rule is for all of them.
std::string rule_key(const FunctionDecl* function) {
    return function->isExternallyVisible() ? symbol_of(function)
                                           : place_of(function->getCanonicalDecl()) + identity_of(function);
}

/// The user's specialisations of one of the runtime's templates, in order.
std::vector<const ClassTemplateSpecializationDecl*> given_for(ASTContext& context, StringRef name) {
    const auto* generic = context.getTranslationUnitDecl()
                              ->lookup(&context.Idents.get("Adjoin" + name.str()))
                              .find_first<ClassTemplateDecl>();
    std::vector<const ClassTemplateSpecializationDecl*> all;
    if (generic)
        llvm::copy_if(generic->specializations(), std::back_inserter(all),
                      [](const ClassTemplateSpecializationDecl* each) { return each->isExplicitSpecialization(); });
    return all;
}

const FunctionDecl* function_argument(const ClassTemplateSpecializationDecl* instance, unsigned position,
                                      const Decl* where) {
    const TemplateArgument& argument = instance->getTemplateArgs()[position];
    const auto* function =
        argument.getKind() == TemplateArgument::Declaration ? dyn_cast<FunctionDecl>(argument.getAsDecl()) : nullptr;
    if (!function) reject_rule(where, "a rule, and what it is for, must be functions");
    return function;
}

const ClassTemplateSpecializationDecl* first_base(const CXXRecordDecl* record) {
    return cast<ClassTemplateSpecializationDecl>(record->bases_begin()->getType()->getAsCXXRecordDecl());
}

bool is_plain_number(QualType type) {
    return type->isSpecificBuiltinType(BuiltinType::Double) || type->isSpecificBuiltinType(BuiltinType::Float);
}

/// See Note [Flat form] in the runtime.
bool has_flat_form(QualType type) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (!record) return is_plain_number(type);
    if (is_eigen(record, {"Matrix", "Array"})) return is_plain_number(element_of(record));
    const bool is_usual_vector =
        is_standard(record, "vector") && is_standard(type_arguments(record)[1]->getAsCXXRecordDecl(), "allocator");
    return (is_usual_vector || is_standard(record, "array")) && has_flat_form(element_of(record));
}

bool may_have_derivative(QualType parameter) {
    return parameter->isPointerType() ? is_plain_number(parameter->getPointeeType())
                                      : has_flat_form(parameter.getNonReferenceType());
}

bool is_written_through(QualType parameter) {
    return !parameter->getPointeeType().isNull() && !parameter->getPointeeType().isConstQualified();
}

/// The type of its adjoint or its tangent.
QualType added_type(const ASTContext& context, QualType parameter) {
    return parameter->isPointerType()
               ? context.getPointerType(parameter->getPointeeType().getUnqualifiedType())
               : context.getLValueReferenceType(parameter.getNonReferenceType().getUnqualifiedType());
}

void check_ruled_function(const FunctionDecl* function, const Decl* where, bool marks_result) {
    const std::string name = quoted_name(function);
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (!function->getIdentifier() || function->isVariadic() || (method && method->isVirtual()))
        reject_rule(where, name + " can have no rule: it is an operator, virtual or variadic");
    if (marks_result && function->isDefined()) return;
    const QualType result = function->getReturnType();
    if (!result->isVoidType() && !result->isIntegralOrEnumerationType() && !has_flat_form(result))
        reject_rule(where, name +
                               " can have no rule: its result is not an integer, a float, a double, or a vector, "
                               "an array or a matrix of those");
    const std::vector<QualType> types = parameter_types(function);
    constexpr std::size_t most_parameters = 64;
    if (types.size() > most_parameters) reject_rule(where, name + " can have no rule: it has over 64 parameters");
    for (const QualType type : types) {
        const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
        if (type->isRValueReferenceType() || is_standard(record, "span") || is_eigen(record, {"Ref", "Map", "Block"}))
            reject_rule(where, name + " can have no rule: a parameter is a view or an rvalue reference");
    }
}

/// Checks one rule against the contract for its kind, and finds the parameters for which it has derivatives.
class RuleSignature {
public:
    RuleSignature(const FunctionDecl* function, const FunctionDecl* rule, bool is_reverse)
        : context_(function->getASTContext()),
          function_(function),
          rule_(rule),
          is_reverse_(is_reverse),
          types_(parameter_types(function)),
          result_(function->getReturnType().getUnqualifiedType()) {}

    std::uint64_t check() const {
        if (const auto* method = dyn_cast<CXXMethodDecl>(rule_); method && method->isInstance())
            fail(rule_, "it is a method");
        if (!rule_->getReturnType()->isVoidType() && !context_.hasSameUnqualifiedType(rule_->getReturnType(), result_))
            fail(rule_, "its result is of another type");
        const std::size_t last = has_flat_form(result_) ? 1 : 0;
        if (rule_->getNumParams() < types_.size() + last) fail(rule_, "it has too few parameters");
        for (std::size_t i = 0; i < types_.size(); ++i) expect(rule_->parameters()[i], types_[i], false);
        // A seed that could be written is more likely an adjoint, with the seed left out.
        if (const ParmVarDecl* seed = last > 0 ? rule_->parameters().back() : nullptr)
            expect(seed, is_reverse_ ? result_ : context_.getLValueReferenceType(result_),
                   is_reverse_ && !is_written_through(seed->getType()));
        const ArrayRef<ParmVarDecl*> added = rule_->parameters().drop_front(types_.size()).drop_back(last);
        const std::vector<std::size_t> positions = positions_of(added);
        std::uint64_t mask = 0;
        for (std::size_t i = 0; i < added.size(); ++i) {
            const QualType type = types_[positions[i]];
            expect(added[i], added_type(context_, type), !is_reverse_ && !is_written_through(type));
            mask |= std::uint64_t(1) << positions[i];
        }
        for (const std::size_t i : candidates())
            if (is_written_through(types_[i]) && !llvm::is_contained(positions, i))
                fail(rule_, "it has no '" + added_name(i) + "', which an output needs");
        return mask;
    }

private:
    std::string own_name(std::size_t position) const {
        const std::size_t first = types_.size() - function_->getNumParams();
        const ParmVarDecl* named = position < rule_->getNumParams() ? rule_->getParamDecl(position) : nullptr;
        if ((!named || named->getName().empty()) && position >= first)
            named = function_->getParamDecl(position - first);
        return named && !named->getName().empty() ? named->getName().str() : "p" + std::to_string(position + 1);
    }
    std::string added_name(std::size_t position) const { return (is_reverse_ ? "d_" : "dot_") + own_name(position); }
    std::string spell(QualType type) const { return type.getAsString(context_.getPrintingPolicy()); }

    std::vector<std::size_t> candidates() const {
        std::vector<std::size_t> all;
        for (std::size_t i = 0; i < types_.size(); ++i)
            if (may_have_derivative(types_[i])) all.push_back(i);
        return all;
    }

    /// Names are needed only to leave a parameter out, but once one is used, all must be right.
    std::vector<std::size_t> positions_of(ArrayRef<ParmVarDecl*> added) const {
        const auto position_of = [&](const ParmVarDecl* parameter) {
            std::size_t i = 0;
            while (i < types_.size() && parameter->getName() != added_name(i)) ++i;
            return i;
        };
        if (added.size() == candidates().size() &&
            llvm::all_of(added, [&](const ParmVarDecl* each) { return position_of(each) == types_.size(); }))
            return candidates();
        std::vector<std::size_t> positions;
        for (const ParmVarDecl* parameter : added) {
            const std::size_t at = position_of(parameter);
            const std::string name = "'" + parameter->getName().str() + "'";
            if (at == types_.size()) fail(parameter, name + " is not named after a parameter");
            if (!may_have_derivative(types_[at]))
                fail(parameter, "a rule gives no derivative for a '" + spell(types_[at]) + "'");
            if (!positions.empty() && at <= positions.back()) fail(parameter, name + " is out of order");
            positions.push_back(at);
        }
        return positions;
    }

    /// What is only read may be taken by value, or as constant.
    void expect(const ParmVarDecl* parameter, QualType wanted, bool is_only_read) const {
        const auto bare = [&](QualType type) {
            return type->isPointerType() ? added_type(context_, type) : type.getNonReferenceType();
        };
        const QualType given = parameter->getType();
        if (is_only_read && !given->isRValueReferenceType() ? context_.hasSameUnqualifiedType(bare(given), bare(wanted))
                                                            : context_.hasSameUnqualifiedType(given, wanted))
            return;
        fail(parameter, "this is a '" + spell(given) + "', not a '" + spell(wanted) + "'");
    }

    [[noreturn]] void fail(const Decl* where, const std::string& problem) const {
        std::vector<std::string> all;
        for (std::size_t i = 0; i < types_.size(); ++i) all.push_back(spell(types_[i]) + " " + own_name(i));
        for (const std::size_t i : candidates())
            all.push_back(spell(added_type(context_, types_[i])) + " " + added_name(i));
        if (has_flat_form(result_)) all.push_back(spell(result_) + (is_reverse_ ? " seed" : "& dot_result"));
        reject_rule(where, quoted_name(rule_) + " is not a " + (is_reverse_ ? "vjp" : "jvp") + " of " +
                               quoted_name(function_) + ": " + problem + "; a full one is `" + spell(result_) + " " +
                               rule_->getNameAsString() + "(" + llvm::join(all, ", ") + ")`");
    }

    const ASTContext& context_;
    const FunctionDecl *function_, *rule_;
    bool is_reverse_;
    std::vector<QualType> types_;
    QualType result_;
};

void mark_as_constant(Rule& rule) {
    const std::vector<QualType> types = parameter_types(rule.function);
    rule.marks_result = rule.function->getReturnType()->isRealFloatingType() && llvm::none_of(types, [](QualType type) {
                            return is_written_through(type) && holds_floats(type);
                        });
    for (std::size_t i = 0; i < std::min<std::size_t>(types.size(), 64); ++i)
        if (may_have_derivative(types[i])) rule.mask |= std::uint64_t(1) << i;
}

}  // namespace

void Rules::read(ASTContext& context) {
    std::set<const Decl*> with_sizes;
    for (const ClassTemplateSpecializationDecl* given : given_for(context, "Sizes"))
        with_sizes.insert(function_argument(given, 0, given)->getCanonicalDecl());
    std::map<std::string, Rule> found;
    for (const StringRef kind : {"Vjp", "Jvp", "Constant"})
        for (const ClassTemplateSpecializationDecl* given : given_for(context, kind)) {
            Rule rule = {function_argument(given, 0, given), context.getRecordType(first_base(first_base(given)))};
            if (kind == "Constant") mark_as_constant(rule);
            check_ruled_function(rule.function, given, rule.marks_result);
            if (kind != "Constant")
                rule.mask =
                    RuleSignature(rule.function, function_argument(first_base(given), 1, given), kind == "Vjp").check();
            rule.lacks_sizes = !with_sizes.contains(rule.function->getCanonicalDecl()) &&
                               llvm::any_of(parameter_types(rule.function), [](QualType type) {
                                   return type->isPointerType() && !type->isFunctionPointerType();
                               });
            if (!rule.marks_result) require_sizes(rule);
            const auto [earlier, is_new] = found.emplace(rule_key(rule.function), rule);
            if (!is_new && kind == "Constant")
                reject_rule(given, quoted_name(rule.function) + " has a rule, and is marked as having no derivative");
            if (earlier->second.mask != rule.mask)
                reject_rule(given, "the vjp and the jvp of " + quoted_name(rule.function) +
                                       " have derivatives for different parameters");
        }
    by_symbol_.merge(found);
}

const Rule* Rules::of(const FunctionDecl* function) const {
    const auto has_same_name = [&](const auto& entry) {
        return entry.second.function->getName() == function->getName();
    };
    if (!function || !function->getIdentifier() || llvm::none_of(by_symbol_, has_same_name)) return nullptr;
    const auto found = by_symbol_.find(rule_key(function));
    return found == by_symbol_.end() ? nullptr : &found->second;
}

void require_sizes(const Rule& rule) {
    if (rule.lacks_sizes)
        reject_rule(rule.function, quoted_name(rule.function) + " takes pointers, so its rule needs ADJOIN_SIZES");
}

std::vector<QualType> parameter_types(const FunctionDecl* function) {
    std::vector<QualType> types;
    if (const auto* method = dyn_cast<CXXMethodDecl>(function); method && method->isInstance())
        types.push_back(function->getASTContext().getLValueReferenceType(method->getFunctionObjectParameterType()));
    for (const ParmVarDecl* parameter : function->parameters())
        types.push_back(parameter->getType().getUnqualifiedType());
    return types;
}

std::string address_text(const FunctionDecl* function, const std::string& name) {
    const ASTContext& context = function->getASTContext();
    const auto namesakes = function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName());
    if (namesakes.isSingleResult() && !function->getPrimaryTemplate()) return "&" + name;
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    const QualType pointer =
        method && method->isInstance()
            ? context.getMemberPointerType(function->getType(), method->getParent()->getTypeForDecl())
            : context.getPointerType(function->getType());
    return "static_cast<" + pointer.getCanonicalType().getAsString(policy_of(context)) + ">(&" + name + ")";
}

bool is_in_runtime(const FunctionDecl* function, StringRef name) {
    return function->getIdentifier() && name.ends_with(function->getName()) &&
           function->getQualifiedNameAsString() == "adjoin::" + name.str();
}

}  // namespace adjoin::front
