// The game's own typed messages (RPCs), which are sent on the reliable stream.
#pragma once

#include <throng/ecs/detail/erased_callable.hpp>

#include "net/protocol/encoded_value.hpp"
#include "net/protocol/wire_format.hpp"

#include <vector>

namespace throng::detail::net {

/// Encodes outgoing messages, and holds the ones that were received during the current update.
class UserMessages {
 public:
  explicit UserMessages(const Schema& schema) : schema_(schema) {}

  /// Returns the complete reliable message. Fails if it exceeds `max_message_bytes`.
  [[nodiscard]] Result<ByteVector> write(const TypeInfo& type, const void* message, const NetIdMap* wire_ids) const;

  /// Decodes and stores a message whose `MessageType` has been read. `from` is 0 for the server. The reader fails if
  /// the message is malformed.
  void read(BitReader& in, ClientId from, const NetIdMap* wire_ids);

  /// Visits the stored messages of one type, in order of arrival. A type that is not a message is misuse.
  void each(const TypeInfo& type, Callback<ClientId, const void*> visit) const;

  void clear() { received_.clear(); }

 private:
  struct ReceivedMessage {
    ClientId from;
    BoxedValue message;
  };

  const Schema& schema_;
  std::vector<ReceivedMessage> received_;
};

}  // namespace throng::detail::net
