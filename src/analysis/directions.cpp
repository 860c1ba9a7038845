#include "analysis/directions.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace adjoin::analysis {
namespace {

using namespace ir;

/// A type that is being inferred. Its parts are made as they are asked for.
struct Shape {
    const Type* type = nullptr;
    Shape* same = nullptr;
    std::map<std::size_t, Shape*> parts;
    /// It is a number in lanes, or leads to one.
    bool differs = false;
    const Type* inferred = nullptr;
};

class Inference {
public:
    explicit Inference(Module& module) : module_(module) {}

    std::optional<Directions> run(const Values& differing) {
        Function* entry = module_.entry.function;
        for (Value* parameter : entry->body->arguments)
            if (std::ranges::count(differing, parameter) > 0)
                seed(of(parameter));
            else
                fixed_.push_back(of(parameter));
        for (std::size_t i = 0; i < entry->result_types.size(); ++i) fixed_.push_back(result_of(entry, i));
        for (Function* function : module_.functions) {
            for (std::size_t i = 0; i < function->result_types.size(); ++i)
                flow(function->body->yields[i], result_of(function, i), nullptr, function->body);
            walk(function->body, [&](Op* op) { constrain(op); });
        }
        spread();
        const auto is_beyond_lanes = [](Shape& shape) {
            return root(&shape)->differs && (shape.type->is_buffer() || shape.type->bits > 64);
        };
        if (std::ranges::any_of(fixed_, [](Shape* shape) { return root(shape)->differs; }) ||
            std::ranges::any_of(shapes_, is_beyond_lanes))
            return std::nullopt;
        return answer();
    }

private:
    struct Flow {
        Value** value;
        Shape* target;
        Op* user;
        Block* block;
    };

    static Shape* root(Shape* shape) {
        while (shape->same) {
            if (shape->same->same) shape->same = shape->same->same;
            shape = shape->same;
        }
        return shape;
    }

    Shape* made_once(Shape*& known, const Type* type) {
        if (!known) (known = &shapes_.emplace_back())->type = type;
        return root(known);
    }
    /// Each use of a constant has a type of its own.
    Shape* of(Value* value) {
        Shape* fresh = nullptr;
        return made_once(value->is_constant() ? fresh : values_[value], value->type);
    }
    Shape* result_of(Function* function, std::size_t number) {
        return made_once(results_[{function, number}], function->result_types[number]);
    }
    /// A field, or what anything else holds or points to.
    Shape* part(Shape* whole, std::size_t field = 0) {
        const Type* type = whole->type;
        return made_once(root(whole)->parts[field], type->element ? type->element : type->fields[field].type);
    }

    void unify(Shape* first, Shape* second) {
        first = root(first);
        second = root(second);
        if (first == second) return;
        second->same = first;
        first->differs = first->differs || second->differs;
        for (const auto& [field, shape] : std::exchange(second->parts, {}))
            if (const auto [known, is_new] = root(first)->parts.emplace(field, shape); !is_new)
                unify(known->second, shape);
    }

    void seed(Shape* shape) {
        shape->differs = true;
        if (shape->type->element) return seed(part(shape));
        for (std::size_t i = 0; i < shape->type->fields.size(); ++i) seed(part(shape, i));
    }

    void flow(Value*& value, Shape* target, Op* user, Block* block) {
        flows_.push_back({&value, target, user, block});
        if (value->type->is_float())
            edges_.emplace_back(of(value), target);
        else
            unify(of(value), target);
    }
    void flow(Op* op, std::size_t operand, Shape* target) { flow(op->operands[operand], target, op, op->parent); }

    void constrain_regions(Op* op) {
        const std::size_t count = op->results.size();
        for (std::size_t i = 0; i < count; ++i) {
            Shape* result = of(op->results[i]);
            for (Block* region : op->regions)
                flow(region->yields[region->yields.size() - count + i], result, nullptr, region);
            if (!op->is_loop()) continue;
            unify(result, of(op->carried()[i]));
            flow(op, op->operands.size() - count + i, result);
        }
    }

    void constrain_call(Op* op) {
        for (std::size_t i = 0; i < op->operands.size(); ++i) flow(op, i, of(op->callee->body->arguments[i]));
        for (std::size_t i = 0; i < op->results.size(); ++i) unify(of(op->results[i]), result_of(op->callee, i));
    }

    /// What the first operand points to.
    Shape* target_of(Op* op) {
        Shape* address = of(op->operands[0]);
        flow(op, 0, address);
        return part(address);
    }

    void constrain(Op* op) {
        using enum Opcode;
        if (op->callee) return constrain_call(op);
        if (!op->regions.empty()) return constrain_regions(op);
        Shape* result = op->results.empty() ? nullptr : of(op->result());
        const bool is_number = result && result->type->is_float();
        switch (op->code) {
            case Add:
            case Sub:
            case Mul:
            case Div:
            case Neg:
            case Sum:
            case Scale:
            case Select:
                for (std::size_t i = op->is(Select) ? 1 : 0; i < op->operands.size(); ++i) flow(op, i, result);
                return;
            case Cast:
                if (!is_number || !op->operands[0]->type->is_float()) break;
                edges_.emplace_back(of(op->operands[0]), result);
                return;
            case Eq:
            case Ne:
            case Lt:
            case Le:
            case Gt:
            case Ge:
            case Distance:
            case VectorSwap: {
                if (!op->operands[0]->type->is_pointer()) break;
                Shape* both = of(op->operands[0]);
                flow(op, 0, both);
                return flow(op, 1, both);
            }
            case Index: return flow(op, 0, result);
            case Field: return unify(part(result), part(target_of(op), op->field));
            case Decay:
            case VectorData: return unify(part(result), part(target_of(op)));
            case Load: return unify(result, target_of(op));
            case Store:
            case AddTo: return flow(op, 1, target_of(op));
            case Push: return flow(op, 0, made_once(pushed_[op->field], op->operands[0]->type));
            case Pop: return unify(result, made_once(pushed_[op->field], result->type));
            case Alloc:
                if (op->pool != 0) unify(result, made_once(pools_[op->pool], result->type));
                return;
            case Slot:
            case Reserve:
            case Free:
            case CountOf:
            case Retain:
            case VectorSize:
            case VectorCapacity:
            case VectorAllocate:
            case VectorSetSize:
            case VectorRelease: return;
            default: break;
        }
        for (const Values& values : {op->operands, op->results})
            for (Value* value : values) fixed_.push_back(of(value));
    }

    void spread() {
        std::map<Shape*, std::vector<Shape*>> next;
        std::vector<Shape*> pending;
        for (const auto& [from, to] : edges_) next[root(from)].push_back(root(to));
        for (Shape& shape : shapes_) {
            if (shape.same) continue;
            for (const auto& entry : shape.parts) next[root(entry.second)].push_back(&shape);
            if (shape.differs) pending.push_back(&shape);
        }
        while (!pending.empty()) {
            Shape* from = pending.back();
            pending.pop_back();
            for (Shape* to : next[from])
                if (!std::exchange(to->differs, true)) pending.push_back(to);
        }
    }

    const Type* type_of(Shape* shape) {
        shape = root(shape);
        const Type* old = shape->type;
        if (!shape->differs) return old;
        if (shape->inferred) return shape->inferred;
        Types& types = module_.types;
        switch (old->kind) {
            case TypeKind::Float: return types.lanes(old, wide_lanes);
            case TypeKind::Pointer: return types.pointer(type_of(part(shape)));
            case TypeKind::Array: return types.array(type_of(part(shape)), old->length);
            case TypeKind::Vector: return types.vector(type_of(part(shape)));
            default: break;
        }
        Type* record = types.declare(TypeKind::Record, old->name + "Lanes");
        shape->inferred = record;
        record->holds_residuals = old->holds_residuals;
        for (std::size_t i = 0; i < old->fields.size(); ++i) {
            const Type* held = shape->parts.contains(i) ? type_of(part(shape, i)) : old->fields[i].type;
            record->fields.push_back({old->fields[i].name, held});
        }
        return record;
    }

    Directions answer() {
        Directions found;
        for (const auto& [value, shape] : values_) found.types[value] = type_of(shape);
        for (Function* function : module_.functions)
            for (std::size_t i = 0; i < function->result_types.size(); ++i)
                found.results[function].push_back(type_of(result_of(function, i)));
        for (const Flow& each : flows_) found.uses.push_back({each.value, type_of(each.target), each.user, each.block});
        return found;
    }

    Module& module_;
    std::deque<Shape> shapes_;
    std::map<Value*, Shape*, ById> values_;
    std::map<std::pair<const Function*, std::size_t>, Shape*> results_;
    std::map<std::size_t, Shape*> pushed_;
    std::map<int, Shape*> pools_;
    std::vector<Flow> flows_;
    std::vector<std::pair<Shape*, Shape*>> edges_;
    /// These must keep their types.
    std::vector<Shape*> fixed_;
};

}  // namespace

std::optional<Directions> find_directions(Module& module, const Values& differing) {
    return Inference(module).run(differing);
}

}  // namespace adjoin::analysis
