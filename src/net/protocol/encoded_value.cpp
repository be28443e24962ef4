// Encodes and decodes messages, orders and events.
#include "net/protocol/encoded_value.hpp"

#include <fmt/format.h>

namespace throng::detail::net {
namespace {

/// The most that the type of a message, the tick of an order, and the start of the value take together.
constexpr std::size_t max_value_header_bytes = 20;

}  // namespace

Result<EncodedValue> encode_value(std::span<const NetType> types, std::size_t type, const void* value,
                                  const NetIdMap* wire_ids) {
  EncodedValue encoded{type};
  types[type].codec.encode(value, wire_ids, encoded.words);
  std::size_t size = max_value_header_bytes;
  for (const Word word : encoded.words) size += (bit_width_of(word | 1U) + 6) / 7;
  if (size <= max_message_bytes) return encoded;
  return failure(
      fmt::format("this {} takes {} bytes, and the limit is {}", types[type].type->name, size, max_message_bytes));
}

void write_value(BitWriter& out, const EncodedValue& value) {
  out.write_varint(value.type, 2);
  out.write_varint(value.words.size(), 3);
  for (Word word : value.words) {
    for (; word >= 0x80; word >>= 7U) out.write_bits((word & 0x7FU) | 0x80U, 8);
    out.write_bits(word, 8);
  }
}

EncodedValue read_value(BitReader& in, std::span<const NetType> types) {
  EncodedValue value{in.read_varint(2)};
  if (!in.require(value.type < types.size())) return {};
  value.words.resize(in.read_bounded(in.bits_left() / 8, 3));
  for (Word& word : value.words) {
    Word group = 0x80;
    for (unsigned shift = 0; group >= 0x80 && in.require(shift < 32); shift += 7) {
      group = static_cast<Word>(in.read_bits(8));
      word |= (group & 0x7FU) << shift;
    }
  }
  return value;
}

BoxedValue decode_value(std::span<const NetType> types, const EncodedValue& value, const NetIdMap* wire_ids) {
  BoxedValue decoded = types[value.type].default_value();
  return types[value.type].codec.decode(value.words, wire_ids, decoded.get()) ? std::move(decoded) : BoxedValue();
}

}  // namespace throng::detail::net
