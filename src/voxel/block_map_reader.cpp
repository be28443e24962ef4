#include <throng/jobs/detail/buffer.hpp>

#include "voxel/formats.hpp"
#include "voxel/meter.hpp"
#include "voxel/world_builder.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace throng::detail::voxel {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(block_map_padding >= simdjson::SIMDJSON_PADDING);

/// None if no one horizontal axis is the nearest.
std::optional<Facing> facing_toward(const std::array<double, 3>& forward) {
  const double x = std::abs(forward[0]);
  const double y = std::abs(forward[1]);
  const double z = std::abs(forward[2]);
  constexpr double clearly = 1.0001;
  if (x > clearly * y && x > clearly * z) return forward[0] > 0 ? Facing::plus_x : Facing::minus_x;
  if (z > clearly * x && z > clearly * y) return forward[2] > 0 ? Facing::plus_z : Facing::minus_z;
  return std::nullopt;
}

/// Each function that returns a bool returns false after `refuse`.
class BlockMapReader {
 public:
  BlockMapReader(std::string_view text, const VoxelReadOptions& options)
      : text_(text),
        options_(options),
        meter_(options.progress, VoxelStage::parsing, text.size()),
        metered_to_(text.data()) {}

  Result<VoxelMap> read(Scheduler& scheduler) {
    if (!read_root()) return failure(fault_);
    if (cells_.size() != blocks_.size()) {
      return failure(fmt::format("it has {} keys but {} values", cells_.size(), blocks_.size()));
    }
    WorldBuilder builder(options_);
    for (std::size_t i = 0; i < cells_.size(); ++i) builder.add(cells_[i], blocks_[i]);
    return builder.finish(scheduler).map(
        [&](VoxelWorld world) { return VoxelMap{std::move(world), std::move(table_)}; });
  }

 private:
  bool read_root() {
    ondemand::parser parser;
    ondemand::object root;
    if (!accept(parser.iterate(text_.data(), text_.size(), text_.size() + block_map_padding).get(document_)))
      return false;
    has_place_ = true;
    if (!accept(document_.get_object().get(root))) return false;
    const bool is_read =
        read_fields(root, "the map", std::array<std::string_view, 3>{"keys", "values", block_map_table_field}, 0b011,
                    [&](std::size_t field, ondemand::value value) {
                      if (field == 2) return read_table(value);
                      return field == 0 ? read_array(value, "keys", cells_, &BlockMapReader::read_cell)
                                        : read_array(value, "values", blocks_, &BlockMapReader::read_block);
                    });
    if (is_read && location() != end()) return refuse("more text follows the end of the map");
    meter_.advance(static_cast<std::uint64_t>(end() - metered_to_));
    return is_read;
  }

  template <class T>
  bool read_array(ondemand::value value, std::string_view name, Buffer<T>& entries,
                  bool (BlockMapReader::*read_entry)(ondemand::object&)) {
    ondemand::array array;
    if (!accept(value.get(array), name, "an array")) return false;
    array_name_ = name;
    entry_number_ = 0;
    for (auto element : array) {
      ondemand::object entry;
      if (!accept(element.get(entry), "it", "an object") || !(this->*read_entry)(entry)) return false;
      if (++entry_number_ % 16384 == 0 && !take_stock(entries.size() * sizeof(T))) return false;
    }
    array_name_ = {};
    return true;
  }

  bool take_stock(std::size_t memory) {
    const char* place = location();
    meter_.advance(static_cast<std::uint64_t>(place - std::exchange(metered_to_, place)));
    if (memory > options_.max_memory) fault_ = too_much_memory(options_).value().message;
    if (meter_.is_cancelled()) fault_ = cancelled().value().message;
    return fault_.empty();
  }

  /// Calls `read_field(number, value)` for the fields that have these names, and skips the others.
  template <std::size_t Count, class ReadField>
  [[gnu::always_inline]] bool read_fields(ondemand::object& object, std::string_view what,
                                          const std::array<std::string_view, Count>& names, unsigned required,
                                          const ReadField& read_field) {
    unsigned seen = 0;
    for (auto member : object) {
      ondemand::field field;
      if (!accept(std::move(member).get(field))) return false;
      const char* key = field.key().raw();
      std::size_t number = 0;
      const auto is_key = [key](std::string_view name) {
        return std::memcmp(key, name.data(), name.size()) == 0 && key[name.size()] == '"';
      };
#pragma GCC unroll 3
      for (; number < Count; ++number) {
        if (is_key(names[number])) break;
      }
      if (number == Count) continue;
      if ((seen >> number & 1U) != 0) return refuse(fmt::format("{} has \"{}\" twice", what, names[number]));
      seen |= 1U << number;
      if (!read_field(number, field.value())) return false;
    }
    return (required & ~seen) == 0 ||
           refuse(fmt::format("{} lacks \"{}\"", what, names[at(lowest_bit(required & ~seen))]));
  }

  bool read_cell(ondemand::object& entry) {
    Int3& cell = cells_.emplace_back();
    return read_fields(entry, "it", axis_names, 0b111, [&](std::size_t axis, ondemand::value value) {
      return read_whole(value, axis_names[axis], cell[static_cast<int>(axis)]);
    });
  }

  bool read_block(ondemand::object& entry) {
    static constexpr std::array<std::string_view, 3> names{"type", "typeIndex", "forward"};
    ShapeId shape = ramp_shape;
    std::uint16_t material = 0;
    std::array<double, 3> forward{};
    const bool is_read = read_fields(entry, "it", names, 0b011, [&](std::size_t field, ondemand::value value) {
      if (field == 2) return shape == cube_shape || read_forward(value, forward);
      return field == 0 ? read_whole(value, names[0], shape) : read_whole(value, names[1], material);
    });
    if (!is_read) return false;
    const std::optional<Facing> facing = shape == cube_shape ? Facing::plus_z : facing_toward(forward);
    if (!facing) {
      return refuse(fmt::format("a block of type {} must face along x or z, but its forward is ({}, {}, {})", shape,
                                forward[0], forward[1], forward[2]));
    }
    blocks_.emplace_back(shape, material, *facing);
    return true;
  }

  /// What is no vector is left for `facing_toward` to refuse, since this may yet turn out to be a cube.
  bool read_forward(ondemand::value value, std::array<double, 3>& forward) {
    ondemand::object object;
    if (const simdjson::error_code error = value.get(object)) return error == simdjson::INCORRECT_TYPE || accept(error);
    return read_fields(object, "forward", axis_names, 0, [&](std::size_t axis, ondemand::value part) {
      if (part.get(forward[axis]) != simdjson::SUCCESS) forward[axis] = std::numeric_limits<double>::quiet_NaN();
      return true;
    });
  }

  /// Some tools write 7 as 7.0.
  template <class Whole>
  [[gnu::always_inline]] bool read_whole(ondemand::value value, std::string_view name, Whole& whole) {
    using Limits = std::numeric_limits<Whole>;
    std::int64_t number = 0;
    if (value.get(number) != simdjson::SUCCESS) [[unlikely]] {
      double real = 0;
      const bool is_whole = value.get(real) == simdjson::SUCCESS && real == std::floor(real) && std::abs(real) < 1e12;
      number = is_whole ? static_cast<std::int64_t>(real) : std::int64_t{Limits::max()} + 1;
    }
    whole = static_cast<Whole>(number);
    return whole == number ||
           refuse(fmt::format("{} must be a whole number from {} to {}", name, Limits::min(), Limits::max()));
  }

  bool read_table(ondemand::value value) {
    std::string_view text;
    if (!accept(value.get(text), block_map_table_field, "a string")) return false;
    const auto keep = [&](BlockTable table) { table_ = std::move(table); };
    const Result<void> done = BlockTable::from_json(text, block_map_table_field).map(keep);
    if (!done) fault_ = done.error().message;
    return done.has_value();
  }

  [[gnu::always_inline]] bool accept(simdjson::error_code error, std::string_view what = "the file",
                                     std::string_view kind = "a JSON object") {
    return error == simdjson::SUCCESS || refuse(error, what, kind);
  }

  [[gnu::cold]] bool refuse(simdjson::error_code error, std::string_view what, std::string_view kind) {
    switch (error) {
      case simdjson::INCORRECT_TYPE:
      case simdjson::NUMBER_ERROR: return refuse(fmt::format("{} must be {}", what, kind));
      case simdjson::UTF8_ERROR: return refuse("it is not valid UTF-8; save it as that");
      case simdjson::UNESCAPED_CHARS:
        return refuse("a string holds a line break or another control character; a quotation mark may be missing");
      case simdjson::UNCLOSED_STRING: return refuse("the file ends early, inside a string");
      case simdjson::TAPE_ERROR:
        return refuse(location() == end()
                          ? "the file ends early"
                          : "it is not valid JSON: a comma, colon, bracket or key is missing or out of place");
      case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
        has_place_ = false;
        return refuse(std::ranges::count(text_, '{') > std::ranges::count(text_, '}')
                          ? "the file ends early"
                          : "more text follows the end of the map");
      default: return refuse(simdjson::error_message(error));
    }
  }

  [[gnu::cold]] bool refuse(std::string_view cause) {
    if (has_place_) {
      const std::string_view before = text_.substr(0, static_cast<std::size_t>(location() - text_.data()));
      fault_ =
          fmt::format("line {}, column {}: ", std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n'));
    }
    if (!array_name_.empty()) fault_ += fmt::format("in {}[{}], ", array_name_, entry_number_);
    fault_ += cause;
    return false;
  }

  [[nodiscard]] const char* end() const { return text_.data() + text_.size(); }

  [[nodiscard]] const char* location() {
    const char* place = nullptr;
    return document_.current_location().get(place) == simdjson::SUCCESS ? place : end();
  }

  static constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};

  std::string_view text_;
  VoxelReadOptions options_;
  Meter meter_;
  const char* metered_to_;
  ondemand::document document_;

  Buffer<Int3> cells_;
  Buffer<Block> blocks_;
  BlockTable table_;

  // For messages.
  bool has_place_ = false;
  std::string_view array_name_;
  std::size_t entry_number_ = 0;
  std::string fault_;
};

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace

bool may_be_block_map(std::string_view start) {
  const std::string_view text = without_byte_order_mark(start);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

Result<VoxelMap> read_block_map(Scheduler& scheduler, std::string_view text, const VoxelReadOptions& options) {
  return BlockMapReader(without_byte_order_mark(text), options).read(scheduler);
}

}  // namespace throng::detail::voxel
