// Builds the tree of nodes from the SAX events of nlohmann/json, and works out the offset of each token.
#include "scene/source/source_json.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/bytes.hpp"
#include "core/internal/nearest_name.hpp"
#include "core/internal/relaxed_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <tuple>
#include <vector>

namespace throng::detail::scene {
namespace {

/// Turns relaxed JSON into strict JSON, without changing the offset of any token.
std::string without_comments_and_trailing_commas(std::string text, const SourceFile& file) {
  if (const std::optional<JsonSyntaxError> error = blank_comments_and_trailing_commas(text))
    fault("{}: {}", file.location_of(error->offset), error->cause);
  return text;
}

/// Returns the characters around an offset, up to the nearest spaces and punctuation of JSON.
std::string_view word_at(std::string_view text, std::size_t offset) {
  constexpr std::string_view separators = " \t\r\n,:[]{}\"";
  const std::size_t start = text.substr(0, offset).find_last_of(separators) + 1;
  return text.substr(start, text.find_first_of(separators, offset) - start);
}

/// An iterator that publishes how far the parser has read, because SAX events carry no position.
struct CountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *at; }
  CountingIterator& operator++() {
    *reached = ++at;
    return *this;
  }
  bool operator==(const CountingIterator& other) const { return at == other.at; }

  const char* at;
  const char** reached;
};

class NodeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  NodeBuilder(const SourceFile& file, std::string_view text, std::pmr::memory_resource& memory)
      : file_(file), text_(text), memory_(memory), reached_(text.data()) {}

  Node build() {
    nlohmann::json::sax_parse(CountingIterator{std::to_address(text_.begin()), &reached_},
                              CountingIterator{std::to_address(text_.end()), &reached_}, this);
    THRONG_ASSERT(pending_.size() == 1 && open_.empty());
    return pending_.front();
  }

  bool null() override { return add({.kind = Node::Kind::null}); }
  bool boolean(bool value) override { return add({.kind = Node::Kind::boolean, .number = std::uint64_t{value}}); }
  bool number_integer(std::int64_t value) override { return add({.kind = Node::Kind::number, .number = value}); }
  bool number_unsigned(std::uint64_t value) override { return add({.kind = Node::Kind::number, .number = value}); }
  bool number_float(double value, const std::string& /*text*/) override {
    return add({.kind = Node::Kind::number, .number = value});
  }
  bool string(std::string& value) override { return add({.kind = Node::Kind::string, .text = intern(value)}); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Node::Kind::object); }
  bool start_array(std::size_t /*size*/) override { return open(Node::Kind::array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& value) override {
    key_ = Key{intern(value), start_of_token()};
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(" - ") != std::string_view::npos ? cause.find(" - ") + 3 : cause.find("] ") + 2);
    cause = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 200));
    const std::size_t offset = std::min(position - 1, text_.size());
    const std::string_view word =
        cause.starts_with("invalid literal") || cause.starts_with("invalid number") ? word_at(text_, offset) : "";
    fault("{}: this is not JSON: {}{}{}", file_.location_of(offset), cause, word.empty() ? "" : " in " + quote(word),
          names_infinity(word) ? infinity_hint : "");
  }

 private:
  struct Key {
    std::string_view text;
    std::uint32_t offset;
  };

  /// The offset of the token that was just parsed. Call it once for every token. To find the end of a number, the
  /// parser reads one character more, but that character never starts a value.
  std::uint32_t start_of_token() {
    const std::size_t start = text_.find_first_not_of(" \t\r\n,:\xEF\xBB\xBF", last_end_);
    last_end_ = static_cast<std::size_t>(reached_ - text_.data());
    return static_cast<std::uint32_t>(start);
  }

  /// Copies a string into the file's arena.
  std::string_view intern(const std::string& text) {
    auto* const copy = static_cast<char*>(memory_.allocate(text.size() + 1, 1));
    return {copy, text.copy(copy, text.size())};
  }

  bool add(Node node) {
    node.file = &file_;
    node.offset = start_of_token();
    if (const std::optional<Key> key = std::exchange(key_, std::nullopt))
      std::tie(node.key, node.offset) = std::tuple(key->text, key->offset);
    if (++values_ > max_scene_values) node.refuse("a scene has at most {} values", max_scene_values);
    pending_.push_back(node);
    return true;
  }

  bool open(Node::Kind kind) {
    add({.kind = kind});
    if (open_.size() == max_json_depth) pending_.back().refuse("this is nested more than {} deep", max_json_depth);
    open_.push_back(pending_.size());
    return true;
  }

  bool close() {
    THRONG_ASSERT(!open_.empty() && open_.back() != 0 && open_.back() <= pending_.size());
    last_end_ = static_cast<std::size_t>(reached_ - text_.data());
    const std::span<Node> parts = std::span(pending_).subspan(open_.back());
    Node& container = pending_[open_.back() - 1];
    if (container.kind == Node::Kind::object) {
      std::ranges::sort(parts, {}, [](const Node& member) { return std::tie(member.key, member.offset); });
      const auto duplicate = std::ranges::adjacent_find(parts, {}, &Node::key);
      if (duplicate != parts.end())
        duplicate[1].refuse("{} is written twice; the first is at {}", quote(duplicate->key), duplicate->location());
    }
    for (const Node& part : parts) container.values += part.values;
    auto* const copies = static_cast<Node*>(memory_.allocate(parts.size_bytes() + 1, alignof(Node)));
    std::ranges::uninitialized_copy(parts, std::span(copies, parts.size()));
    container.first_part = copies;
    container.part_count = parts.size();
    pending_.resize(open_.back());
    open_.pop_back();
    return true;
  }

  const SourceFile& file_;
  std::string_view text_;
  std::pmr::memory_resource& memory_;
  const char* reached_;
  std::size_t last_end_ = 0;
  std::uint32_t values_ = 0;
  std::optional<Key> key_;

  /// A stack of the open containers, each followed by its finished children. `open_` has the index at which the
  /// children of each open container start.
  std::vector<Node> pending_;
  std::vector<std::size_t> open_;
};

constexpr std::array<std::string_view, 6> kind_names{"null",     "true or false", "a number",
                                                     "a string", "an array",      "an object"};

}  // namespace

const Node* Node::find(std::string_view member) const {
  const auto found = std::ranges::lower_bound(parts(), member, {}, &Node::key);
  return found != parts().end() && found->key == member ? &*found : nullptr;
}

std::string Node::location() const { return file->location_of(offset); }

bool names_infinity(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  constexpr std::array<std::string_view, 6> spellings{"inf", "Inf", "INF", "infinity", "Infinity", "unlimited"};
  return std::ranges::count(spellings, word) != 0;
}

void Node::refuse_kind(std::string_view what, std::string_view expected, std::string_view hint) const {
  const std::string found = kind == Kind::number    ? save::number_text(number)
                            : kind == Kind::string  ? quote(text)
                            : kind == Kind::boolean ? fmt::to_string(is_true())
                            : kind == Kind::array   ? fmt::format("an array of {}", part_count)
                                                    : std::string(kind_names[static_cast<std::size_t>(kind)]);
  refuse("{} must be {}, not {}{}", what, expected, found, hint);
}

const Node& Node::as(Kind wanted, std::string_view what) const {
  if (kind != wanted) refuse_kind(what, kind_names[static_cast<std::size_t>(wanted)]);
  return *this;
}

void Node::require_keys(std::string_view what, std::initializer_list<std::string_view> keys) const {
  for (const Node& member : as(Kind::object, what).parts()) {
    if (std::ranges::find(keys, member.key) != keys.end()) continue;
    member.refuse("{} has no key {}{}", what, quote(member.key), nearest_or_valid_names_hint(member.key, keys));
  }
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 100;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

SourceFile::SourceFile(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {
  if (text_.size() > max_source_bytes)
    fault("{}: it has {} bytes, and the limit is {}", path_, text_.size(), max_source_bytes);
  root_ = NodeBuilder(*this, without_comments_and_trailing_commas(text_, *this), memory_).build();
}

std::string SourceFile::location_of(std::size_t offset) const {
  const std::string_view before = without_byte_order_mark(std::string_view(text_).substr(0, offset));
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return fmt::format("{}:{}:{}", path_, std::ranges::count(before, '\n') + 1,
                     std::ranges::count_if(line, starts_character) + 1);
}

}  // namespace throng::detail::scene
