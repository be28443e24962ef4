// A JSON tree in which each value knows its file, line and column, so that any later stage can report an error there.
#pragma once

#include "core/internal/fault.hpp"
#include "save/internal/numbers.hpp"

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>

namespace throng::detail::scene {

/// Limits on a file's size and nesting depth, and on the number of JSON values in a scene.
inline constexpr std::size_t max_source_bytes = std::size_t{1} << 28U;
inline constexpr std::size_t max_json_depth = 256;
inline constexpr std::uint32_t max_scene_values = 50'000'000;

class SourceFile;

/// One JSON value. It and its strings belong to its `SourceFile`.
struct Node {
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

  Kind kind = Kind::null;

  /// The byte offset in the file of the value, or of its key if it is a member of an object.
  std::uint32_t offset = 0;

  /// The number of values in this subtree, including this one.
  std::uint32_t values = 1;
  const SourceFile* file = nullptr;

  /// Empty unless the value is a member of an object.
  std::string_view key = {};

  /// The contents of a string, unescaped.
  std::string_view text = {};

  /// The value of a number, or 0 or 1 for a boolean.
  save::Number number = {};

  /// An array's elements, or an object's members. Members are sorted by key, so their order in the file never matters.
  const Node* first_part = nullptr;
  std::size_t part_count = 0;

  [[nodiscard]] std::span<const Node> parts() const { return {first_part, part_count}; }
  [[nodiscard]] bool is_true() const { return number != save::Number(); }

  /// The member of an object with this key, or null.
  [[nodiscard]] const Node* find(std::string_view member) const;

  /// The source location, such as `level.json:12:5`.
  [[nodiscard]] std::string location() const;

  /// Throws a `Fault` whose message starts with this value's source location.
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    fault("{}: {}", location(), fmt::format(format, std::forward<Args>(args)...));
  }

  /// Throws a `Fault` that says "`what` must be `expected`", then what was found instead, and then the hint.
  [[noreturn]] void refuse_kind(std::string_view what, std::string_view expected, std::string_view hint = {}) const;

  /// Returns this node, or throws a `Fault` if it is of another kind. `what` names it in the message.
  // NOLINTNEXTLINE(modernize-use-nodiscard): it is also called only to check
  const Node& as(Kind wanted, std::string_view what) const;

  /// Throws a `Fault` unless this is an object whose keys are all among `keys`.
  void require_keys(std::string_view what, std::initializer_list<std::string_view> keys) const;
};

/// Quotes and escapes a user's text for a message, and shortens it if it is long.
[[nodiscard]] std::string quote(std::string_view text);

/// Whether a word is some other language's way to write an infinity, and what a message then says of ours.
[[nodiscard]] bool names_infinity(std::string_view word);
inline constexpr std::string_view infinity_hint = R"(; write an infinity as "inf" or "-inf")";

/// One parsed file. It owns its nodes, which point back to it, so it cannot be moved.
class SourceFile {
 public:
  /// Parses JSON that may have comments, trailing commas and a byte order mark. A syntax error throws a `Fault`.
  SourceFile(std::string path, std::string text);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;
  ~SourceFile() = default;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Node& root() const { return root_; }

  /// The source location of a byte offset, as `path:line:column`. Columns count UTF-8 characters, from 1.
  [[nodiscard]] std::string location_of(std::size_t offset) const;

 private:
  std::string path_;
  std::string text_;
  std::pmr::monotonic_buffer_resource memory_;
  Node root_;
};

}  // namespace throng::detail::scene
