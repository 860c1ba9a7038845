// Entries that hold the partials of each statement.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "identifiers.hpp"
#include "operations.hpp"
#include "stream.hpp"

namespace adjoin::active {

/// What an entry is, for those who walk a tape.
enum class EntryKind : std::uint8_t { Statement, Fresh, External, Test };

/// Note [Entries of partials]
/// An entry is read from its end. In order, it has: a partial and an identifier for each general argument; an
/// identifier for each whose partial is 1; the result's identifier, if those are reused; and one byte with the two
/// counts. Counts above 14 stand before that byte, in 16 bits each.
template <class Value, class Identifiers>
class Partials {
    static constexpr std::size_t most_short = 14;
    static constexpr std::uint8_t fresh = 0;
    static constexpr std::uint8_t external = 0xFE;
    static constexpr std::uint8_t long_counts = 0xFF;
    static constexpr std::size_t general_bytes = sizeof(Value) + sizeof(Id);

public:
    static constexpr bool replays = false;
    static constexpr std::size_t most_arguments = 0x1000;

    static constexpr std::size_t most_bytes(std::size_t leaves, std::size_t /*constant_bytes*/) {
        return leaves * general_bytes + sizeof(Id) + 5;
    }

    /// Each of the `write` functions returns the end of its entry.
    template <class Expression>
    ADJOIN_BODY std::byte* write(std::byte* at, const Expression& expression, [[maybe_unused]] Id result) {
        Writer<true> general = {at};
        expression.spread(One(), general);
        Writer<false> units = {general.at};
        expression.spread(One(), units);
        at = units.at;
        if constexpr (Identifiers::is_reused) put(at, result);
        if constexpr (Expression::leaves > most_short) {
            if (general.count > most_short || units.count > most_short) {
                put(at, static_cast<std::uint16_t>(general.count));
                put(at, static_cast<std::uint16_t>(units.count));
                put(at, long_counts);
                return at;
            }
        }
        put(at, static_cast<std::uint8_t>(general.count + 16 * units.count));
        return at;
    }

    /// The result has no arguments, and keeps its adjoint.
    std::byte* write_fresh(std::byte* at, const Value& /*value*/, Id /*result*/, bool /*is_input*/) {
        put(at, fresh);
        return at;
    }

    std::byte* write_external(std::byte* at) {
        put(at, external);
        return at;
    }

    /// Steps back over one entry, and adds up its arguments.
    static EntryKind skip(std::byte*& at, std::size_t& arguments) {
        const auto last = take_back<std::uint8_t>(at);
        if (last == fresh || last == external) return last == fresh ? EntryKind::Fresh : EntryKind::External;
        const auto [general, units] = counts(last, at);
        at -= general * general_bytes + (units + Identifiers::is_reused) * sizeof(Id);
        arguments += general + units;
        return EntryKind::Statement;
    }

    /// With reused identifiers: that of the statement which ends here, or zero.
    static Id result_before(std::byte* at) {
        const auto last = take_back<std::uint8_t>(at);
        if (last == fresh || last == external) return 0;
        counts(last, at);
        return take_back<Id>(at);
    }

    /// What a sweep keeps from one chunk to the next.
    class Sweep {
    public:
        Sweep(const Partials& /*store*/, Id highest) : current_(highest) {}
        /// Passes entries without differentiating them.
        static void pass(const std::byte* /*begin*/, const std::byte* /*end*/) {}

        template <class Adjoints, class OnExternal>
        ADJOIN_OUTLINE void reverse(const std::byte* begin, const std::byte* at, Adjoints adjoints,
                                    const OnExternal& on_external) {
            using Adjoint = std::decay_t<decltype(adjoints[0])>;
            Id current = current_;
            while (at != begin) {
                detail::prefetch(at, -detail::prefetch_distance);
                const auto last = take_back<std::uint8_t>(at);
                if (!ADJOIN_LIKELY(last != fresh && last != external)) {
                    if (last == external)
                        on_external();
                    else
                        --current;
                    continue;
                }
                auto [general, units] = counts(last, at);
                Adjoint& own = adjoints[Identifiers::is_reused ? take_back<Id>(at) : current--];
                const Adjoint seed = own;
                if (vanishes(seed)) {
                    const std::size_t size = general * general_bytes + units * sizeof(Id);
                    at -= size;
                    // In a run of like entries, the next step back need not wait for the byte that gives its size.
                    if constexpr (!Identifiers::is_reused) {
                        for (; at != begin && last != long_counts && at[-1] == std::byte(last) &&
                               vanishes(adjoints[current]);
                             --current) {
                            detail::prefetch(at, -detail::prefetch_distance);
                            at -= size + 1;
                        }
                    }
                    continue;
                }
                own = Adjoint();
                for (; units > 0; --units) adjoints[take_back<Id>(at)] += seed;
                // A seed that is finite and not zero needs no guard.
                if constexpr (std::is_arithmetic_v<Adjoint>) {
                    if (ADJOIN_LIKELY(std::isfinite(seed)))
                        for (; general > 0; --general) {
                            const Id id = take_back<Id>(at);
                            adjoints[id] += seed * take_back<Value>(at);
                        }
                }
                for (; general > 0; --general) {
                    const Id id = take_back<Id>(at);
                    adjoints[id] += times(seed, take_back<Value>(at));
                }
            }
            current_ = current;
        }

    private:
        Id current_;
    };

    static std::size_t bytes() { return 0; }

private:
    /// Writes the arguments of one of the two sorts.
    template <bool is_general>
    struct Writer {
        static constexpr bool takes_partials = is_general;
        std::byte* at;
        std::size_t count = 0;
        Id last = 0;
        Value sum = Value();

        ADJOIN_BODY static void pass_over(bool /*is_active*/) {}
        template <class Weight>
        ADJOIN_BODY void operator()([[maybe_unused]] Id id, [[maybe_unused]] const Weight& weight) {
            if constexpr (is_general != std::is_same_v<Weight, One>) {
                if constexpr (is_general && std::is_arithmetic_v<Value>) {
                    // A square names its argument twice.
                    if (id == last) {
                        std::byte* earlier = at - general_bytes;
                        return put(earlier, sum += weight);
                    }
                    last = id;
                    sum = weight;
                }
                if constexpr (is_general) put(at, weight);
                put(at, id);
                ++count;
            }
        }
    };

    struct Counts {
        std::size_t general, units;
    };

    template <class Byte>
    ADJOIN_BODY static Counts counts(std::uint8_t last, Byte*& at) {
        if (ADJOIN_LIKELY(last != long_counts)) return {last % 16U, last / 16U};
        const std::size_t units = take_back<std::uint16_t>(at);
        return {take_back<std::uint16_t>(at), units};
    }
};

}  // namespace adjoin::active
