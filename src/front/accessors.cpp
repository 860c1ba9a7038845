#include "front/accessors.h"

#include <clang/AST/DeclTemplate.h>

#include "front/eigen.h"
#include "front/library.h"

namespace adjoin::front {
namespace {

using namespace clang;
using Path = std::vector<std::size_t>;

/// Finds the library's own fields of a kind, however it nests them.
void find_leaves(const ir::Type* type, ir::TypeKind kind, const Path& path, std::vector<Path>& found) {
    if (type->is(kind)) found.push_back(path);
    for (std::size_t i = 0; i < type->fields.size(); ++i) {
        Path longer = path;
        longer.push_back(i);
        find_leaves(type->fields[i].type, kind, longer, found);
    }
}

/// A tuple keeps each element as the only field of a base whose first template argument is its number.
void find_elements(const CXXRecordDecl* record, const Path& path, std::vector<ir::Accessor>& found) {
    Path longer = path;
    longer.push_back(0);
    for (const CXXBaseSpecifier& base : record->bases()) {
        if (const CXXRecordDecl* part = base.getType()->getAsCXXRecordDecl(); is_reserved(part->getName()))
            find_elements(part, longer, found);
        ++longer.back();
    }
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
    if (!instance || record->field_empty() || record->field_begin()->getType()->isReferenceType()) return;
    if (const TemplateArgument& number = instance->getTemplateArgs()[0]; number.getKind() == TemplateArgument::Integral)
        found.push_back(
            {longer, "adjoin::element<" + std::to_string(number.getAsIntegral().getZExtValue()) + ">", true});
}

}  // namespace

std::vector<ir::Accessor> accessors_of(const CXXRecordDecl* record, const ir::Type* lowered) {
    std::vector<ir::Accessor> accessors = eigen_accessors(record, lowered);
    const auto add_getter = [&](ir::TypeKind kind, const char* function) {
        std::vector<Path> paths;
        find_leaves(lowered, kind, {}, paths);
        if (paths.size() == 1) accessors.push_back({paths.front(), function, false});
    };
    if (is_standard(record, "span") || is_standard(record, "initializer_list")) {
        add_getter(ir::TypeKind::Pointer, "adjoin::data_of");
        add_getter(ir::TypeKind::Int, "std::size");
    }
    if (is_standard(record, "unique_ptr") || is_standard(record, "reference_wrapper"))
        add_getter(ir::TypeKind::Pointer, "adjoin::pointer_in");
    if (is_standard(record, "tuple")) find_elements(record, {}, accessors);
    if (model_of(record) == "shared") accessors = {{{0}, "adjoin::pointer_in", false}};
    if (model_of(record) == "optional") accessors = {{{0}, "adjoin::value_in", true}, {{1}, "bool", false}};
    return accessors;
}

}  // namespace adjoin::front
