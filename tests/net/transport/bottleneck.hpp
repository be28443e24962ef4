// A pair of bare connections over a simulated link, for measuring a bulk transfer beside a game's small packets.
#pragma once

#include <throng/net/simulated_link.hpp>

#include "net/transport/connection.hpp"

#include <algorithm>
#include <vector>

namespace throng::test {

class Bottleneck {
 public:
  explicit Bottleneck(const LinkConditions& conditions, std::uint64_t seed = 0, double bulk_bytes_per_second = 1e7)
      : link({.seed = seed}),
        server_end_(link.server_end()),
        client_end_(link.client_end(conditions)),
        server(*server_end_, 1, {{}, {}}, detail::net::Side::server, bulk_bytes_per_second),
        client(*client_end_, 0, {{}, {}}, detail::net::Side::client, 200'000) {}

  /// What a stretch of time was like for the server's packets.
  struct Report {
    /// In bytes of the stream a second.
    double goodput = 0;

    /// The fraction of payloads that did not arrive.
    double loss = 0;

    /// The one-way delay of each payload that did, in seconds and in ascending order.
    std::vector<double> delays = {};

    [[nodiscard]] double delay_at(double quantile) const {
      return delays.at(static_cast<std::size_t>(quantile * static_cast<double>(delays.size() - 1)));
    }
  };

  /// Runs 60 updates a second. In each, both sides send a small payload, as in lockstep.
  Report run(double seconds) {
    Report report;
    const std::uint64_t acked_before = server.stream().acked_end();
    const auto ticks = static_cast<std::uint64_t>(60 * seconds);
    for (const std::uint64_t end = tick_ + ticks; tick_ < end; ++tick_) {
      link.advance(1.0 / 60);
      update(server, *server_end_, nullptr);
      if (!is_client_frozen) update(client, *client_end_, &report.delays);
    }
    std::ranges::sort(report.delays);
    report.goodput = static_cast<double>(server.stream().acked_end() - acked_before) / seconds;
    report.loss = 1 - static_cast<double>(report.delays.size()) / static_cast<double>(ticks);
    return report;
  }

  SimulatedLink link;

  /// While this is set, the server's stream never runs dry.
  bool is_saturated = true;
  bool is_client_frozen = false;

 private:
  void update(detail::net::Connection& connection, Transport& end, std::vector<double>* delays) {
    connection.advance(1.0 / 60);
    while (const auto datagram = end.receive()) {
      const auto packet = connection.receive(datagram->bytes);
      if (!packet) continue;
      connection.acknowledge(packet->sequence);
      if (delays != nullptr && !packet->payload.empty())
        delays->push_back(static_cast<double>(tick_ - detail::ByteReader(packet->payload).read<std::uint64_t>()) / 60);
      while (connection.next_message(chunk_.size())) {
      }
    }
    while (is_saturated && &connection == &server && server.stream().backlog() < 1'200'000)
      server.stream().push(chunk_);
    connection.send(std::as_bytes(std::span(&tick_, 1)));
    connection.flush();
  }

  std::unique_ptr<Transport> server_end_;
  std::unique_ptr<Transport> client_end_;
  std::uint64_t tick_ = 0;
  detail::net::ByteVector chunk_ = detail::net::ByteVector(50'000);

 public:
  detail::net::Connection server;
  detail::net::Connection client;
};

}  // namespace throng::test
