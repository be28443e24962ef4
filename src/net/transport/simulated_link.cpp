// A network simulator with latency, jitter, loss, duplication, reordering and a bottleneck, driven by a seed and a
// virtual clock.
#include <throng/core/random.hpp>
#include <throng/net/simulated_link.hpp>

#include "core/internal/misuse.hpp"
#include "net/encoding/bit_stream.hpp"
#include "net/transport/udp.hpp"

#include <algorithm>
#include <map>

namespace throng {
namespace detail::net {

/// Shared by a SimulatedLink and its ends, so that any of them may be destroyed first.
struct LinkState {
  struct InFlight {
    Transport::Peer peer;
    ByteVector bytes;
  };

  /// Datagrams in flight, by arrival time in seconds.
  using Queue = std::multimap<double, InFlight>;

  /// The route between the server and one client.
  struct Path {
    LinkConditions conditions;
    Queue to_client = {};

    /// False once the server has closed this peer. The client's datagrams are then dropped.
    bool is_open = true;

    // When the bottleneck in each direction will have emptied its queue, in seconds.
    double up_idle_at = 0;
    double down_idle_at = 0;
  };

  /// Puts a datagram in flight, subject to the conditions. One that exceeds the MTU is dropped.
  void transmit(Queue& queue, const LinkConditions& conditions, double& idle_at, Transport::Peer peer, Bytes bytes) {
    if (bytes.size() + ipv4_udp_overhead > mtu) return;
    double queueing_delay = 0;
    if (const double rate = conditions.bytes_per_second; rate > 0) {
      // A drop-tail queue. The datagram that an idle bottleneck starts on at once needs no room in it.
      const auto size = static_cast<double>(bytes.size() + ipv4_udp_overhead);
      if (idle_at > now && (idle_at - now) * rate + size > static_cast<double>(conditions.queue_bytes)) return;
      idle_at = std::max(idle_at, now) + size / rate;
      queueing_delay = idle_at - now;
    }
    for (int copies = random.chance(conditions.duplication) ? 2 : 1; copies > 0; --copies) {
      double delay = queueing_delay + conditions.round_trip / 2 + conditions.jitter * random.uniform();
      if (random.chance(conditions.reordering)) delay += 0.05 * random.uniform();
      if (!random.chance(conditions.loss)) queue.emplace(now + delay, InFlight{peer, {bytes.begin(), bytes.end()}});
    }
  }

  Random random;
  std::size_t mtu;
  double now = 0;
  Queue to_server = {};
  std::map<Transport::Peer, Path> paths = {};
  Transport::Peer last_peer = 0;
  bool has_server = false;
};

namespace {

class LinkEnd final : public Transport {
 public:
  /// `self` is the number by which the server knows this client, or 0 for the server's end.
  LinkEnd(std::shared_ptr<LinkState> link, Peer self) : link_(std::move(link)), self_(self) {}

  ~LinkEnd() override {
    link_->paths.erase(self_);
    if (self_ == 0) link_->has_server = false;
  }

  void send(Peer peer, Bytes bytes) override {
    const auto found = link_->paths.find(self_ != 0 ? self_ : peer);
    if (found == link_->paths.end()) return;
    LinkState::Path& path = found->second;
    if (self_ == 0) return link_->transmit(path.to_client, path.conditions, path.down_idle_at, 0, bytes);
    if (path.is_open && link_->has_server)
      link_->transmit(link_->to_server, path.conditions, path.up_idle_at, self_, bytes);
  }

  std::optional<Datagram> receive() override {
    LinkState::Queue& queue = self_ != 0 ? link_->paths.at(self_).to_client : link_->to_server;
    if (queue.empty() || queue.begin()->first > link_->now + 1e-9) return std::nullopt;
    received_ = std::move(queue.extract(queue.begin()).mapped());
    return Datagram{received_.peer, received_.bytes};
  }

  void close(Peer peer) override {
    if (self_ != 0) return;
    if (const auto found = link_->paths.find(peer); found != link_->paths.end()) found->second.is_open = false;
    std::erase_if(link_->to_server, [&](const auto& in_flight) { return in_flight.second.peer == peer; });
  }

  [[nodiscard]] std::size_t max_datagram() const override { return link_->mtu - ipv4_udp_overhead; }
  [[nodiscard]] std::size_t overhead() const override { return ipv4_udp_overhead; }

 private:
  std::shared_ptr<LinkState> link_;
  Peer self_;
  LinkState::InFlight received_{};
};

}  // namespace
}  // namespace detail::net

using namespace detail::net;

SimulatedLink::SimulatedLink(const LinkOptions& options)
    : state_(std::make_shared<LinkState>(LinkState{Random(options.seed), options.mtu})) {
  if (options.mtu < min_datagram_bytes + ipv4_udp_overhead)
    detail::misuse("a link's mtu must be at least {}, not {}", min_datagram_bytes + ipv4_udp_overhead, options.mtu);
}

std::unique_ptr<Transport> SimulatedLink::server_end() {
  if (std::exchange(state_->has_server, true)) detail::misuse("a link has one server_end. Make another link.");
  return std::make_unique<LinkEnd>(state_, 0);
}

std::unique_ptr<Transport> SimulatedLink::client_end(const LinkConditions& conditions) {
  state_->paths.emplace(++state_->last_peer, LinkState::Path{conditions});
  return std::make_unique<LinkEnd>(state_, state_->last_peer);
}

void SimulatedLink::set_conditions(const LinkConditions& conditions) {
  for (auto& [peer, path] : state_->paths) path.conditions = conditions;
}

void SimulatedLink::advance(double seconds) { state_->now += seconds; }

}  // namespace throng
