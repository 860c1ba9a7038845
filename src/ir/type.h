// The types of the IR. They are interned, so equal types are equal pointers.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace adjoin::ir {

struct Type;

enum class TypeKind : std::uint8_t { Void, Bool, Int, Float, Pointer, Array, Record, Vector, Lanes, Opaque };

/// How C++ reaches a field of a record that keeps the user's type.
enum class FieldKind : std::uint8_t { Member, Reference, Base, ArrayElements };

struct Field {
    std::string name;
    const Type* type = nullptr;
    FieldKind kind = FieldKind::Member;
    bool is_public = true;
    /// The declared type has a `const` somewhere that the IR's type does not.
    bool mentions_const = false;
    /// Generated code can get at it in the user's own type.
    bool is_reachable = false;
    /// It adds nothing to the name of a variable that holds it alone.
    bool is_nameless = false;
};

/// A public way to a part of a library's class.
struct Accessor {
    /// The fields that lead to the part.
    std::vector<std::size_t> path;
    /// A method if it starts with a dot.
    std::string function;
    /// The function returns a reference to the part, and not only its value.
    bool gives_place = false;
    /// That place is at the same offset in every object.
    bool is_member = false;
};

/// Note [No const in the IR]
/// `const` promises nothing about aliases, so no analysis may rely on it. The emitter puts it back
/// where a pointer comes from a const source.
struct Type {
    TypeKind kind = TypeKind::Void;
    /// C++ text for scalars; an identifier for records.
    std::string name;
    int bits = 0;
    bool is_signed = false;
    bool is_enum = false;
    bool is_function_number = false;
    /// What a pointer points to, or what an array, vector or set of lanes holds.
    const Type* element = nullptr;
    std::int64_t length = 0;

    std::vector<Field> fields;
    std::vector<Accessor> accessors;
    /// The user's name for a record or an opaque class, valid in any scope; empty where C++ offers none. A vector
    /// has one if it is not a std::vector.
    std::string spelling;
    /// The record is seen by the caller, so it keeps the user's type. Others become plain structs.
    bool is_kept = false;
    /// Its spelling has a private name in it.
    bool is_private = false;
    /// An object of the user's type can be made and dropped without running the user's code.
    bool is_plain = true;
    /// The user's type may have bytes that belong to no field.
    bool has_padding = false;

    /// Code goes from this record to a derived one, so a pointer to it may lead to more than its own fields.
    bool leads_to_derived = false;
    /// An opaque class has floating values inside.
    bool hides_floats = false;
    /// The record is what one iteration of a loop keeps for the reverse sweep.
    bool holds_residuals = false;

    bool is(TypeKind other) const { return kind == other; }
    bool is_float() const { return kind == TypeKind::Float; }
    bool is_int() const { return kind == TypeKind::Int; }
    bool is_pointer() const { return kind == TypeKind::Pointer; }
    bool is_buffer() const { return kind == TypeKind::Vector && !spelling.empty(); }
    bool is_scalar() const { return is_float() || is_int() || is_pointer() || kind == TypeKind::Bool; }
    /// The type of one lane, or the type itself.
    const Type* lane() const { return kind == TypeKind::Lanes ? element : this; }
};

/// The width of lanes that take two registers, where that is faster.
inline constexpr int wide_lanes = -1;

class Types {
public:
    int pointer_bits = 64;
    const Type* void_type() { return scalar(TypeKind::Void, "void", 0, false); }
    const Type* boolean() { return scalar(TypeKind::Bool, "bool", 1, false); }
    const Type* integer(const std::string& name, int bits, bool is_signed);
    const Type* enumeration(const std::string& name, int bits, bool is_signed);
    const Type* int_type() { return integer("int", 32, true); }
    const Type* size_type() { return integer("std::size_t", pointer_bits, false); }
    const Type* offset_type() { return integer("long", pointer_bits, true); }
    /// A pointer to a function. See Note [Calls with known targets].
    const Type* function_number();
    /// An opaque class of the runtime's.
    const Type* runtime_class(const std::string& name);
    const Type* floating(const std::string& name, int bits) { return scalar(TypeKind::Float, name, bits, true); }
    const Type* pointer(const Type* to) { return derived(TypeKind::Pointer, to, 0); }
    const Type* array(const Type* of, std::int64_t length) { return derived(TypeKind::Array, of, length); }
    /// An aligned vector has Eigen's allocator, and a length of 1.
    const Type* vector(const Type* of, bool is_aligned = false) {
        return derived(TypeKind::Vector, of, is_aligned ? 1 : 0);
    }
    /// The storage of a matrix: a vector whose class is `spelling`, and whose size only its owner sets.
    const Type* buffer(const Type* of, const std::string& spelling);
    /// A width of 0 is that of a register.
    const Type* lanes(const Type* of, int width) { return derived(TypeKind::Lanes, of, width); }
    /// A new record or opaque type, which the caller fills in.
    Type* declare(TypeKind kind, const std::string& name);

private:
    Type* scalar(TypeKind kind, const std::string& name, int bits, bool is_signed);
    const Type* derived(TypeKind kind, const Type* element, std::int64_t length);

    std::deque<Type> storage_;
    std::map<std::string, Type*> scalars_;
    std::map<std::tuple<TypeKind, const Type*, std::int64_t>, const Type*> derived_;
};

/// Whether a type that satisfies the predicate can be reached from this one, through pointers too.
bool reaches(const Type* type, const std::function<bool(const Type*)>& is_wanted);

/// Whether a floating value can be reached from a value of this type, through pointers too.
bool reaches_float(const Type* type);

/// The same, but a `void*`, or a pointer to a base, may lead to anything.
bool may_reach_float(const Type* type);

/// Whether an object of this type has a part of the given kind in its own storage.
bool contains(const Type* type, TypeKind kind);

/// Whether index arithmetic in it never wraps: signed overflow is undefined, and 64 bits wrap only far from any valid
/// index.
bool is_exact(const Type* type);

/// The one floating type of which an object is made throughout, so that it can be seen as an array of it; else null.
const Type* only_number_in(const Type* type);

/// The element of an array of any rank, or the type itself.
const Type* innermost(const Type* type);

/// What a type is built on, if generated code cannot name that; else null.
const Type* unnameable_part(const Type* type);

/// The type as the IR printer and error messages show it.
std::string to_string(const Type* type);

}  // namespace adjoin::ir
