#include "net/word_plan.hpp"

#include <throng/net/components.hpp>

#include "net/directory.hpp"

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

void WordPlan::read_floats(Words words, std::span<float> floats) const {
  for (std::size_t i = 0; i < floats_.size(); ++i) floats[i] = float_of(words[floats_[i].word], floats_[i].step);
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
  if (floats_.empty() || share == 0 || std::ranges::equal(from, to)) return false;
  if (scratch.size() < 2 * floats_.size()) scratch.resize(2 * floats_.size());
  const std::span<float> way = std::span(scratch).first(floats_.size());
  const std::span<float> end = std::span(scratch).last(floats_.size());
  read_floats(from, way);
  read_floats(to, end);
  if (!subtract_floats(way, end)) return false;
  write_floats(end, way, share - 1, value);
  return true;
}

}  // namespace throng::detail::net
