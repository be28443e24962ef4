// Writes, reads and hands out the game's messages.
#include "net/protocol/user_messages.hpp"

#include "core/internal/assert.hpp"

namespace throng::detail::net {

Result<ByteVector> UserMessages::write(const TypeInfo& type, const void* message, const NetIdMap* wire_ids) const {
  return encode_value(schema_.messages, schema_.index_of_message(type), message, wire_ids)
      .map([](const EncodedValue& encoded) {
        BitWriter out = begin_message(MessageType::message);
        write_value(out, encoded);
        const Bytes bytes = out.bytes();
        return ByteVector(bytes.begin(), bytes.end());
      });
}

void UserMessages::read(BitReader& in, ClientId from, const NetIdMap* wire_ids) {
  THRONG_ASSERT(from <= max_client_id);
  const EncodedValue encoded = read_value(in, schema_.messages);
  if (in.has_failed()) return;
  BoxedValue message = decode_value(schema_.messages, encoded, wire_ids);
  if (!in.require(message.get() != nullptr)) return;
  if (from != 0) schema_.messages[encoded.type].codec.sanitise(message.get());
  received_.push_back({from, std::move(message)});
}

void UserMessages::each(const TypeInfo& type, Callback<ClientId, const void*> visit) const {
  // The lookup reports misuse even when no message has arrived.
  std::ignore = schema_.index_of_message(type);
  for (const ReceivedMessage& received : received_) {
    if (&received.message.type() == &type) visit(received.from, received.message.get());
  }
}

}  // namespace throng::detail::net
