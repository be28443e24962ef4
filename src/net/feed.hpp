#pragma once

#include "net/connection.hpp"
#include "net/ledger.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace throng::detail::net {

/// The snapshots of one client: what it has, what it lacks most, and what is on its way.
///
/// A block that holds something that the client predicts is *urgent*. It is sent first and whatever the budget, and
/// each packet says how many there are, so the client knows when it has all that it needs to check its prediction.
/// If losses have kept it from that for a while, all the urgent blocks of one snapshot go as reliable messages.
class Feed {
 public:
  Feed(ClientId client, Connection& connection, const Schema& schema, double bytes_per_second);

  void send_snapshot(Ledger& ledger);

  /// After each packet from the client.
  void note_arrivals();

  /// None if all are.
  std::optional<std::vector<Entity>> relevant;

 private:
  struct Line {
    Baselines baselines;

    /// What was last sent, with the tick at which that was first sent.
    Sighting sent;
    std::uint64_t last_sent = 0;

    /// The last snapshot in which it held something predicted.
    std::uint64_t urgent_at = 0;

    /// If it is on its way as a reliable message, where in the stream that ends.
    std::uint64_t stream_end = 0;
    bool went_as_urgent = false;
  };

  struct Candidate {
    std::uint64_t need;
    std::uint32_t block;
    Lanes lanes;
    bool is_urgent;
  };

  struct Delivery {
    std::uint32_t sequence;
    std::uint32_t block;
    Sighting sighting;
    bool is_urgent;
  };

  void find_relevant_lanes(const Ledger& ledger);
  void choose(const Ledger& ledger);
  void send_block(Ledger& ledger, const Candidate& candidate);
  void send_packet(std::uint64_t tick);
  void note_arrival(Line& line, Sighting sighting, bool is_urgent);
  [[nodiscard]] bool is_overdue(std::uint64_t tick) const;

  ClientId client_;
  Connection& connection_;
  const Schema& schema_;
  Allowance budget_;
  std::vector<Line> lines_;

  /// In the order of their packets.
  std::deque<Delivery> on_their_way_;

  /// For each snapshot since the last that is known to have arrived whole, its urgent blocks that are not.
  std::map<std::uint64_t, std::uint32_t> urgent_missing_;
  std::optional<std::uint64_t> whole_tick_;

  // For one snapshot, or one packet.
  std::vector<Lanes> relevant_lanes_;
  std::vector<Candidate> candidates_;
  std::optional<std::uint32_t> urgent_blocks_;
  std::uint32_t urgent_in_packet_ = 0;
  std::size_t blocks_in_packet_ = 0;
  ByteVector body_;
  BitWriter payload_;
};

}  // namespace throng::detail::net
