#include "net/word_plan.hpp"

#include <throng/net/components.hpp>

#include "core/misuse.hpp"
#include "ecs/type_registry.hpp"
#include "net/directory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace throng::detail::net {
namespace {

template <class T>
T load(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void store(std::byte* place, const T& value) {
  std::memcpy(place, &value, sizeof value);
}

Word steps_in(float value, float step) {
  constexpr double most = 1 << 30;
  const double steps = static_cast<double>(value) / step;

  // Adding so large a number rounds to a whole one, and leaves that in the low bits.
  return steps == steps ? static_cast<Word>(std::bit_cast<std::uint64_t>(std::clamp(steps, -most, most) + 0x1.8p52))
                        : 0;
}

float float_of(Word word, float step) {
  return step == 0 ? std::bit_cast<float>(word)
                   : static_cast<float>(static_cast<std::int32_t>(word) * static_cast<double>(step));
}

Word widened(const Description& type, const std::byte* place) {
  if (type.size == sizeof(Word)) return load<Word>(place);
  const Word low = type.size == 1 ? Word{load<std::uint8_t>(place)} : Word{load<std::uint16_t>(place)};
  const Word sign = type.kind == ValueKind::signed_integer ? Word{1} << (8 * type.size - 1) : 0;
  return (low ^ sign) - sign;
}

void put_wide(WordVector& words, std::uint64_t bits) {
  words.push_back(static_cast<Word>(bits));
  words.push_back(static_cast<Word>(bits >> 32U));
}

void encode_custom(const Description& type, const std::byte* value, WordVector& words) {
  const std::vector<std::byte> bytes = type.custom_bytes(value);
  words.push_back(static_cast<Word>(bytes.size()));
  const std::size_t first = words.size();
  words.resize(first + (bytes.size() + 3) / 4);
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(words.data() + first));
}

// The value is not const. Descriptions only offer a const view of lists.
std::span<std::byte> elements_of(const Description& type, std::byte* list) {
  const std::span<const std::byte> bytes = type.list_bytes(list);
  return {const_cast<std::byte*>(bytes.data()), bytes.size()};
}

}  // namespace

class WordPlan::Builder {
 public:
  Builder(WordPlan& plan, const TypeInfo& type, std::span<const FieldOptions> fields)
      : plan_(plan), name_(type.name), fields_(fields), is_used_(fields.size()) {
    add(*type.description, 0, "", FieldOptions(), plan.leaves_);

    // These come last, so that all the others have fixed places among the words.
    plan.least_words_ += open_ended_.size();
    plan.leaves_.insert(plan.leaves_.end(), open_ended_.begin(), open_ended_.end());
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const FieldOptions& field = fields[i];
      if (!is_used_[i]) misuse("{} has no field \"{}\". Name one that THRONG_DESCRIBE lists.", name_, field.path);
      if (!(field.step == 0 || (field.step >= 1e-20F && field.step <= 1e20F)) || !(field.leap >= 0))
        misuse("the field \"{}\" of {} needs a step of 0 or from 1e-20 to 1e20, and a leap of at least 0", field.path,
               name_);
    }
  }

 private:
  void add(const Description& type, std::size_t offset, const std::string& path, FieldOptions options,
           std::vector<Leaf>& leaves) {
    bool has_own_step = false;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (fields_[i].path != path) continue;
      options = fields_[i];
      is_used_[i] = true;
      has_own_step = options.step != 0;
    }
    const std::size_t floats_before = floats_seen_;
    if (type.name == description_of<Press>.name) {
      plan_.presses_.push_back(static_cast<Word>(plan_.least_words_));
      plan_.press_offsets_.push_back(offset);
    }
    for (const Field& field : type.fields) {
      if (field.role == Role::derived) continue;
      plan_.layout_ += fmt::format(" {}:", field.name);
      add(*field.type, offset + field.offset, fmt::format("{}{}{}", path, path.empty() ? "" : ".", field.name), options,
          leaves);
    }
    if (type.kind == ValueKind::array) {
      const std::size_t first_float = plan_.floats_.size();
      for (std::size_t at = 0; at < type.size; at += type.element->size)
        add(*type.element, offset + at, path, options, leaves);
      if (type.name == "Quat" && plan_.floats_.size() > first_float) plan_.floats_[first_float].starts_rotation = true;
    } else if (type.kind != ValueKind::structure) {
      add_leaf({form_of(type, options, path), offset, &type, options.step}, path, options, leaves);
    }
    if (has_own_step && floats_seen_ == floats_before)
      misuse("the field \"{}\" of {} has a step, but no 32-bit float to round to it", path, name_);
  }

  void add_leaf(Leaf leaf, const std::string& path, const FieldOptions& options, std::vector<Leaf>& leaves) {
    const bool is_float = leaf.form == Form::real || leaf.form == Form::stepped;
    const bool is_wide = leaf.form == Form::wide_real || leaf.form == Form::wide_integer || leaf.form == Form::entity;
    plan_.layout_ += fmt::format(" {}/{}", described_name(*leaf.type), is_float ? leaf.step : 0);
    for (const Enumerator& each : leaf.type->enumerators) plan_.layout_ += fmt::format(" {}={}", each.name, each.bits);
    floats_seen_ += is_float ? 1 : 0;
    plan_.has_steps_ = plan_.has_steps_ || leaf.form == Form::stepped;
    if (leaf.form == Form::list) add(*leaf.type->element, 0, path, options, leaf.element);
    if (leaf.form == Form::list && leaf.element.empty()) refuse(path);
    if (&leaves != &plan_.leaves_) return leaves.push_back(std::move(leaf));

    plan_.likely_bits_ +=
        leaf.form == Form::stepped ? 12 : (is_float ? 34 : 4 * std::min<std::size_t>(leaf.type->size, 8));
    if (leaf.form == Form::list || leaf.form == Form::custom) {
      plan_.has_fixed_size_ = false;
      return open_ended_.push_back(std::move(leaf));
    }
    if (is_float && options.leap > 0)
      plan_.floats_.push_back({leaf.offset, plan_.least_words_, leaf.step, options.leap, false});
    plan_.least_words_ += is_wide ? 2 : 1;
    leaves.push_back(std::move(leaf));
  }

  [[nodiscard]] Form form_of(const Description& type, const FieldOptions& options, const std::string& path) const {
    const bool is_wide = type.size > sizeof(Word);
    switch (type.kind) {
      case ValueKind::boolean: return Form::flag;
      case ValueKind::signed_integer:
      case ValueKind::unsigned_integer: return is_wide ? Form::wide_integer : Form::integer;
      case ValueKind::real:
        if (is_wide) return Form::wide_real;
        return options.step != 0 ? Form::stepped : Form::real;
      case ValueKind::entity: return Form::entity;
      case ValueKind::custom: return Form::custom;
      default:
        if (type.resize_list == nullptr) refuse(path);
        return Form::list;
    }
  }

  [[noreturn]] void refuse(const std::string& path) const {
    misuse(
        "{}{}{} cannot travel: it is an Asset, is derived, or is a list of what is empty or has no default "
        "constructor. Put it in a prefab on the client, and name that with Replicated::kind.",
        name_, path.empty() ? "" : ".", path);
  }

  WordPlan& plan_;
  std::string_view name_;
  std::span<const FieldOptions> fields_;
  std::vector<bool> is_used_;
  std::vector<Leaf> open_ended_;
  std::size_t floats_seen_ = 0;
};

WordPlan::WordPlan(const TypeInfo& type, std::span<const FieldOptions> fields) { Builder(*this, type, fields); }

void WordPlan::encode(const void* value, const Directory* directory, WordVector& words) const {
  encode_leaves(leaves_, static_cast<const std::byte*>(value), directory, words);
}

void WordPlan::encode_leaves(std::span<const Leaf> leaves, const std::byte* value, const Directory* directory,
                             WordVector& words) {
  for (const Leaf& leaf : leaves) {
    const std::byte* place = value + leaf.offset;
    switch (leaf.form) {
      case Form::flag:
      case Form::integer:
      case Form::real: words.push_back(widened(*leaf.type, place)); break;
      case Form::stepped: words.push_back(steps_in(load<float>(place), leaf.step)); break;
      case Form::wide_real:
      case Form::wide_integer: put_wide(words, load<std::uint64_t>(place)); break;
      case Form::entity:
        put_wide(words, directory != nullptr ? directory->id_of(load<Entity>(place)) : load<Entity>(place).bits());
        break;
      case Form::custom: encode_custom(*leaf.type, place, words); break;
      case Form::list:
        const std::span<const std::byte> elements = leaf.type->list_bytes(place);
        words.push_back(static_cast<Word>(elements.size() / leaf.type->element->size));
        for (std::size_t at = 0; at < elements.size(); at += leaf.type->element->size)
          encode_leaves(leaf.element, &elements[at], directory, words);
    }
  }
}

/// Its functions return false if the words are no value.
struct WordPlan::Decoder {
  Words words;
  const Directory* directory;
  bool has_changed = false;

  Word take() { return std::exchange(words, words.subspan(1)).front(); }

  std::uint64_t take_wide() {
    const std::uint64_t low = take();
    return low | std::uint64_t{take()} << 32U;
  }

  Entity take_entity() {
    if (directory != nullptr) return directory->find(take_wide());

    // In a command, a placeholder would be misuse.
    const auto entity = std::bit_cast<Entity>(take_wide());
    return is_placeholder(entity) ? Entity() : entity;
  }

  template <class T>
  void put(std::byte* place, T value) {
    has_changed |= std::memcmp(place, &value, sizeof value) != 0;
    store(place, value);
  }

  void put_narrowed(std::byte* place, std::size_t size, Word word) {
    if (size == 1) return put(place, static_cast<std::uint8_t>(word));
    size == 2 ? put(place, static_cast<std::uint16_t>(word)) : put(place, word);
  }

  bool decode(std::span<const Leaf> leaves, std::byte* value) {
    for (const Leaf& leaf : leaves) {
      std::byte* place = value + leaf.offset;
      if (words.size() < (leaf.form >= Form::wide_real && leaf.form <= Form::entity ? 2U : 1U)) return false;
      switch (leaf.form) {
        case Form::flag: put(place, take() != 0); break;
        case Form::integer: put_narrowed(place, leaf.type->size, take()); break;
        case Form::real: put(place, take()); break;
        case Form::stepped: put(place, std::bit_cast<Word>(float_of(take(), leaf.step))); break;
        case Form::wide_real:
        case Form::wide_integer: put(place, take_wide()); break;
        case Form::entity: put(place, take_entity().bits()); break;
        case Form::custom:
        case Form::list:
          if (!(leaf.form == Form::list ? decode_list(leaf, place) : decode_custom(*leaf.type, place))) return false;
      }
    }
    return true;
  }

  bool decode_list(const Leaf& leaf, std::byte* list) {
    const std::size_t count = take();
    const std::size_t stride = leaf.type->element->size;
    if (count > words.size() / leaf.element.size()) return false;
    has_changed |= count * stride != leaf.type->list_bytes(list).size();
    leaf.type->resize_list(list, count);
    std::byte* element = elements_of(*leaf.type, list).data();
    for (std::size_t i = 0; i < count; ++i, element += stride) {
      if (!decode(leaf.element, element)) return false;
    }
    return true;
  }

  bool decode_custom(const Description& type, std::byte* value) {
    const std::size_t size = take();
    if (size > words.size_bytes()) return false;
    const std::span<const std::byte> bytes = std::as_bytes(words).first(size);
    words = words.subspan((size + 3) / 4);
    if (std::ranges::equal(bytes, type.custom_bytes(value))) return true;
    has_changed = true;
    const Result<std::shared_ptr<void>> read = type.custom_read(bytes);
    if (read) type.custom_assign(value, read->get());
    return read.has_value();
  }
};

bool WordPlan::decode(Words words, const Directory* directory, void* value) const {
  return update(words, directory, value) != Update::malformed;
}

WordPlan::Update WordPlan::update(Words words, const Directory* directory, void* value) const {
  Decoder decoder{words, directory};
  if (!decoder.decode(leaves_, static_cast<std::byte*>(value)) || !decoder.words.empty()) return Update::malformed;
  return decoder.has_changed ? Update::changed : Update::same;
}

template <class Visit>
void WordPlan::for_each_number(std::span<const Leaf> leaves, std::byte* value, const Visit& visit) {
  for (const Leaf& leaf : leaves) {
    if (leaf.form != Form::list) {
      visit(leaf, value + leaf.offset);
      continue;
    }
    const std::span<std::byte> elements = elements_of(*leaf.type, value + leaf.offset);
    for (std::size_t at = 0; at < elements.size(); at += leaf.type->element->size)
      for_each_number(leaf.element, &elements[at], visit);
  }
}

bool WordPlan::clear_presses(void* value) const {
  bool was_pressed = false;
  for (const std::size_t offset : press_offsets_) {
    std::byte* place = static_cast<std::byte*>(value) + offset;
    was_pressed = was_pressed || load<Press>(place);
    store(place, Press());
  }
  return was_pressed;
}

void WordPlan::tame(void* value) const {
  for_each_number(leaves_, static_cast<std::byte*>(value), [](const Leaf& leaf, std::byte* place) {
    if (leaf.form == Form::real && !std::isfinite(load<float>(place))) store(place, 0.0F);
    if (leaf.form == Form::wide_real && !std::isfinite(load<double>(place))) store(place, 0.0);
  });
}

bool WordPlan::quantise(void* value) const {
  bool has_changed = false;
  for_each_number(leaves_, static_cast<std::byte*>(value), [&](const Leaf& leaf, std::byte* place) {
    if (leaf.form != Form::stepped) return;
    const auto rounded = std::bit_cast<Word>(float_of(steps_in(load<float>(place), leaf.step), leaf.step));
    has_changed = has_changed || rounded != load<Word>(place);
    store(place, rounded);
  });
  return has_changed;
}

void WordPlan::read_floats(Words words, std::vector<float>& floats) const {
  for (const Float& each : floats_) floats.push_back(float_of(words[each.word], each.step));
}

bool WordPlan::subtract_floats(std::span<float> from, std::span<const float> to) const {
  bool is_near = true;
  for (std::size_t i = 0; i < floats_.size(); ++i) {
    // A quaternion and its negative are one rotation.
    if (floats_[i].starts_rotation &&
        from[i] * to[i] + from[i + 1] * to[i + 1] + from[i + 2] * to[i + 2] + from[i + 3] * to[i + 3] < 0) {
      for (float& part : from.subspan(i, 4)) part = -part;
    }
    from[i] = to[i] - from[i];
    is_near = is_near && std::abs(from[i]) <= floats_[i].leap;
  }
  return is_near;
}

void WordPlan::write_floats(std::span<const float> base, std::span<const float> way, float share, void* value) const {
  auto* bytes = static_cast<std::byte*>(value);
  for (std::size_t i = 0; i < floats_.size(); ++i) store(bytes + floats_[i].offset, base[i] + way[i] * share);
  for (const Float& each : floats_) {
    if (!each.starts_rotation) continue;
    const auto parts = load<Vec4>(bytes + each.offset);
    if (const float square = glm::dot(parts, parts); square > 0) store(bytes + each.offset, parts / std::sqrt(square));
  }
}

bool WordPlan::blend(Words from, Words to, float share, void* value, std::vector<float>& scratch) const {
  if (!has_floats() || share == 0 || std::ranges::equal(from, to)) return false;
  if (scratch.size() < 2 * floats_.size()) scratch.resize(2 * floats_.size());
  const std::span<float> way = std::span(scratch).first(floats_.size());
  const std::span<float> end = std::span(scratch).last(floats_.size());
  for (std::size_t i = 0; const Float& each : floats_) {
    way[i] = float_of(from[each.word], each.step);
    end[i++] = float_of(to[each.word], each.step);
  }
  if (!subtract_floats(way, end)) return false;
  write_floats(end, way, share - 1, value);
  return true;
}

}  // namespace throng::detail::net
