#pragma once

#include <throng/net/hindsight.hpp>
#include <throng/net/server.hpp>

#include "net/feed.hpp"
#include "net/ledger.hpp"

#include <map>

namespace throng::detail::net {

/// The server's side of replication.
class Broadcaster {
 public:
  Broadcaster(Recorder& recorder, const ServerOptions& options);

  void admit(ClientId client, Connection& connection);
  void forget(ClientId client) { feeds_.erase(client); }

  /// Null if it has left.
  [[nodiscard]] Feed* feed_of(ClientId client);

  /// Before a tick, for each client.
  void note_view(ClientId client, std::uint64_t tick, std::uint32_t lag);
  [[nodiscard]] Hindsight hindsight() const;
  bool recall(ClientId client, Entity entity, const TypeInfo& type, void* value) const;

  /// After a tick. `tick` is the next.
  void send(std::uint64_t tick);

 private:
  Recorder& recorder_;
  std::uint64_t most_lag_;
  double bytes_per_second_;
  Ledger ledger_;
  std::map<ClientId, Feed> feeds_;

  /// By client.
  std::array<std::uint64_t, max_client_id + 1> views_{};
};

}  // namespace throng::detail::net
