// Messages that arrive once and in order: a stream of bytes in which each has its length in front.
#pragma once

#include "net/bits.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

namespace throng::detail::net {

/// Some bytes of a stream.
struct Stretch {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// The bytes of a stream that have arrived.
class Coverage {
 public:
  void add(Stretch stretch);
  [[nodiscard]] bool has(Stretch stretch) const;

  /// All before this have.
  [[nodiscard]] std::uint64_t whole() const { return whole_; }

 private:
  std::uint64_t whole_ = 0;

  /// From begins to ends. None touches another.
  std::map<std::uint64_t, std::uint64_t> beyond_;
};

/// Bytes from some place in a stream on.
class StreamBuffer {
 public:
  [[nodiscard]] std::uint64_t end() const { return first_ + bytes_.size(); }
  [[nodiscard]] Bytes at(Stretch stretch) const {
    return Bytes(bytes_).subspan(stretch.begin - first_, stretch.size());
  }
  void write(std::uint64_t place, Bytes bytes);
  void forget_before(std::uint64_t place);

 private:
  ByteVector bytes_;
  std::uint64_t first_ = 0;
};

class OutStream {
 public:
  /// No byte is sent that lies further than `window` beyond the first that has not arrived.
  explicit OutStream(std::size_t window) : window_(window) {}

  /// Returns where in the stream it ends.
  std::uint64_t push(Bytes message);

  /// Whether there are bytes that are new or lost.
  [[nodiscard]] bool is_waiting() const { return !lost_.empty() || sent_ < sendable(); }

  /// What to send next, which may be nothing.
  [[nodiscard]] Stretch take(std::size_t room);
  [[nodiscard]] Bytes at(Stretch stretch) const { return buffer_.at(stretch); }

  void note_arrival(Stretch stretch);
  void note_loss(Stretch stretch);

  [[nodiscard]] std::uint64_t arrived() const { return arrived_.whole(); }
  [[nodiscard]] std::size_t backlog() const { return buffer_.end() - arrived(); }

 private:
  [[nodiscard]] std::uint64_t sendable() const { return std::min(buffer_.end(), arrived() + window_); }

  std::size_t window_;
  StreamBuffer buffer_;
  Coverage arrived_;
  std::uint64_t sent_ = 0;
  std::deque<Stretch> lost_;
};

class InStream {
 public:
  explicit InStream(std::size_t window) : window_(window) {}

  /// False if they lie beyond the window.
  [[nodiscard]] bool add(std::uint64_t place, Bytes bytes);

  /// The length of the next message, once that is known.
  [[nodiscard]] std::optional<std::size_t> coming() const;

  /// The next message, if it is whole. It is valid until the next `add`.
  [[nodiscard]] std::optional<Bytes> pop();

 private:
  std::size_t window_;
  StreamBuffer buffer_;
  Coverage arrived_;
  std::uint64_t popped_ = 0;
};

}  // namespace throng::detail::net
