// Reflection: working on values whose C++ types are known only through their descriptions.
//
// THRONG_DESCRIBE builds a constant `Description` of a type. A cursor pairs a type with one value of it, and steps down
// into the value's parts. Tools are written against cursors, and so need not know how any container is laid out:
//
//   printing   `print_value`, with a notation: `value_text` for people, and `value_json` in the save module
//   diffing    `diff_values` in value_diff.hpp, for two worlds or two files
//   parsing    `LiveCursor::set_literal` and the other editing functions, for `set_field` and the scene parser
//
// Hashing, saving and entity remapping are hot, and use the inlined loops of field_bytes.hpp and described_parts.hpp.
#pragma once

#include <throng/core/error.hpp>
#include <throng/ecs/detail/description_of.hpp>
#include <throng/ecs/detail/erased_callable.hpp>

#include "core/internal/assert.hpp"
#include "core/internal/bytes.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace throng::detail {

/// Marks the values that are shown as one thing although their `ValueKind` has parts.
enum class ValueHint : std::uint8_t {
  none,

  /// An array or a list of `char`.
  text,

  /// A `Colour`, which is an array of four bytes.
  colour,

  /// `std::monostate`, which is an empty structure.
  monostate
};

/// Identifies the contents of an asset or of a custom value, into which a cursor cannot step.
struct ContentDigest {
  std::uint64_t hash;

  /// The size in bytes, if the contents lie in a file.
  std::optional<std::size_t> stored_size = {};
};

/// A read-only position in a described value, which may lie in memory or in a save file. It owns nothing.
class ValueCursor {
 public:
  /// Takes a part's name and the part. Both last only for the call.
  using PartVisitor = Callback<std::string_view, const ValueCursor&>;

  [[nodiscard]] virtual ValueKind kind() const = 0;
  [[nodiscard]] virtual ValueHint hint() const = 0;

  /// Empty unless the value is a described enum.
  [[nodiscard]] virtual std::span<const Enumerator> enumerators() const = 0;

  /// The little-endian bytes of a bool, a number, an entity, a text or a colour.
  [[nodiscard]] virtual Bytes bytes() const = 0;

  /// The digest of an asset or a custom value. An empty asset has none.
  [[nodiscard]] virtual std::optional<ContentDigest> digest() const = 0;

  /// Visits the fields of a structure, the elements of an array, a list or a set, each key and then its value in a map,
  /// or what an optional or a variant holds. Only fields and a variant's alternative have names.
  virtual void visit_parts(PartVisitor visit) const = 0;

  /// The bytes of a bool or a number, zero-extended.
  [[nodiscard]] std::uint64_t bits() const;

  /// The value of a `float` or a `double`.
  [[nodiscard]] double real() const;
  [[nodiscard]] Entity entity() const;

 protected:
  ~ValueCursor() = default;
};

/// Widens a two's complement integer of `size` bytes.
[[nodiscard]] std::int64_t sign_extended(std::uint64_t bits, std::size_t size);

/// A value as a user wrote it. `std::monostate` stands for anything else, such as a JSON object, and is always refused.
using Literal = std::variant<std::monostate, bool, std::uint64_t, std::int64_t, double, std::string_view>;

/// Takes `expected` and `hint`, for a message such as `x must be <expected>, not <literal><hint>`.
using RefuseLiteral = Callback<std::string_view, std::string_view>;

/// A cursor into a value in memory. It is invalidated by whatever would invalidate a reference to that value.
class LiveCursor final : public ValueCursor {
 public:
  LiveCursor(const Description& type, const void* value) : type_(&type), value_(static_cast<const std::byte*>(value)) {}

  [[nodiscard]] const Description& type() const { return *type_; }
  [[nodiscard]] const std::byte* data() const { return value_; }

  [[nodiscard]] ValueKind kind() const override { return type_->kind; }
  [[nodiscard]] ValueHint hint() const override;
  [[nodiscard]] std::span<const Enumerator> enumerators() const override { return type_->enumerators; }
  [[nodiscard]] Bytes bytes() const override;
  [[nodiscard]] std::optional<ContentDigest> digest() const override;
  void visit_parts(PartVisitor visit) const override;

  /// The number of elements or entries. An optional or a variant has 1, or 0 if it is empty or holds `std::monostate`.
  /// Any other value has 0, even a text or a colour.
  [[nodiscard]] std::size_t size() const;

  /// An element of an array or a list, in constant time.
  [[nodiscard]] LiveCursor element(std::size_t index) const;
  [[nodiscard]] LiveCursor field(const Field& listed) const { return {*listed.type, value_ + listed.offset}; }

  /// The index of the alternative that a variant holds. An optional holds 0 when it is empty, and 1 otherwise.
  [[nodiscard]] std::size_t alternative() const;

  /// The value of that alternative.
  [[nodiscard]] LiveCursor held() const;

  /// Follows a path such as `stock.arrows.0`, in the syntax of `set_field`. A step that leads nowhere is a `Fault`.
  [[nodiscard]] LiveCursor at_path(std::string_view path) const;

  /// The entry of a set or a map that one step of a path names: `#2` by position, or else by the text of its key.
  [[nodiscard]] MapEntry entry_named(std::string_view step) const;

  /// A text without quotes, which in a `char` array ends at the first zero. Other values give their `value_text`.
  [[nodiscard]] std::string plain_text() const;

  // Editing. The value must not be const, nor the key of an entry. One that fails leaves the value as it was.

  [[nodiscard]] std::byte* writable_data() const { return const_cast<std::byte*>(value_); }

  /// Overwrites a bool, a number, an entity, a colour or a quaternion. An integer may be wider, and is truncated.
  template <class T>
  void set(const T& value) const {
    THRONG_ASSERT(type_->dense && type_->size <= sizeof value);
    std::memcpy(writable_data(), &value, type_->size);
  }

  /// Overwrites a bool, a number, an enum, a text or a colour, or else calls `refuse`. A number is rounded for a real,
  /// and must be exact for an integer. A described enum also takes a name, and a flag enum several joined by `|`.
  void set_literal(const Literal& literal, RefuseLiteral refuse) const;

  /// Replaces the elements of a list with `count` value-initialised ones. Fails if they have no default constructor.
  [[nodiscard]] Result<void> reset_list(std::size_t count) const;

  /// Makes an optional or a variant hold this alternative, and returns it. If it holds that one already, the value is
  /// kept. Otherwise it is value-initialised, which fails if it has no default constructor.
  [[nodiscard]] Result<LiveCursor> select_alternative(std::size_t index) const;

 private:
  [[nodiscard]] LiveCursor child(std::string_view step) const;

  const Description* type_;
  const std::byte* value_;
};

/// A part of a value, as `print_value` has printed it.
template <class Output>
struct PrintedPart {
  std::string name;
  ValueKind kind;
  ValueHint hint;
  Output output;
};

/// Prints a value from its leaves up. `notation(value, parts)` turns one value into an `Output`, given a vector of its
/// printed parts, from which it may move. A text is a leaf.
template <class Output, class Notation>
[[nodiscard]] Output print_value(const ValueCursor& value, const Notation& notation) {
  std::vector<PrintedPart<Output>> parts;
  if (value.hint() != ValueHint::text) {
    value.visit_parts([&](std::string_view name, const ValueCursor& part) {
      parts.push_back({std::string(name), part.kind(), part.hint(), print_value<Output>(part, notation)});
    });
  }
  return notation(value, parts);
}

}  // namespace throng::detail
