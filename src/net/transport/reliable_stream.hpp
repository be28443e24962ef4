// Reliable, ordered messages over packets that may be lost.
//
// Messages are written to a byte stream, each after its length. Packets carry ranges of that stream, so a message of
// any size is fragmented and reassembled without further work. The sender retransmits the ranges of lost packets
// (selective repeat), within a sliding window. A retransmission costs a round trip, in which every later message waits
// (head-of-line blocking), so small ranges are also repeated in the next few packets before any loss is known.
#pragma once

#include "core/internal/assert.hpp"
#include "net/encoding/bit_stream.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace throng::detail::net {

/// The most bytes that a packet repeats from earlier ones. A range of up to this size counts as small.
inline constexpr std::size_t max_repeated_bytes = 400;

/// A half-open range of stream offsets, in bytes.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::size_t size() const {
    THRONG_ASSERT(begin <= end);
    return end - begin;
  }
};

/// The set of stream bytes that have been received or acknowledged.
class ByteRangeSet {
 public:
  void add(ByteRange range);
  [[nodiscard]] bool has(ByteRange range) const;

  /// The first offset that is not in the set.
  [[nodiscard]] std::uint64_t contiguous_end() const { return contiguous_end_; }

 private:
  std::uint64_t contiguous_end_ = 0;

  /// The ranges after the first gap, from begin to end. No two overlap or touch.
  std::map<std::uint64_t, std::uint64_t> ranges_;
};

/// The part of a stream that is still needed, addressed by stream offset.
class StreamBuffer {
 public:
  [[nodiscard]] std::uint64_t end() const { return first_ + bytes_.size(); }
  [[nodiscard]] Bytes at(ByteRange range) const {
    THRONG_ASSERT(range.begin >= first_ && range.end <= end());
    return Bytes(bytes_).subspan(range.begin - first_, range.size());
  }

  /// Grows the buffer as needed. It invalidates views from `at`.
  void write(std::uint64_t offset, Bytes bytes);

  /// Allows the bytes before `offset` to be freed. It invalidates views from `at`.
  void discard_before(std::uint64_t offset);

 private:
  ByteVector bytes_;

  /// The stream offset of `bytes_[0]`.
  std::uint64_t first_ = 0;
};

/// The sending end of a stream. It keeps each byte until that has been acknowledged.
class ReliableSender {
 public:
  /// No byte is sent that lies `window` bytes or more beyond the first unacknowledged one.
  explicit ReliableSender(std::size_t window) : window_(window) {}

  /// Queues a message, and returns its end offset. The message has been delivered once `acked_end` reaches that.
  std::uint64_t push(Bytes message);

  /// Whether there are lost bytes, or new bytes within the window.
  [[nodiscard]] bool has_data_to_send() const { return !lost_.empty() || sent_end_ < window_end(); }

  /// Whether more than a small range waits to be sent.
  [[nodiscard]] bool has_bulk_data() const;

  /// Makes the oldest unacknowledged bytes the next to be sent.
  void resend_oldest(std::size_t max_bytes);

  /// Returns the next range to send, of at most `max_bytes`, and counts it as sent. Lost bytes go before new ones. The
  /// range may be empty. A small range of new bytes is sent up to `copies` times in all, until it is acknowledged.
  [[nodiscard]] ByteRange take(std::size_t max_bytes, unsigned copies);

  [[nodiscard]] Bytes at(ByteRange range) const { return buffer_.at(range); }

  void on_acked(ByteRange range);
  void on_lost(ByteRange range);

  /// Every byte before this offset has been acknowledged.
  [[nodiscard]] std::uint64_t acked_end() const { return acked_.contiguous_end(); }

  /// The number of bytes from the first unacknowledged one to the end of the stream.
  [[nodiscard]] std::size_t backlog() const { return buffer_.end() - acked_end(); }

 private:
  /// The bytes from `begin` to the next such range, which were new in one packet.
  struct RecentRange {
    std::uint64_t begin;
    unsigned copies_sent;
  };

  [[nodiscard]] std::uint64_t window_end() const { return std::min(buffer_.end(), acked_end() + window_); }
  [[nodiscard]] ByteRange take_lost(std::size_t max_bytes);

  /// Drops the lost ranges at the front that another copy has delivered since.
  void drop_delivered();

  std::size_t window_;
  StreamBuffer buffer_;
  ByteRangeSet acked_;

  /// Every byte before this offset has been sent at least once.
  std::uint64_t sent_end_ = 0;

  /// The ranges that wait for retransmission.
  std::deque<ByteRange> lost_;

  /// The ranges that are still being repeated, oldest first. The last ends at `sent_end_`.
  std::vector<RecentRange> recent_;
};

/// The receiving end of a stream. It reassembles ranges that arrive in any order, and any number of times.
class ReliableReceiver {
 public:
  explicit ReliableReceiver(std::size_t window) : window_(window) {}

  /// Stores untrusted bytes at a stream offset. Returns false if they lie beyond the window.
  [[nodiscard]] bool add(std::uint64_t offset, Bytes bytes);

  /// The size of the next message in bytes, once its length has arrived.
  [[nodiscard]] std::optional<std::size_t> next_size() const;

  /// Removes the next message, if all of it has arrived. The view is valid until the next `add`.
  [[nodiscard]] std::optional<Bytes> pop();

 private:
  /// Where the next message lies, once its length has arrived.
  [[nodiscard]] std::optional<ByteRange> next_range() const;

  std::size_t window_;
  StreamBuffer buffer_;
  ByteRangeSet received_;

  /// The stream offset of the next message's length.
  std::uint64_t read_offset_ = 0;
};

}  // namespace throng::detail::net
