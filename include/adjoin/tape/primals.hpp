// Entries that hold the operations of each statement, so that they can run again at other inputs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "partials.hpp"

namespace adjoin::active {

/// What a replay found.
struct Replay {
    /// How many comparisons, and the like, would now have another outcome. If any, the tape is of another path.
    std::size_t changed = 0;
    /// The first of them: its number among all, from 0, and its operator or function.
    std::size_t first = 0;
    const char* test = "";

    bool is_valid() const { return changed == 0; }
};

/// Note [Entries of primal values]
/// An entry is read from its end. In order, it has: the constants and identifiers of its expression, with the value of
/// each passive variable; a trailer; the size of the first part; and its form, which knows the expression's type.
/// A test's trailer is its outcome. With reused identifiers, a result's trailer is its identifier and the value that
/// it overwrites, which a sweep puts back in its own copy of the values.
template <class Value, class Identifiers>
class Primals {
    struct Argument {
        Id id;
        Value partial;
    };

    struct Form {
        EntryKind kind;
        /// With reused identifiers, it has a result's trailer.
        bool overwrites;
        std::size_t leaves;
        const char* text;
        Value (*value)(const std::byte*, const Value*);
        Argument* (*arguments)(const std::byte*, const Value*, Argument*);
    };

    struct Entry {
        const Form* form;
        std::byte* operands;
        std::byte* trailer;
    };

public:
    static constexpr bool replays = true;

    static constexpr std::size_t most_bytes(std::size_t leaves, std::size_t constant_bytes) {
        return (leaves + 1) * (sizeof(Id) + sizeof(Value)) + constant_bytes + sizeof(std::uint16_t) + sizeof(void*);
    }

    template <class Expression>
    ADJOIN_BODY std::byte* write(std::byte* at, const Expression& expression, Id result) {
        static constexpr Form form = {EntryKind::Statement,    true, Expression::leaves, "", value_of<Expression>,
                                      arguments_of<Expression>};
        Writer writer = {at};
        expression.save(writer);
        const std::ptrdiff_t size = writer.at - at;
        define(writer.at, result, static_cast<Value>(expression.value()), true);
        return finish(writer.at, size, form);
    }

    template <class Expression>
    ADJOIN_BODY std::byte* write_test(std::byte* at, const Expression& test, const char* text) {
        static const Form form = {EntryKind::Test, false, 0, text, value_of<Expression>, nullptr};
        Writer writer = {at};
        test.save(writer);
        const std::ptrdiff_t size = writer.at - at;
        writer.put(static_cast<Value>(test.value()));
        return finish(writer.at, size, form);
    }

    std::byte* write_fresh(std::byte* at, const Value& value, Id result, bool is_input) {
        static constexpr Form input = {EntryKind::Fresh, false, 0, "", nullptr, nullptr};
        static constexpr Form output = {EntryKind::Fresh, true, 0, "", nullptr, nullptr};
        define(at, result, value, !is_input);
        return finish(at, 0, is_input ? input : output);
    }

    std::byte* write_external(std::byte* at) {
        static constexpr Form form = {EntryKind::External, false, 0, "", nullptr, nullptr};
        return finish(at, 0, form);
    }

    static EntryKind skip(std::byte*& at, std::size_t& arguments) {
        const Form* form = step_back(at).form;
        arguments += form->leaves;
        return form->kind;
    }

    static Id result_before(std::byte* at) {
        const Entry entry = step_back(at);
        const std::byte* trailer = entry.trailer;
        return entry.form->overwrites ? take<Id>(trailer) : 0;
    }

    class Sweep {
    public:
        Sweep(Primals& store, Id highest) : current_(highest), values_(store.values_.data()) {
            if constexpr (Identifiers::is_reused) values_ = (earlier_ = store.values_).data();
        }

        void pass(std::byte* begin, std::byte* end) { undo(begin, end, values_); }

        template <class Adjoints, class OnExternal>
        ADJOIN_OUTLINE void reverse(const std::byte* begin, std::byte* at, Adjoints adjoints,
                                    const OnExternal& on_external) {
            using Adjoint = std::decay_t<decltype(adjoints[0])>;
            while (at != begin) {
                const Entry entry = step_back(at);
                const Form& form = *entry.form;
                if (form.kind == EntryKind::External) on_external();
                if (form.kind == EntryKind::External || form.kind == EntryKind::Test) continue;
                const Id result = Identifiers::is_reused ? restore(entry, values_) : current_--;
                if (form.kind == EntryKind::Fresh || vanishes(adjoints[result])) continue;
                const Adjoint seed = std::exchange(adjoints[result], Adjoint());
                if (arguments_.size() < form.leaves) arguments_.resize(form.leaves);
                const Argument* end = form.arguments(entry.operands, values_, arguments_.data());
                for (const Argument* argument = arguments_.data(); argument != end; ++argument)
                    adjoints[argument->id] += times(seed, argument->partial);
            }
        }

    private:
        Id current_;
        Value* values_;
        std::vector<Value> earlier_;
        std::vector<Argument> arguments_;
    };

    /// Gives the values back that these entries overwrote.
    void undo(std::byte* begin, std::byte* end) { undo(begin, end, values_.data()); }

    /// Runs all entries again. `on_external()` does so for the next external one.
    template <class OnExternal>
    Replay replay(const Stream& stream, const OnExternal& on_external) {
        std::vector<std::pair<std::byte*, std::byte*>> pieces;
        stream.backwards(stream.mark(), {}, [&](std::byte* begin, std::byte* end) {
            undo(begin, end);
            pieces.emplace_back(begin, end);
        });
        Progress progress;
        std::vector<Entry> entries;
        for (; !pieces.empty(); pieces.pop_back()) {
            for (std::byte* at = pieces.back().second; at != pieces.back().first;) entries.push_back(step_back(at));
            for (; !entries.empty(); entries.pop_back()) {
                if (entries.back().form->kind == EntryKind::External)
                    on_external();
                else
                    run_again(entries.back(), progress);
            }
        }
        return progress.outcome;
    }

    Value& value(Id id) { return values_[id]; }
    std::size_t bytes() const { return values_.size() * sizeof(Value); }

private:
    /// A variable as an entry has it.
    struct Loaded {
        static constexpr std::size_t leaves = 1;
        static constexpr std::size_t constant_bytes = 0;
        Id id;
        Value number;

        ADJOIN_BODY const Value& value() const { return number; }
        ADJOIN_BODY bool is_active() const { return id != 0; }
        template <class Weight, class Sink>
        ADJOIN_BODY void spread(const Weight& weight, Sink& sink) const {
            if (id != 0) sink(id, weight);
        }
    };

    struct Writer {
        std::byte* at;

        template <class T>
        ADJOIN_BODY void put(const T& constant) {
            active::put(at, constant);
        }
        ADJOIN_BODY void put_variable(Id id, const Value& value) {
            put(id);
            if (id == 0) put(value);
        }
    };

    struct Reader {
        const std::byte* at;
        const Value* values;

        template <class T>
        ADJOIN_BODY T take() {
            return active::take<T>(at);
        }
        ADJOIN_BODY Loaded take_variable() {
            const Id id = take<Id>();
            return {id, id == 0 ? take<Value>() : values[id]};
        }
    };

    struct Collector {
        static constexpr bool takes_partials = true;
        Argument* end;

        ADJOIN_BODY void operator()(Id id, const Value& partial) { *end++ = {id, partial}; }
        ADJOIN_BODY void operator()(Id id, One /*one*/) { *end++ = {id, Value(1)}; }
    };

    struct Progress {
        Id highest = 0;
        std::size_t tests = 0;
        Replay outcome;
    };

    template <class Expression>
    static Value value_of(const std::byte* operands, const Value* values) {
        Reader reader = {operands, values};
        return static_cast<Value>(Expression::load(reader).value());
    }

    template <class Expression>
    static Argument* arguments_of(const std::byte* operands, const Value* values, Argument* arguments) {
        Reader reader = {operands, values};
        Collector collector = {arguments};
        Expression::load(reader).spread(One(), collector);
        return collector.end;
    }

    ADJOIN_BODY void define(std::byte*& at, Id result, const Value& value, bool overwrites) {
        if (!ADJOIN_LIKELY(result < values_.size())) values_.resize(std::size_t(result) + 4096);
        if (Identifiers::is_reused && overwrites) {
            put(at, result);
            put(at, values_[result]);
        }
        values_[result] = value;
    }

    ADJOIN_BODY static std::byte* finish(std::byte* at, std::ptrdiff_t size, const Form& form) {
        put(at, static_cast<std::uint16_t>(size));
        put(at, &form);
        return at;
    }

    ADJOIN_BODY static Entry step_back(std::byte*& at) {
        const Form* form = take_back<const Form*>(at);
        const std::size_t size = take_back<std::uint16_t>(at);
        if (form->kind == EntryKind::Test) at -= sizeof(Value);
        if (Identifiers::is_reused && form->overwrites) at -= sizeof(Id) + sizeof(Value);
        std::byte* trailer = at;
        at -= size;
        return {form, at, trailer};
    }

    ADJOIN_BODY static Id restore(const Entry& entry, Value* values) {
        if (!entry.form->overwrites) return 0;
        const std::byte* at = entry.trailer;
        const Id result = take<Id>(at);
        values[result] = take<Value>(at);
        return result;
    }

    static void undo(const std::byte* begin, std::byte* at, Value* values) {
        if (!Identifiers::is_reused) return;
        while (at != begin) restore(step_back(at), values);
    }

    void run_again(const Entry& entry, Progress& progress) {
        const Form& form = *entry.form;
        const std::byte* trailer = entry.trailer;
        if (form.kind == EntryKind::Test) {
            if (plain(form.value(entry.operands, values_.data())) != plain(take<Value>(trailer)) &&
                progress.outcome.changed++ == 0) {
                progress.outcome.first = progress.tests;
                progress.outcome.test = form.text;
            }
            ++progress.tests;
            return;
        }
        ++progress.highest;
        if (!form.overwrites) return;
        const Id result = Identifiers::is_reused ? take<Id>(trailer) : progress.highest;
        std::byte* at = entry.trailer;
        define(at, result, form.value ? form.value(entry.operands, values_.data()) : Value(), true);
    }

    std::vector<Value> values_;
};

}  // namespace adjoin::active
