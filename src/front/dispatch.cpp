// Note [Calls with known targets]
// A pointer to a function is a number, and an object with virtual functions holds the number of its
// class. A call through either goes to a dispatcher, which tests the number against every function
// whose address is taken, or every class that is constructed, in the code that the entry reaches.
#include <clang/AST/CXXInheritance.h>
#include <clang/Sema/Sema.h>

#include "front/library.h"
#include "front/lowering.h"

namespace adjoin::front {
namespace {

using namespace clang;
using ir::Opcode;

template <class Item>
std::int64_t number_in(std::vector<const Item*>& items, const Item* item) {
    if (!llvm::is_contained(items, item)) items.push_back(item);
    return llvm::find(items, item) - items.begin() + 1;
}

bool is_kind_of(const CXXRecordDecl* record, const CXXRecordDecl* base) {
    return declaresSameEntity(record, base) || record->isDerivedFrom(base);
}

const CXXMethodDecl* overrider(Program& program, const Dispatcher& dispatcher, const CXXRecordDecl* record) {
    if (!is_kind_of(record, dispatcher.method->getParent())) return nullptr;
    if (isa<CXXDestructorDecl>(dispatcher.method))
        return record->isAbstract() ? nullptr : program.sema.LookupDestructor(record->getDefinition());
    const CXXMethodDecl* method = dispatcher.method->getCorrespondingMethodInClass(record);
    return method && !method->isPureVirtual() ? method : nullptr;
}

bool fits(const Program& program, const Dispatcher& dispatcher, const FunctionDecl* function) {
    const auto* wanted = dispatcher.type->castAs<FunctionProtoType>();
    const auto same = [&](QualType type, const ParmVarDecl* parameter) {
        return program.context.hasSameUnqualifiedType(type, parameter->getType());
    };
    return program.context.hasSameType(wanted->getReturnType(), function->getReturnType()) &&
           std::ranges::equal(wanted->getParamTypes(), function->parameters(), same);
}

}  // namespace

ir::Value* Program::number_of(const FunctionDecl* function) {
    return module.integer(module.types.function_number(), number_in(targets, function->getCanonicalDecl()));
}

ir::Value* Program::number_of(const CXXRecordDecl* record) {
    return module.integer(module.types.int_type(), number_in(classes, record->getDefinition()));
}

ir::Function* Program::dispatcher(Dispatcher wanted, const ir::Values& arguments, const ir::Origin* call) {
    for (const Dispatcher& known : dispatchers_)
        if (known.method == wanted.method && known.deletes == wanted.deletes &&
            (wanted.method || context.hasSameType(known.type, wanted.type)))
            return known.function;
    ir::Location hidden = *call->location;
    hidden.in_library = true;
    const std::string name = !wanted.method                   ? "call_through_pointer"
                             : wanted.deletes                 ? "delete_any"
                             : wanted.method->getIdentifier() ? "dispatch_" + wanted.method->getName().str()
                                                              : "dispatch";
    wanted.function = module.add_function(name, module.new_origin(hidden));
    for (const ir::Value* argument : arguments) module.add_argument(wanted.function->body, argument->type);
    const QualType result = wanted.type->castAs<FunctionType>()->getReturnType();
    if (!result->isVoidType() && !result->isRecordType()) wanted.function->result_types = {types.lower(result)};
    return dispatchers_.emplace_back(wanted).function;
}

void Program::request_targets() {
    const auto request = [&](const FunctionDecl* target) {
        if (const FunctionDecl* body = target ? definition(target) : nullptr) function(body);
    };
    for (const Dispatcher& each : dispatchers_) {
        if (each.method)
            for (const CXXRecordDecl* record : classes) request(overrider(*this, each, record));
        else
            for (const FunctionDecl* target : targets)
                request(fits(*this, each, target) && !is_lowered_builtin(target) ? callee_behind(target) : nullptr);
    }
}

const FunctionDecl* callee_behind(const FunctionDecl* function) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    return method && method->isLambdaStaticInvoker() ? method->getParent()->getLambdaCallOperator() : function;
}

std::vector<std::pair<const CXXRecordDecl*, std::size_t>> FunctionLowering::path_to_base(const CXXRecordDecl* record,
                                                                                         const CXXRecordDecl* base) {
    std::vector<std::pair<const CXXRecordDecl*, std::size_t>> steps;
    CXXBasePaths paths;
    if (!record->isDerivedFrom(base, paths)) return steps;
    if (std::next(paths.begin()) != paths.end())
        unsupported("a class that inherits '" + qualified_name(base) + "' twice");
    for (const CXXBasePathElement& step : paths.front()) {
        if (!type_of(program_.context.getRecordType(step.Class))->is(ir::TypeKind::Record))
            unsupported("a base of '" + qualified_name(step.Class) + "'");
        steps.emplace_back(step.Class,
                           TypeLowering::base_number(step.Class, step.Base->getType()->getAsCXXRecordDecl()));
    }
    return steps;
}

ir::Value* FunctionLowering::base_part(Value* object, const CXXRecordDecl* record, const CXXRecordDecl* base) {
    for (const auto& step : path_to_base(record, base)) object = builder_.field(object, step.second);
    return object;
}

ir::Value* FunctionLowering::whole_object(Value* part, const CXXRecordDecl* record, const CXXRecordDecl* base) {
    const auto steps = path_to_base(record, base);
    for (const auto& [derived, number] : llvm::reverse(steps)) {
        if (!part->type->element->is(ir::TypeKind::Record))
            unsupported("a cast from '" + ir::to_string(part->type->element) + "'");
        program_.types.note_downcast(part->type->element);
        ir::Op* step = builder_.emit(Opcode::Enclosing, {part},
                                     module_.types.pointer(type_of(program_.context.getRecordType(derived))));
        step->field = number;
        part = step->result();
    }
    return part;
}

/// The class numbers in an object: one in each base that starts a hierarchy.
ir::Values FunctionLowering::class_slots(Value* object, const CXXRecordDecl* record) {
    if (!object->type->element->is(ir::TypeKind::Record))
        unsupported("a virtual call on '" + qualified_name(record) + "'");
    ir::Values slots;
    for (const CXXBaseSpecifier& each : record->bases())
        if (const CXXRecordDecl* base = each.getType()->getAsCXXRecordDecl(); base->isPolymorphic())
            llvm::append_range(slots,
                               class_slots(builder_.field(object, TypeLowering::base_number(record, base)), base));
    if (slots.empty()) slots.push_back(builder_.field(object, object->type->element->fields.size() - 1));
    return slots;
}

void FunctionLowering::become(const CXXRecordDecl* record) {
    if (!record->isPolymorphic()) return;
    for (Value* address : class_slots(this_, record)) builder_.store(address, program_.number_of(record));
}

ir::Value* FunctionLowering::call_dispatcher(const Dispatcher& wanted, ir::Values arguments) {
    ir::Function* function = program_.dispatcher(wanted, arguments, builder_.origin);
    return call_lowered(function, std::move(arguments), function->name);
}

ir::Value* FunctionLowering::call_overrider(const Dispatcher& dispatcher, const CXXRecordDecl* record) {
    const CXXMethodDecl* method = overrider(program_, dispatcher, record);
    ir::Values arguments = function_->body->arguments;
    Value*& self = arguments[dispatcher.method->getReturnType()->isRecordType() ? 1 : 0];
    Value* whole = whole_object(self, record, dispatcher.method->getParent());
    self = base_part(whole, record, method->getParent());
    Value* result = call_function(method, arguments);
    if (dispatcher.deletes) builder_.emit(Opcode::Free, {whole});
    if (!result || result->type == function_->result_types.front()) return result;
    const auto to_base = [&] {
        return base_part(result, method->getReturnType()->getPointeeCXXRecordDecl(),
                         dispatcher.method->getReturnType()->getPointeeCXXRecordDecl());
    };
    return builder_.choose(builder_.binary(Opcode::Ne, result, module_.zero(result->type)), to_base,
                           [&] { return module_.zero(function_->result_types.front()); });
}

ir::Value* FunctionLowering::call_target(const FunctionDecl* target) {
    ir::Values arguments(function_->body->arguments.begin() + 1, function_->body->arguments.end());
    if (const auto math = is_lowered_builtin(target) ? math_function(target->getName()) : std::nullopt)
        return builder_.math(*math, arguments);
    if (callee_behind(target) != target) {
        // A lambda without captures never looks at its object.
        Value* closure = slot(type_of(program_.context.getRecordType(cast<CXXMethodDecl>(target)->getParent())));
        arguments.insert(arguments.begin() + (target->getReturnType()->isRecordType() ? 1 : 0), closure);
    }
    return call_function(callee_behind(target), arguments);
}

void FunctionLowering::run_dispatcher(const Dispatcher& dispatcher) {
    if (!function_->result_types.empty()) result_ = slot(function_->result_types.front());
    recover([&] {
        const ir::Values& arguments = function_->body->arguments;
        const CXXMethodDecl* method = dispatcher.method;
        Value* number =
            method ? load(class_slots(arguments[method->getReturnType()->isRecordType() ? 1 : 0], method->getParent())
                              .front())
                   : arguments.front();
        Value* is_known = module_.boolean(false);
        const auto add_case = [&](Value* candidate, const std::function<Value*()>& call_it) {
            is_known = builder_.binary(Opcode::Or, is_known, builder_.binary(Opcode::Eq, number, candidate));
            builder_.if_then(builder_.binary(Opcode::Eq, number, candidate), [&] {
                if (Value* result = call_it()) builder_.store(result_, result);
            });
        };
        for (const CXXRecordDecl* record : program_.classes)
            if (method && overrider(program_, dispatcher, record))
                add_case(program_.number_of(record), [&] { return call_overrider(dispatcher, record); });
        for (const FunctionDecl* target : program_.targets)
            if (!method && fits(program_, dispatcher, target))
                add_case(program_.number_of(target), [&] { return call_target(target); });
        if (is_known->is_constant()) unsupported("a call whose target is chosen by the caller");
        // This also keeps the number in use, so that one which comes from the caller is noticed and refused.
        builder_.emit(Opcode::Assert, {is_known})->text = quoted("the call has a target");
    });
    if (result_) function_->body->yields = {builder_.load(result_)};
}

}  // namespace adjoin::front
