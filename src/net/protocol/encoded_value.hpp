// The wire form of a value whose type is given by an index: a message, an order or an event.
#pragma once

#include <throng/core/error.hpp>

#include "net/encoding/bit_stream.hpp"
#include "net/protocol/schema.hpp"

#include <cstdint>
#include <span>

namespace throng::detail::net {

struct EncodedValue {
  /// The index of its type in one of the schema's lists.
  std::size_t type = 0;
  WordVector words = {};

  friend bool operator==(const EncodedValue&, const EncodedValue&) = default;
};

/// Encodes a value of `types[type]`. Fails if it would take more than `max_message_bytes` on the wire.
[[nodiscard]] Result<EncodedValue> encode_value(std::span<const NetType> types, std::size_t type, const void* value,
                                                const NetIdMap* wire_ids);

/// Writes the type, the number of words, and each word in LEB128, so that ASCII text takes one byte a character.
void write_value(BitWriter& out, const EncodedValue& value);

/// The inverse of `write_value`. The reader fails unless the type is one of `types`, but the words are not checked.
[[nodiscard]] EncodedValue read_value(BitReader& in, std::span<const NetType> types);

/// Returns the value, or an empty box if the words are malformed.
[[nodiscard]] BoxedValue decode_value(std::span<const NetType> types, const EncodedValue& value,
                                      const NetIdMap* wire_ids);

}  // namespace throng::detail::net
