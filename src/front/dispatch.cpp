// Note [Calls with known targets]
// A pointer to a function is a number, and an object with virtual functions holds the number of its
// class. A call through either goes to a dispatcher, which tests the number against every function
// whose address is taken, or every class that is constructed, in the code that the entry reaches.
#include <clang/AST/CXXInheritance.h>
#include <clang/Sema/Sema.h>

#include "front/library.h"
#include "front/lowering.h"
#include "ir/names.h"

namespace adjoin::front {
namespace {

using namespace clang;
using ir::Opcode;

/// The dispatcher's method as the unit that has `record` declares it; null if the class does not have it.
const CXXMethodDecl* own_method(const Dispatcher& dispatcher, const CXXRecordDecl* record) {
    for (const CXXMethodDecl* method : record->methods())
        if (method->isVirtual() && method->getNameAsString() == dispatcher.method->getNameAsString() &&
            symbol_of(method) == symbol_of(dispatcher.method))
            return method;
    for (const CXXBaseSpecifier& base : record->bases())
        if (const CXXMethodDecl* method = own_method(dispatcher, base.getType()->getAsCXXRecordDecl()->getDefinition()))
            return method;
    return nullptr;
}

const CXXMethodDecl* overrider(Linker& linker, const Dispatcher& dispatcher, const CXXRecordDecl* record) {
    const CXXMethodDecl* method = own_method(dispatcher, record);
    if (!method) return nullptr;
    if (isa<CXXDestructorDecl>(method))
        return record->isAbstract() ? nullptr : linker.owner(record).sema.LookupDestructor(record->getDefinition());
    method = method->getCorrespondingMethodInClass(record);
    return method && !method->isPureVirtual() ? method : nullptr;
}

std::string signature_of(ASTContext& context, QualType function) {
    std::string signature = mangled_name(context, function->castAs<FunctionType>()->getReturnType());
    if (const auto* prototype = function->getAs<FunctionProtoType>())
        for (const QualType parameter : prototype->getParamTypes())
            signature += "," + mangled_name(context, parameter.getUnqualifiedType());
    return signature;
}

bool fits(const Dispatcher& dispatcher, const FunctionDecl* function) {
    return !dispatcher.method && signature_of(function->getASTContext(), function->getType()) == dispatcher.signature;
}

template <class Item, class Key>
std::int64_t number_in(std::vector<const Item*>& items, const Item* item, const Key& key) {
    const auto found = std::ranges::find(items, key(item), key) - items.begin();
    if (found == std::ssize(items)) items.push_back(item);
    return found + 1;
}

}  // namespace

ir::Value* Linker::number_of(const FunctionDecl* function) {
    return module.integer(module.types.function_number(), number_in(targets, function, symbol_of));
}

ir::Value* Linker::number_of(const CXXRecordDecl* record) {
    const auto type_of = [&](const CXXRecordDecl* each) {
        return owner(each).types.lower(each->getASTContext().getRecordType(each));
    };
    return module.integer(module.types.int_type(), number_in<CXXRecordDecl>(classes, record->getDefinition(), type_of));
}

ir::Function* Linker::dispatcher(Dispatcher wanted, const ir::Type* result, const ir::Values& arguments,
                                 const ir::Origin* call) {
    const auto symbol = [](const Dispatcher& each) { return each.method ? symbol_of(each.method) : each.signature; };
    for (const Dispatcher& known : dispatchers)
        if (symbol(known) == symbol(wanted) && known.deletes == wanted.deletes) return known.function;
    ir::Location hidden = *call->location;
    hidden.in_library = true;
    hidden.function.clear();
    const std::string name = !wanted.method                   ? "call_through_pointer"
                             : wanted.deletes                 ? "delete_any"
                             : wanted.method->getIdentifier() ? "dispatch_" + wanted.method->getName().str()
                                                              : "dispatch";
    wanted.function = module.add_function(name, module.new_origin(hidden));
    for (const ir::Value* argument : arguments) module.add_argument(wanted.function->body, argument->type);
    if (result) wanted.function->result_types = {result};
    return dispatchers.emplace_back(wanted).function;
}

void Linker::request_targets() {
    const auto request = [&](const FunctionDecl* target) {
        if (const FunctionDecl* body = target ? owner(target).callee(target) : nullptr) owner(body).function(body);
    };
    for (const Dispatcher& each : dispatchers) {
        for (const CXXRecordDecl* record : classes) request(each.method ? overrider(*this, each, record) : nullptr);
        for (const FunctionDecl* target : targets)
            request(fits(each, target) && (!is_lowered_builtin(target) || rules.of(target)) ? callee_behind(target)
                                                                                            : nullptr);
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
    for (Value* address : class_slots(this_, record)) builder_.store(address, program_.linker.number_of(record));
}

ir::Value* FunctionLowering::call_dispatcher(Dispatcher wanted, QualType type, ir::Values arguments) {
    const QualType result = type->castAs<FunctionType>()->getReturnType();
    wanted.signature = signature_of(program_.context, type);
    wanted.returns_object = result->isRecordType();
    ir::Function* function = program_.linker.dispatcher(
        wanted, result->isVoidType() || wanted.returns_object ? nullptr : type_of(result), arguments, builder_.origin);
    return call_lowered(function, std::move(arguments), function->name);
}

ir::Value* FunctionLowering::call_overrider(const Dispatcher& dispatcher, const CXXRecordDecl* record) {
    const CXXMethodDecl* declared = own_method(dispatcher, record);
    const CXXMethodDecl* method = overrider(program_.linker, dispatcher, record);
    ir::Values arguments = function_->body->arguments;
    Value*& self = arguments[dispatcher.returns_object ? 1 : 0];
    Value* whole = whole_object(self, record, declared->getParent());
    self = base_part(whole, record, method->getParent());
    Value* result = call_function(method, arguments);
    if (dispatcher.deletes) builder_.emit(Opcode::Free, {whole});
    if (!result || result->type == function_->result_types.front()) return result;
    const auto to_base = [&] {
        return base_part(result, method->getReturnType()->getPointeeCXXRecordDecl(),
                         declared->getReturnType()->getPointeeCXXRecordDecl());
    };
    return builder_.choose(builder_.binary(Opcode::Ne, result, module_.zero(result->type)), to_base,
                           [&] { return module_.zero(function_->result_types.front()); });
}

ir::Value* FunctionLowering::call_target(const FunctionDecl* target) {
    ir::Values arguments(function_->body->arguments.begin() + 1, function_->body->arguments.end());
    if (program_.linker.rules.of(target)) return call_function(target, arguments);
    if (const auto math = is_lowered_builtin(target) ? math_function(target->getName()) : std::nullopt)
        return builder_.math(*math, arguments);
    if (is_lowered_builtin(target) && target->getName() == "free") {
        builder_.emit(Opcode::Free, arguments);
        return nullptr;
    }
    if (is_foreign(target)) return call_by_name(target, arguments);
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
            method ? load(class_slots(arguments[dispatcher.returns_object ? 1 : 0], method->getParent()).front())
                   : arguments.front();
        Value* is_known = module_.boolean(false);
        // Each case is lowered in the unit that knows its class or its function.
        const auto add_case = [&](const auto* chosen, const std::function<Value*(FunctionLowering&)>& call_it) {
            Value* matches = builder_.binary(Opcode::Eq, number, program_.linker.number_of(chosen));
            is_known = builder_.binary(Opcode::Or, is_known, matches);
            builder_.if_then(matches, [&] {
                FunctionLowering there(program_.linker.owner(chosen), nullptr, function_);
                there.builder_.block = builder_.block;
                if (Value* result = call_it(there)) builder_.store(result_, result);
            });
        };
        for (const CXXRecordDecl* record : program_.linker.classes)
            if (method && overrider(program_.linker, dispatcher, record))
                add_case(record, [&](FunctionLowering& there) { return there.call_overrider(dispatcher, record); });
        for (const FunctionDecl* target : program_.linker.targets)
            if (fits(dispatcher, target))
                add_case(target, [&](FunctionLowering& there) { return there.call_target(target); });
        if (is_known->is_constant()) unsupported("a call whose target is chosen by the caller");
        // This also keeps the number in use, so that one which comes from the caller is noticed and refused.
        builder_.emit(Opcode::Assert, {is_known})->text = ir::string_literal("the call has a target");
    });
    if (result_) function_->body->yields = {builder_.load(result_)};
}

}  // namespace adjoin::front
