// Lowers the lives of objects: storage, initialisation, copies and destruction.
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

#include <utility>

#include "front/library.h"
#include "front/lowering.h"

namespace adjoin::front {

using namespace clang;
using ir::Opcode;
using ir::TypeKind;

ir::Value* FunctionLowering::slot(const ir::Type* type, const std::string& name) {
    return ir::Builder(module_, slot_block_, builder_.origin).slot(type, name);
}

ir::Value* FunctionLowering::materialize(const Expr* expression, std::vector<Cleanup>& owner) {
    const QualType type = expression->getType();
    Value* address = slot(type_of(type));
    initialize(address, expression);
    if (type.isDestructedType() != QualType::DK_none) owner.push_back({address, type, arm_flag()});
    return address;
}

void FunctionLowering::initialize(Value* address, const Expr* initializer) {
    Value* value = evaluate(initializer, address);
    // A glvalue initialises a reference, which holds its address.
    if (initializer->isGLValue() || value != address) assign(address, value);
}

void FunctionLowering::for_each_element(std::int64_t first, std::int64_t last,
                                        const std::function<void(Value*)>& visit) {
    constexpr std::int64_t most_unrolled = 9;
    const ir::Type* type = module_.types.int_type();
    if (last - first <= most_unrolled) {
        for (std::int64_t i = first; i < last; ++i) visit(module_.integer(type, i));
        return;
    }
    builder_.for_each(module_.integer(type, first), module_.integer(type, last), [&](Value* i) {
        ir::Block* outer_slots = std::exchange(slot_block_, builder_.block);
        full_expression([&] { visit(i); });
        slot_block_ = outer_slots;
    });
}

void FunctionLowering::for_each_part(const ir::Values& objects, const std::function<void(const ir::Values&)>& visit) {
    const ir::Type* type = objects.front()->type->element;
    const auto descend = [&](const std::function<Value*(Value*)>& step) {
        ir::Values parts;
        for (Value* object : objects) parts.push_back(step(object));
        for_each_part(parts, visit);
    };
    if (type->is(TypeKind::Array))
        for_each_element(0, type->length, [&](Value* i) {
            descend([&](Value* array) { return builder_.index(builder_.decay(array), i); });
        });
    else if (type->is(TypeKind::Record))
        for (std::size_t i = 0; i < type->fields.size(); ++i)
            descend([&](Value* record) { return builder_.field(record, i); });
    else
        visit(objects);
}

void FunctionLowering::copy(Value* destination, Value* source) {
    for_each_part({destination, source}, [&](const ir::Values& parts) {
        if (parts[0]->type->element->is(TypeKind::Opaque))
            call_runtime("construct", parts[0], parts[1]);
        else
            assign(parts[0], load(parts[1]));
    });
}

void FunctionLowering::clear(Value* destination) {
    for_each_part({destination}, [&](const ir::Values& parts) {
        const ir::Type* type = parts[0]->type->element;
        if (!type->is(TypeKind::Vector) && type->spelling.empty()) assign(parts[0], module_.zero(type));
    });
}

void FunctionLowering::initialize_parts(QualType type, llvm::ArrayRef<Expr*> parts, const Expr* filler,
                                        Value* destination) {
    const ir::Type* lowered = destination->type->element;
    std::vector<Cleanup> built;
    const auto build = [&](Value* address, const Expr* part) {
        initialize(address, part);
        if (part != parts.back() || filler) note_member(built, address, part);
    };
    if (lowered->is(TypeKind::Array)) {
        Value* first = builder_.decay(destination);
        std::int64_t next = 0;
        for (const Expr* part : parts) build(builder_.offset(first, next++), part);
        for_each_element(next, lowered->length, [&](Value* i) { initialize(builder_.index(first, i), filler); });
        return abandon_members(built);
    }
    if (!lowered->is(TypeKind::Record) || parts.size() != lowered->fields.size())
        unsupported("an object of type '" + program_.types.spell(type) + "'");
    for (std::size_t i = 0; i < parts.size(); ++i) {
        // In a default member initialiser, `this` is the object being built.
        Value* const outer = this_;
        if (isa<CXXDefaultInitExpr>(parts[i])) this_ = destination;
        build(builder_.field(destination, i), parts[i]);
        this_ = outer;
    }
    abandon_members(built);
}

void FunctionLowering::build_object(const Expr* expression, Value* destination) {
    if (const auto* construction = dyn_cast<CXXConstructExpr>(expression)) return construct(construction, destination);
    const QualType type = expression->getType();
    switch (expression->getStmtClass()) {
        case Stmt::ImplicitValueInitExprClass: return clear(destination);
        case Stmt::InitListExprClass: {
            const auto* list = cast<InitListExpr>(expression);
            if (list->isStringLiteralInit()) return build_object(list->getInit(0)->IgnoreParenImpCasts(), destination);
            return initialize_parts(type, list->inits(), list->getArrayFiller(), destination);
        }
        case Stmt::CXXParenListInitExprClass: {
            const auto* list = cast<CXXParenListInitExpr>(expression);
            return initialize_parts(type, list->getInitExprs(), list->getArrayFiller(), destination);
        }
        case Stmt::StringLiteralClass: {
            const auto* literal = cast<StringLiteral>(expression);
            Value* first = builder_.decay(destination);
            clear(destination);
            for (unsigned i = 0; i < literal->getLength(); ++i)
                assign(builder_.offset(first, i), module_.integer(first->type->element, literal->getCodeUnit(i)));
            return;
        }
        case Stmt::LambdaExprClass: {
            const auto* lambda = cast<LambdaExpr>(expression);
            return initialize_parts(type, {lambda->capture_init_begin(), lambda->capture_init_end()}, nullptr,
                                    destination);
        }
        case Stmt::CXXStdInitializerListExprClass: {
            Value* array = evaluate(cast<CXXStdInitializerListExpr>(expression)->getSubExpr());
            Value* length = builder_.field(destination, 1);
            assign(builder_.field(destination, 0), builder_.decay(array));
            return assign(length, module_.integer(length->type->element, array->type->element->length));
        }
        case Stmt::ArrayInitLoopExprClass: {
            const auto* loop = cast<ArrayInitLoopExpr>(expression);
            stand_ins_[loop->getCommonExpr()] = evaluate(loop->getCommonExpr()->getSourceExpr());
            return for_each_element(0, destination->type->element->length, [&](Value* i) {
                Value* outer = std::exchange(array_index_, i);
                initialize(builder_.index(builder_.decay(destination), i), loop->getSubExpr());
                array_index_ = outer;
            });
        }
        case Stmt::CXXInheritedCtorInitExprClass: {
            ir::Values arguments = function_->body->arguments;
            arguments.front() = destination;
            call_function(cast<CXXInheritedCtorInitExpr>(expression)->getConstructor(), arguments);
            return;
        }
        default: unsupported(std::string("this expression (") + expression->getStmtClassName() + ")");
    }
}

void FunctionLowering::construct(const CXXConstructExpr* construction, Value* destination) {
    const CXXConstructorDecl* constructor = construction->getConstructor();
    const ir::Type* type = destination->type->element;
    const bool makes_class = !type->is(TypeKind::Array);
    if (makes_class && is_opaque_class(constructor->getParent())) return construct_foreign(construction, destination);
    const std::string model = model_of(constructor->getParent());
    if (model.empty() && constructor->isTrivial() && constructor->isDefaultConstructor() &&
        !construction->requiresZeroInitialization())
        return;
    if (!makes_class)
        return for_each_element(0, type->length, [&](Value* i) {
            construct(construction, builder_.index(builder_.decay(destination), i));
        });
    if (type->is(TypeKind::Opaque)) unsupported("an object of type '" + type->name + "'");
    if (construction->requiresZeroInitialization()) clear(destination);
    if (constructor->isTrivial() && (model.empty() || constructor->isCopyOrMoveConstructor())) {
        if (constructor->isCopyOrMoveConstructor()) copy(destination, evaluate(construction->getArg(0)));
        return;
    }
    if (!model.empty()) {
        std::vector<const Expr*> arguments = {
            stand_in(destination, program_.context.getRecordType(constructor->getParent()))};
        arguments.insert(arguments.end(), construction->arg_begin(), construction->arg_end());
        const bool is_in_place = construction->getNumArgs() > 0 && is_tag(construction->getArg(0), "in_place_t");
        call_model(model + (is_in_place ? "_construct_in_place" : "_construct"),
                   "this constructor of " + qualified_name(constructor->getParent()), arguments, nullptr);
        return;
    }
    ir::Values arguments = {destination};
    for (const Expr* argument : construction->arguments()) arguments.push_back(evaluate(argument));
    call_function(constructor, arguments);
}

std::vector<FunctionLowering::Cleanup> FunctionLowering::initialize_members(const CXXConstructorDecl* constructor) {
    const CXXRecordDecl* record = constructor->getParent();
    if (!this_->type->element->is(TypeKind::Record))
        unsupported("an object of type '" + ir::to_string(this_->type->element) + "'");
    std::vector<Cleanup> members;
    bool has_become = constructor->isDelegatingConstructor();
    for (const CXXCtorInitializer* initializer : constructor->inits()) {
        if (initializer->isMemberInitializer() && !std::exchange(has_become, true)) become(record);
        if (initializer->isIndirectMemberInitializer()) unsupported("an anonymous struct or union");
        Value* address = this_;
        if (initializer->isMemberInitializer())
            address = builder_.field(this_, TypeLowering::field_number(initializer->getMember()));
        if (initializer->isBaseInitializer())
            address = builder_.field(
                this_, TypeLowering::base_number(record, initializer->getBaseClass()->getAsCXXRecordDecl()));
        full_expression([&] { initialize(address, initializer->getInit()); });
        note_member(members, address, initializer->getInit());
    }
    if (!has_become) become(record);
    return members;
}

void FunctionLowering::note_member(std::vector<Cleanup>& members, Value* address, const Expr* value) {
    if (value->isPRValue() && value->getType().isDestructedType() != QualType::DK_none)
        members.push_back({address, value->getType(), arm_flag()});
}

void FunctionLowering::abandon_members(const std::vector<Cleanup>& members) {
    for (const Cleanup& member : llvm::reverse(members))
        finally(member.flag, [&](Value* thrown) {
            builder_.if_then(thrown, [&] { recover([&] { destroy(member.address, member.type); }); });
            return thrown;
        });
}

void FunctionLowering::destroy(Value* address, QualType type) {
    if (has_open_length(type)) builder_.emit(Opcode::Free, {address});
    if (type.isDestructedType() == QualType::DK_none) return;
    if (const ConstantArrayType* array = program_.context.getAsConstantArrayType(type)) {
        const std::int64_t length = array->getSExtSize();
        return for_each_element(0, length, [&](Value* i) {
            destroy(builder_.index(builder_.decay(address), builder_.sub(module_.integer(i->type, length - 1), i)),
                    array->getElementType());
        });
    }
    const std::string model = model_of(type->getAsCXXRecordDecl());
    if (is_opaque_class(type->getAsCXXRecordDecl()))
        call_runtime("destroy", address, nullptr);
    else if (!model.empty())
        call_model(model + "_destroy", "this destructor", {stand_in(address, type.getUnqualifiedType())}, nullptr);
    else
        call_function(program_.sema.LookupDestructor(type->getAsCXXRecordDecl()), {address});
}

void FunctionLowering::destroy_members(const CXXRecordDecl* record) {
    if (!this_->type->element->is(TypeKind::Record))
        unsupported("an object of type '" + ir::to_string(this_->type->element) + "'");
    std::vector<QualType> parts;
    for (const CXXBaseSpecifier& base : record->bases()) parts.push_back(base.getType());
    for (const FieldDecl* member : record->fields()) parts.push_back(member->getType());
    for (std::size_t i = parts.size(); i-- > 0;) destroy(builder_.field(this_, i), parts[i]);
}

void FunctionLowering::run_cleanups(std::vector<Cleanup>& cleanups, std::size_t keep) {
    while (cleanups.size() > keep) {
        const Cleanup cleanup = cleanups.back();
        cleanups.pop_back();
        finally(cleanup.flag, [&](Value* thrown) {
            destroy(cleanup.address, cleanup.type);
            return thrown;
        });
    }
}

ir::Value* FunctionLowering::lower_new(const CXXNewExpr* creation) {
    const ir::Type* pointer = type_of(creation->getType());
    const Expr* initializer = creation->getInitializer();
    const FunctionDecl* allocator = creation->getOperatorNew();
    if (!allocator->isImplicit() && !program_.context.getSourceManager().isInSystemHeader(allocator->getLocation()))
        unsupported("a user's 'operator new'");
    if (const unsigned count = creation->getNumPlacementArgs();
        count > 0 && !is_tag(creation->getPlacementArg(0), "nothrow_t")) {
        const Expr* place = without_void_cast(creation->getPlacementArg(count - 1));
        if (creation->isArray() || type_of(place->getType()) != pointer || !place->isPRValue())
            unsupported("this placement 'new'");
        Value* address = evaluate(place);
        if (initializer) initialize(address, initializer);
        return address;
    }
    const ir::Type* size = module_.types.size_type();
    const Expr* length = creation->getArraySize().value_or(nullptr);
    Value* count = length ? builder_.cast(evaluate(length), size) : module_.integer(size, 1);
    Value* address = builder_.emit(Opcode::Alloc, {count}, pointer)->result();
    if (!initializer) return address;
    if (!length) {
        initialize(address, initializer);
        return address;
    }
    std::int64_t given = 0;
    if (const auto* list = dyn_cast<InitListExpr>(initializer)) {
        for (const Expr* part : list->inits()) initialize(builder_.offset(address, given++), part);
        initializer = list->getArrayFiller();
    }
    if (initializer)
        builder_.for_each(module_.integer(size, given), count, [&](Value* i) {
            Value* element = builder_.index(address, i);
            full_expression([&] { initialize(element, initializer); });
        });
    return address;
}

void FunctionLowering::lower_delete(const CXXDeleteExpr* deletion) {
    const QualType type = deletion->getDestroyedType();
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (const CXXDestructorDecl* destructor = record ? record->getDestructor() : nullptr;
        destructor && destructor->isVirtual() && !deletion->isArrayForm()) {
        Value* object = evaluate(deletion->getArgument());
        builder_.if_then(builder_.binary(Opcode::Ne, object, module_.zero(object->type)), [&] {
            call_dispatcher({.method = destructor, .signature = "", .deletes = true}, destructor->getType(), {object});
        });
        return;
    }

    if (isa<CXXMethodDecl>(deletion->getOperatorDelete())) unsupported("a user's 'operator delete'");
    Value* address = evaluate(deletion->getArgument());
    if (type.isDestructedType() != QualType::DK_none)
        builder_.if_then(builder_.binary(Opcode::Ne, address, module_.zero(address->type)), [&] {
            if (!deletion->isArrayForm()) return destroy(address, type);
            Value* count = builder_.emit(Opcode::CountOf, {address}, module_.types.size_type())->result();
            builder_.for_each(module_.zero(count->type), count, [&](Value* i) {
                destroy(builder_.index(address, builder_.sub(builder_.offset(count, -1), i)), type);
            });
        });
    builder_.emit(Opcode::Free, {address});
}

}  // namespace adjoin::front
