// Clang's types as IR types, and their spelling in generated code.
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>
#include <cstring>

#include "front/accessors.h"
#include "front/library.h"
#include "front/program.h"

namespace adjoin::front {
namespace {

using namespace clang;

PrintingPolicy policy_of(const ASTContext& context) {
    PrintingPolicy policy(context.getLangOpts());
    policy.SuppressUnwrittenScope = true;
    policy.SuppressTagKeyword = true;
    return policy;
}

bool is_nameable(QualType type) {
    while (!type->getPointeeType().isNull() || type->isArrayType())
        type = type->isArrayType() ? type->castAsArrayTypeUnsafe()->getElementType() : type->getPointeeType();
    const TagDecl* tag = type->getAsTagDecl();
    return tag ? front::is_nameable(tag) : !type->isFunctionType();
}

bool is_plain(const CXXRecordDecl* record);

bool is_plain_part(QualType type) {
    const CXXRecordDecl* part = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (type->isReferenceType() || type.isConstQualified()) return false;
    return !part || (is_plain(part) && (is_from_library(part) ||
                                        (!part->hasUserDeclaredConstructor() && !part->hasInClassInitializer())));
}

/// Whether `T{}`, moving it and dropping it run none of the user's code.
bool is_plain(const CXXRecordDecl* record) {
    if (!record || is_vector(record)) return true;
    if (record->isTriviallyCopyable()) return true;
    if (is_standard(record, "pair") || is_standard(record, "tuple"))
        return llvm::all_of(type_arguments(record), is_plain_part);
    if (record->hasUserDeclaredConstructor() || record->hasUserDeclaredDestructor() || record->hasInClassInitializer())
        return false;
    return std::ranges::all_of(record->bases(),
                               [](const CXXBaseSpecifier& base) { return is_plain_part(base.getType()); }) &&
           std::all_of(record->field_begin(), record->field_end(),
                       [](const FieldDecl* field) { return is_plain_part(field->getType()); });
}

}  // namespace

bool mentions_const(QualType type) {
    type = type.getCanonicalType();
    if (type.isConstQualified()) return true;
    if (type->isArrayType()) return mentions_const(type->castAsArrayTypeUnsafe()->getElementType());
    return !type->getPointeeType().isNull() && mentions_const(type->getPointeeType());
}

bool has_const_in_vector(QualType type) {
    if (type->isArrayType()) return has_const_in_vector(type->castAsArrayTypeUnsafe()->getElementType());
    if (!type->getPointeeType().isNull()) return has_const_in_vector(type->getPointeeType());
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    return is_vector(record) && (mentions_const(element_of(record)) || has_const_in_vector(element_of(record)));
}

bool is_nameable(const NamedDecl* declaration) {
    const auto* tag = dyn_cast<TagDecl>(declaration);
    if (!declaration->getIdentifier() && !(tag && tag->getTypedefNameForAnonDecl())) return false;
    if (declaration->getAccess() == AS_private || declaration->getAccess() == AS_protected) return false;
    if (declaration->getParentFunctionOrMethod() || qualified_name(declaration).starts_with("adjoin_model::"))
        return false;
    if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
        for (const TemplateArgument& argument : instance->getTemplateArgs().asArray())
            if (argument.getKind() == TemplateArgument::Type && !is_nameable(argument.getAsType())) return false;
    const auto* outer = dyn_cast<TagDecl>(declaration->getDeclContext());
    return !outer || is_nameable(outer);
}

std::string qualified_name(const NamedDecl* declaration) {
    std::string name;
    llvm::raw_string_ostream stream(name);
    declaration->printQualifiedName(stream, policy_of(declaration->getASTContext()));
    return name;
}

std::string name_hint(const NamedDecl* declaration) {
    const SourceManager& sources = declaration->getASTContext().getSourceManager();
    if (!declaration->getIdentifier() || sources.isInSystemHeader(declaration->getLocation())) return "";
    return is_reserved(declaration->getName()) ? "" : declaration->getName().str();
}

std::string TypeLowering::spell(QualType type, const std::string& name) const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    TypeName::getFullyQualifiedType(type.getCanonicalType(), context_).print(stream, policy_of(context_), name);
    return text;
}

std::string TypeLowering::global_spelling(QualType type) const {
    type = type.getUnqualifiedType();
    if (!context_.getFILEType().isNull() && context_.hasSameType(type, context_.getFILEType())) return "std::FILE";
    std::string text = spell(type);
    for (const auto& [full, usual] :
         {std::pair("std::basic_string<char>", "std::string"), {"std::basic_ostream<char>", "std::ostream"}})
        for (std::size_t at = text.find(full); at != std::string::npos; at = text.find(full))
            text.replace(at, std::strlen(full), usual);
    const TagDecl* tag = type->getAsTagDecl();
    if (is_from_library(tag) && is_reserved(tag->getName())) return "";
    return text.starts_with("std::") ? text : "::" + text;
}

void TypeLowering::name_through(const CXXRecordDecl* owner, QualType type) {
    const ir::Type* lowered = lower(type.getNonReferenceType());
    const ir::Type* scope = lower(context_.getRecordType(owner));
    if (!lowered->is(ir::TypeKind::Opaque) || !lowered->spelling.empty() || scope->spelling.empty()) return;
    for (const Decl* member : owner->decls()) {
        const auto* alias = dyn_cast<TypedefNameDecl>(member);
        if (!alias || alias->getAccess() != AS_public || is_reserved(alias->getName()) ||
            lower(alias->getUnderlyingType()) != lowered)
            continue;
        declared_.at(alias->getUnderlyingType().getCanonicalType().getTypePtr())->spelling =
            scope->spelling + "::" + alias->getName().str();
        return;
    }
}

void TypeLowering::name_through(const VarDecl* variable) {
    const ir::Type* lowered = lower(context_.getBaseElementType(variable->getType()));
    if (lowered->is(ir::TypeKind::Record) && lowered->spelling.empty())
        records_.at(lowered)->spelling = "adjoin::Bare<decltype(::" + qualified_name(variable) + ")>";
}

const ir::Type* TypeLowering::opaque(QualType type) {
    ir::Type*& lowered = declared_[type.getTypePtr()];
    if (lowered) return lowered;
    ir::Type* made = lowered =
        types_.declare(ir::TypeKind::Opaque, type.getUnqualifiedType().getAsString(policy_of(context_)));
    made->hides_floats = holds_floats(type);
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (!is_opaque_class(record)) return made;
    if (is_nameable(type)) made->spelling = global_spelling(type);
    if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record))
        for (const TemplateArgument& argument : instance->getTemplateArgs().asArray())
            if (argument.getKind() == TemplateArgument::Type) keep(lower(argument.getAsType()));
    return made;
}

const ir::Type* TypeLowering::lower(QualType type) {
    type = type.getCanonicalType();
    if (type.isVolatileQualified()) return types_.declare(ir::TypeKind::Opaque, type.getAsString(policy_of(context_)));
    if (type->isVoidType()) return types_.void_type();
    if (type->isBooleanType()) return types_.boolean();
    if (type->isNullPtrType()) return types_.pointer(types_.void_type());
    if (type->isFunctionType() || type->isFunctionPointerType() || type->isFunctionReferenceType())
        return types_.function_number();
    if (type->isPointerType() || type->isReferenceType()) return types_.pointer(lower(type->getPointeeType()));
    if (const ConstantArrayType* array = context_.getAsConstantArrayType(type))
        return types_.array(lower(array->getElementType()), array->getSExtSize());
    if (const CXXRecordDecl* record = type->getAsCXXRecordDecl()) return lower_record(record);
    if (const auto* enumeration = type->getAs<EnumType>()) {
        const ir::Type* underlying = lower(enumeration->getDecl()->getIntegerType());
        if (!is_nameable(enumeration->getDecl()) || !underlying->is_int()) return underlying;
        return types_.enumeration("::" + spell(type.getUnqualifiedType()), underlying->bits, underlying->is_signed);
    }
    if (type->isSpecificBuiltinType(BuiltinType::Float)) return types_.floating("float", 32);
    if (type->isSpecificBuiltinType(BuiltinType::Double)) return types_.floating("double", 64);
    if (type->isSpecificBuiltinType(BuiltinType::LongDouble)) return types_.floating("long double", 80);
    if (context_.hasSameUnqualifiedType(type, context_.getSizeType())) return types_.size_type();
    if (type->isBuiltinType() && type->isIntegerType() && context_.getIntWidth(type) <= 64)
        return types_.integer(spell(type.getUnqualifiedType()), static_cast<int>(context_.getIntWidth(type)),
                              type->isSignedIntegerType());
    return opaque(type);
}

ir::Field TypeLowering::lower_field(const FieldDecl* field) {
    const QualType type = field->getType();
    ir::Field lowered;
    lowered.name = field->getName().str();
    lowered.type = field->isBitField() ? types_.declare(ir::TypeKind::Opaque, "a bit-field") : lower(type);
    lowered.kind = type->isReferenceType() ? ir::FieldKind::Reference : ir::FieldKind::Member;
    lowered.is_public = field->getAccess() == AS_public;
    lowered.mentions_const = mentions_const(type);
    if (is_standard(cast<CXXRecordDecl>(field->getParent()), "array")) {
        lowered.kind = ir::FieldKind::ArrayElements;
        lowered.name = "elements";
    }
    const bool is_hidden_reference = type->isReferenceType() && !lowered.is_public;
    if (!lowered.name.empty() && !is_reserved(lowered.name) && is_nameable(type) && !has_const_in_vector(type) &&
        !is_hidden_reference)
        lowered.spelling = spell(type);
    return lowered;
}

/// The fields that models.inc reaches with `primitive::part`. Only a complex number has them in the user's type too.
void TypeLowering::lay_out_model(const CXXRecordDecl* record, ir::Type* lowered) {
    const std::string model = model_of(record);
    const ir::Type* element = lower(element_of(record));
    const auto add = [&](const char* name, const ir::Type* type) {
        lowered->fields.push_back({.name = name, .type = type, .spelling = ""});
    };
    lowered->is_plain = model == "complex";
    if (model == "complex") {
        lowered->fields.push_back({.name = "elements",
                                   .type = types_.array(element, 2),
                                   .kind = ir::FieldKind::ArrayElements,
                                   .spelling = element->name});
    } else if (model == "optional") {
        add("value", element);
        add("engaged", types_.boolean());
    } else {
        add("pointer", types_.pointer(element));
        add("control",
            types_.pointer(lower_record(
                find_models(context_)->lookup(&context_.Idents.get("Control")).find_first<CXXRecordDecl>())));
    }
}

const ir::Type* TypeLowering::lower_record(const CXXRecordDecl* record) {
    const QualType type = context_.getRecordType(record).getCanonicalType();
    if (is_vector(record)) return types_.vector(lower(element_of(record)));
    if (is_opaque_class(record)) return opaque(type);
    const bool has_model = !model_of(record).empty();
    if (!has_model) record = record->getDefinition();
    if (!record || record->isUnion() || (!has_model && record->getNumVBases() > 0) || record->isInvalidDecl())
        return opaque(type);
    ir::Type*& known = declared_[type.getTypePtr()];
    if (known) return known;

    const NamedDecl* named = record->getTypedefNameForAnonDecl();
    const StringRef name = (named ? named : record)->getName().ltrim('_');
    ir::Type* lowered = known =
        types_.declare(ir::TypeKind::Record, name.empty() ? (record->isLambda() ? "Lambda" : "Unnamed") : name.str());
    records_[lowered] = lowered;
    if (is_nameable(record)) lowered->spelling = global_spelling(type);
    if (has_model) {
        lay_out_model(record, lowered);
        lowered->accessors = accessors_of(record, lowered);
        return lowered;
    }
    lowered->is_plain = is_plain(record);
    for (const CXXBaseSpecifier& base : record->bases()) {
        const bool is_public = base.getAccessSpecifier() == AS_public;
        const ir::Type* part = lower(base.getType());
        lowered->fields.push_back(
            {"base", part, ir::FieldKind::Base, is_public, false, is_public ? part->spelling : ""});
    }
    for (const FieldDecl* field : record->fields()) {
        ir::Field part = lower_field(field);
        lowered->fields.push_back(std::move(part));
    }
    const auto is_polymorphic = [](const CXXBaseSpecifier& base) {
        return base.getType()->getAsCXXRecordDecl()->isPolymorphic();
    };
    if (record->isPolymorphic() && llvm::none_of(record->bases(), is_polymorphic))
        lowered->fields.push_back({.name = "class_number", .type = types_.int_type(), .spelling = ""});
    lowered->accessors = accessors_of(record, lowered);
    return lowered;
}

void TypeLowering::keep(const ir::Type* type) {
    if (type->is_pointer() && type->element->is(ir::TypeKind::Void)) keeps_void_ = true;
    if (type->element) keep(type->element);
    if (!type->is(ir::TypeKind::Record) || type->is_kept) return;
    records_.at(type)->is_kept = true;
    for (const ir::Field& field : type->fields) keep(field.type);
}

std::size_t TypeLowering::field_number(const FieldDecl* field) {
    return cast<CXXRecordDecl>(field->getParent())->getNumBases() + field->getFieldIndex();
}

std::size_t TypeLowering::base_number(const CXXRecordDecl* derived, const CXXRecordDecl* base) {
    const auto* found =
        std::find_if(derived->bases_begin(), derived->bases_end(), [&](const CXXBaseSpecifier& candidate) {
            return declaresSameEntity(candidate.getType()->getAsCXXRecordDecl(), base);
        });
    return static_cast<std::size_t>(found - derived->bases_begin());
}

}  // namespace adjoin::front
