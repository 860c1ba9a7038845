// Note [Exceptions are flags]
// An exception normally leaves generated code as it is, and the arena frees the memory. But an operation is
// *protected* if a handler, or a destructor of the user's that does something, waits for it. There the exception is
// caught on the spot and kept by the runtime, and a flag skips everything but the `finally` regions. A function that is
// called from a protected place returns the flag. Where the protection ends, the exception is thrown again.
#include "front/unwind.h"

#include <algorithm>
#include <set>
#include <utility>

#include "ir/clone.h"

namespace adjoin::front {
namespace {

using namespace ir;
using Functions = std::set<const Function*>;

/// The functions that hold, or call one that holds, an operation that satisfies the predicate.
template <class Predicate>
Functions functions_with(const Module& module, const Predicate& is_wanted) {
    Functions found;
    for (std::size_t known = 1; known != found.size();) {
        known = found.size();
        for (const Function* function : module.functions)
            walk(function->body, [&](const Op* op) {
                if (is_wanted(op) || found.contains(op->callee)) found.insert(function);
            });
    }
    return found;
}

bool may_outlast_the_call(const Op* op) {
    if (op->is(Opcode::Store)) return !base_of(op->operands[0])->defined_by(Opcode::Slot);
    return op->is(Opcode::Unsupported) || (op->is(Opcode::Foreign) && !op->text.starts_with("adjoin::"));
}

/// Follows, in the order of the source, which handlers and destructors are waiting.
class Protection {
public:
    explicit Protection(const Module& module) {
        const Functions effectful = functions_with(module, may_outlast_the_call);
        const Functions destroying = functions_with(module, [&](const Op* op) {
            return op->callee && op->callee->origin->location->in_destructor && effectful.contains(op->callee);
        });
        walk(module, [&](Op* op) {
            if (!op->is(Opcode::Finally)) return;
            walk(op, [&](const Op* nested) {
                const Function* callee = nested->callee;
                if (op->catches || destroying.contains(callee) ||
                    (effectful.contains(callee) && callee->origin->location->in_destructor))
                    watched_.insert(op->operands[0]);
            });
        });
    }

    void start_function() { waiting_.clear(); }
    void pass(const Op* op) {
        if (op->is(Opcode::Store) && watched_.contains(op->operands[0])) waiting_.insert(op->operands[0]);
        if (op->is(Opcode::Finally)) waiting_.erase(op->operands[0]);
    }
    bool holds() const { return !waiting_.empty(); }

private:
    std::set<const Value*> watched_, waiting_;
};

/// The functions that may throw and are called from a protected place.
Functions find_flagged(const Module& module, Protection& protection) {
    const Functions throwing = functions_with(module, [](const Op* op) { return op->may_throw; });
    Functions flagged;
    for (std::size_t known = 1; known != flagged.size();) {
        known = flagged.size();
        for (const Function* function : module.functions) {
            protection.start_function();
            walk(function->body, [&](const Op* op) {
                protection.pass(op);
                if (throwing.contains(op->callee) && (protection.holds() || flagged.contains(function)))
                    flagged.insert(op->callee);
            });
        }
    }
    return flagged;
}

class Unwinder {
public:
    Unwinder(Module& module, Function* function, Protection& protection, const Functions& flagged)
        : module_(module),
          function_(function),
          protection_(protection),
          flagged_(flagged),
          thrown_(Builder(module, module.new_block(), function->origin).slot(module.types.boolean())) {}

    void run() {
        Block* body = function_->body;
        thrown_->hint = "thrown";
        thrown_->op->zeroed = true;
        protection_.start_function();
        const bool is_pending = rewrite(body);
        Builder builder(module_, body, function_->origin);
        if (flagged_.contains(function_)) {
            body->yields.push_back(builder.load(thrown_));
            function_->result_types.push_back(module_.types.boolean());
        } else if (is_pending) {
            release(builder);
        }
        prepend(body, thrown_->op);
    }

private:
    static void prepend(Block* block, Op* op) {
        op->parent = block;
        block->ops.insert(block->ops.begin(), op);
    }

    bool is_protected() const { return protection_.holds() || flagged_.contains(function_); }
    void set_thrown(const Builder& builder, bool truth) const { builder.store(thrown_, module_.boolean(truth)); }

    void release(Builder& builder) const {
        builder.if_then(builder.load(thrown_),
                        [&] { builder.emit(Opcode::Foreign, {})->text = "adjoin::exceptions().release()"; });
        set_thrown(builder, false);
    }

    /// A value as it is seen from outside the skippable run that defines it.
    void expose(Value*& value) {
        value = resolve(value);
        if (!skippable_.contains(value->block())) return;
        Value*& exposed = exposed_[value];
        if (!exposed) {
            Op* guard = value->block()->owner;
            guard->regions[0]->yields.push_back(value);
            guard->regions[1]->yields.push_back(module_.undefined(value->type));
            exposed = module_.add_result(guard, value->type, value->name);
        }
        value = exposed;
    }

    void skip_if_thrown(const Builder& builder, Block* run) {
        builder.structured(Opcode::If, {builder.invert(builder.load(thrown_))}, {run, module_.new_block()});
        skippable_.insert(run);
    }

    /// The flag is clear as a block starts. Each of these says whether it may be set afterwards.
    bool rewrite(Block* block) {
        Builder outer(module_, block);
        Block* run = nullptr;
        const auto end_run = [&] {
            if (run) skip_if_thrown(outer, std::exchange(run, nullptr));
        };
        bool is_pending = false;
        for (Op* op : std::exchange(block->ops, {})) {
            if (!run) outer.origin = op->origin;
            if (op->is(Opcode::Finally)) end_run();
            std::ranges::for_each(op->operands, [&](Value*& value) { expose(value); });
            protection_.pass(op);
            if (op->is(Opcode::Slot)) {
                outer.append(op);
            } else if (op->is(Opcode::Finally)) {
                is_pending = rewrite_finally(outer, op, is_pending);
            } else {
                if (is_pending && !run) run = module_.new_block();
                Builder builder(module_, run ? run : block, op->origin);
                if (!rewrite_op(builder, op)) continue;
                end_run();
                is_pending = true;
            }
            if (is_pending && !run && !is_protected()) release(outer);
            is_pending = is_pending && (run || is_protected());
        }
        end_run();
        std::ranges::for_each(block->yields, [&](Value*& value) { expose(value); });
        return is_pending;
    }

    bool rewrite_finally(Builder& builder, const Op* op, bool is_pending) {
        Block* body = op->body();
        Value* was_thrown = is_pending ? builder.load(thrown_) : module_.boolean(false);
        body->arguments.front()->replacement = was_thrown;
        const bool raises = rewrite(body);
        builder.if_then(builder.load(op->operands[0]), [&] {
            builder.store(op->operands[0], module_.boolean(false));
            if (is_pending) set_thrown(builder, false);
            for (Op* nested : body->ops) builder.append(nested);
            if (is_pending)
                builder.store(thrown_, builder.binary(Opcode::Or, builder.load(thrown_), body->yields.front()));
        });
        return is_pending || raises;
    }

    bool rewrite_op(Builder& builder, Op* op) {
        if (op->may_throw && is_protected()) {
            catch_at(builder, op);
            return true;
        }
        builder.append(op);
        if (flagged_.contains(op->callee)) {
            builder.store(thrown_, module_.add_result(op, module_.types.boolean()));
            return true;
        }
        bool raises = false;
        for (Block* region : op->regions) raises = rewrite(region) || raises;
        if (raises && op->is_loop()) stop_if_thrown(op);
        return raises;
    }

    void stop_if_thrown(const Op* loop) {
        Block* body = loop->body();
        const Builder builder(module_, body, loop->origin);
        if (loop->is(Opcode::While)) {
            body->yields.front() = builder.select(builder.load(thrown_), module_.boolean(false), body->yields.front());
            // Saying that the flag is clear as an iteration starts keeps it from being carried.
            set_thrown(builder, false);
            std::ranges::rotate(body->ops, body->ops.end() - 1);
            return;
        }
        Block* run = module_.new_block();
        for (Op* op : std::exchange(body->ops, {})) Builder(module_, run).append(op);
        skip_if_thrown(builder, run);
    }

    void raise(const Builder& builder, Values operands, const std::string& object) const {
        operands.insert(operands.begin(), held_exceptions(builder));
        Op* op = builder.emit(Opcode::Foreign, std::move(operands));
        op->text = static_cast<char>(Hole::WrittenObject) + (".raise(" + object + ")");
        op->callee_name = "throw";
        op->error = ErrorCode::OpaqueCall;
        set_thrown(builder, true);
    }

    void catch_at(Builder& builder, Op* op) const {
        const std::string keyword = "throw ";
        if (op->is(Opcode::CheckIndex)) {
            builder.if_then(builder.binary(Opcode::Ge, op->operands[0], op->operands[1]),
                            [&] { raise(builder, {}, "adjoin::bad_index()"); });
        } else if (op->text.starts_with(keyword) && !op->runs_user_code) {
            raise(builder, op->operands, op->text.substr(keyword.size()));
        } else {
            op->catches = true;
            builder.append(op);
            builder.store(thrown_, module_.add_result(op, module_.types.boolean()));
        }
    }

    Module& module_;
    Function* function_;
    Protection& protection_;
    const Functions& flagged_;
    Value* thrown_;
    std::set<const Block*> skippable_;
    std::map<const Value*, Value*> exposed_;
};

/// The user's code may throw anything that it has been given, so what a handler reads may then come from anywhere.
void widen_handlers(const Module& module) {
    bool catches_user_code = false;
    walk(module, [&](const Op* op) { catches_user_code = catches_user_code || (op->catches && op->runs_user_code); });
    walk(module, [&](Op* op) {
        if (op->callee_name == "catch" && reaches_float(op->result()->type)) op->runs_user_code = catches_user_code;
    });
}

}  // namespace

Value* held_exceptions(const Builder& builder) {
    Types& types = builder.module.types;
    Op* global = builder.emit(Opcode::Global, {}, types.pointer(types.runtime_class("adjoin::Exceptions")));
    global->text = "adjoin::exceptions()";
    return global->result();
}

void unwind(Module& module) {
    Protection protection(module);
    const Functions flagged = find_flagged(module, protection);
    if (flagged.contains(module.entry.function)) {
        module.entry.function = clone_function(module, *module.entry.function);
        protection = Protection(module);
    }
    for (Function* function : module.functions) Unwinder(module, function, protection, flagged).run();
    widen_handlers(module);
}

}  // namespace adjoin::front
