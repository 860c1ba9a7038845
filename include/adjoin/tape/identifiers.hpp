// The two ways to number a tape's values, and the handle by which a variable holds its number.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "../failure.hpp"
#include "../hints.hpp"

namespace adjoin::active {

/// Zero means passive.
using Id = std::uint32_t;

/// The part of a handle by which a checked tape tells which statement made it.
template <bool is_checked>
struct Stamp {};
template <>
struct Stamp<true> {
    std::uint64_t serial;
};

/// For a checked tape, the stamp that each identifier has in this recording.
class Stamps {
public:
    std::uint64_t issue(Id id) {
        if (serials_.size() <= id) serials_.resize(std::size_t(id) + 1);
        return latest_ = serials_[id] = next();
    }

    void check(Id id, std::uint64_t serial) const {
        if (id != 0 && (id >= serials_.size() || serials_[id] != serial))
            detail::fail<std::logic_error>("adjoin: this value is left from an earlier recording, or another thread");
    }

    /// No other tape has had this number.
    std::uint64_t owner() const { return owner_; }
    std::uint64_t latest() const { return latest_; }
    void forget_after(std::uint64_t latest) {
        for (std::uint64_t& serial : serials_)
            if (serial > latest) serial = 0;
    }

private:
    /// One count for all threads tells their values apart too.
    static std::uint64_t next() {
        static std::atomic<std::uint64_t> issued = 0;
        return ++issued;
    }

    std::vector<std::uint64_t> serials_;
    std::uint64_t owner_ = next();
    std::uint64_t latest_ = 0;
};

/// Each statement gets the next number, so the tape need not store it, and a variable is plain bytes.
class Linear {
public:
    static constexpr bool is_reused = false;

    template <class Tape, bool is_checked>
    class Handle : Stamp<is_checked> {
    public:
        Handle() = default;
        ADJOIN_BODY explicit Handle(Id id) : id_(id) {
            if constexpr (is_checked) this->serial = id == 0 ? 0 : Tape::current().stamps().issue(id);
        }
        constexpr explicit Handle(std::nullptr_t /*passive*/) : Stamp<is_checked>(), id_(0) {}

        ADJOIN_BODY Id id() const {
            if constexpr (is_checked) Tape::current().stamps().check(id_, this->serial);
            return id_;
        }

        Id unchecked_id() const { return id_; }

    private:
        Id id_;
    };

    ADJOIN_BODY Id acquire() { return ++highest_; }
    Id acquire_unused() { return acquire(); }
    static void pin(Id /*id*/) {}
    Id highest() const { return highest_; }
    void rewind(Id highest) { highest_ = highest; }
    static std::size_t bytes() { return 0; }

private:
    Id highest_ = 0;
};

/// A number is handed out again once no variable holds it, so adjoints take room only for live values.
class Reused {
public:
    static constexpr bool is_reused = true;

    template <bool is_checked>
    struct Home : Stamp<is_checked> {};

    template <class Tape, bool is_checked>
    class Handle : Home<is_checked> {
    public:
        constexpr Handle() = default;
        ADJOIN_BODY explicit Handle(Id id) : id_(id) {
            if constexpr (is_checked) {
                this->serial = id == 0 ? 0 : Tape::current().stamps().issue(id);
                this->owner = Tape::current().stamps().owner();
            }
        }
        constexpr explicit Handle(std::nullptr_t /*passive*/) {}

        ADJOIN_BODY Handle(const Handle& other) : Home<is_checked>(), id_(other.held()) {
            if constexpr (is_checked) {
                this->serial = other.serial;
                this->owner = other.owner;
                if (id_ != 0 && !belongs_to(Tape::current()))
                    detail::fail<std::logic_error>("adjoin: this value is from another thread");
            }
            if (id_ != 0) Tape::current().identifiers().retain(id_);
        }
        // NOLINTNEXTLINE(bugprone-exception-escape,performance-noexcept-move-constructor): a checked one may throw.
        ADJOIN_BODY Handle(Handle&& other) noexcept(!is_checked) : Home<is_checked>() { take_from(other); }
        ADJOIN_BODY Handle& operator=(Handle other) {
            release();
            take_from(other);
            return *this;
        }
        ADJOIN_BODY ~Handle() { release(); }

        ADJOIN_BODY Id id() const {
            if constexpr (is_checked) Tape::current().stamps().check(held(), this->serial);
            return id_;
        }

    private:
        ADJOIN_BODY bool belongs_to([[maybe_unused]] Tape& tape) const {
            if constexpr (is_checked) return this->owner == tape.stamps().owner();
            return true;
        }
        ADJOIN_BODY bool was_copied_as_bytes() const {
            if constexpr (is_checked) return id_ != 0 && this->address != static_cast<const Home<is_checked>*>(this);
            return false;
        }
        ADJOIN_BODY Id held() const {
            if (was_copied_as_bytes())
                detail::fail<std::logic_error>("adjoin: a value with a reused identifier was copied as bytes");
            return id_;
        }
        ADJOIN_BODY void take_from(Handle& other) {
            id_ = other.held();
            other.id_ = 0;
            if constexpr (is_checked) {
                this->serial = other.serial;
                this->owner = other.owner;
                this->address = static_cast<Home<is_checked>*>(this);
            }
        }
        ADJOIN_BODY void release() {
            if (id_ == 0 || was_copied_as_bytes()) return;
            // A global outlives its thread's tape.
            if (Tape* tape = Tape::existing(); tape && belongs_to(*tape)) tape->identifiers().release(id_);
        }

        Id id_ = 0;
    };

    ADJOIN_BODY Id acquire() {
        if (free_count_ == 0) return acquire_unused();
        const Id id = free_[--free_count_];
        holders_[id] = 1;
        return id;
    }

    /// One that no statement of this recording has had, as an input needs.
    ADJOIN_OUTLINE Id acquire_unused() {
        if (unused_.empty()) {
            // With room for every number, a destructor never allocates.
            free_.resize(holders_.size());
            holders_.push_back(0);
            unused_.push_back(highest());
        }
        const Id id = unused_.back();
        unused_.pop_back();
        holders_[id] = 1;
        return id;
    }

    ADJOIN_BODY void retain(Id id) { ++holders_[id]; }
    ADJOIN_BODY void release(Id id) {
        if (--holders_[id] == 0) free_[free_count_++] = id;
    }

    /// Keeps a number from being handed out again in this recording, since its adjoint would pass to the new value.
    void pin(Id id) {
        if (is_pinned_.size() <= id) is_pinned_.resize(holders_.size());
        if (is_pinned_[id]) return;
        is_pinned_[id] = true;
        pinned_.push_back(id);
        retain(id);
    }
    /// Pins each number, held or not, for which this is true.
    template <class Test>
    void pin_if(const Test& test) {
        for (Id id = highest(); id > 0; --id)
            if (test(id)) pin(id);
        const auto end = free_.begin() + static_cast<std::ptrdiff_t>(free_count_);
        free_count_ -= static_cast<std::size_t>(end - std::remove_if(free_.begin(), end, test));
    }

    Id highest() const { return static_cast<Id>(holders_.size() - 1); }
    /// Tells it that the tape is empty.
    void restart() {
        for (; !pinned_.empty(); pinned_.pop_back()) {
            is_pinned_[pinned_.back()] = false;
            release(pinned_.back());
        }
        unused_.insert(unused_.end(), free_.begin(), free_.begin() + static_cast<std::ptrdiff_t>(free_count_));
        free_count_ = 0;
    }
    std::size_t bytes() const {
        return (holders_.size() + free_.size() + unused_.size() + pinned_.size()) * sizeof(Id);
    }

private:
    std::vector<std::uint32_t> holders_ = {0};
    std::vector<Id> free_;
    std::size_t free_count_ = 0;
    std::vector<Id> unused_;
    std::vector<Id> pinned_;
    std::vector<bool> is_pinned_;
};

template <>
struct Reused::Home<true> : Stamp<true> {
    constexpr Home() : Stamp<true>() {}
    const void* address = this;
    std::uint64_t owner = 0;
};

}  // namespace adjoin::active
