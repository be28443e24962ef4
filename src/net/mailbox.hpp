#pragma once

#include <throng/ecs/detail/erased_callable.hpp>

#include "net/record.hpp"
#include "net/wire.hpp"

#include <vector>

namespace throng::detail::net {

/// The game's own messages.
class Mailbox {
 public:
  explicit Mailbox(const Recorder& recorder) : recorder_(recorder) {}

  [[nodiscard]] Result<BitWriter> write(const TypeInfo& type, const void* message) const;

  /// What follows the topic. `from` is 0 for the server. The reader fails if it is no message.
  void read(BitReader& in, ClientId from);

  void each(const TypeInfo& type, Callback<ClientId, const void*> visit) const;
  void clear() { letters_.clear(); }

 private:
  struct Letter {
    ClientId from;
    BoxedValue message;
  };

  const Recorder& recorder_;
  std::vector<Letter> letters_;
};

}  // namespace throng::detail::net
