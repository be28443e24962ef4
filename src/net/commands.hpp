// A command is a client's input for one tick: the input's words, and last the ticks by which its view lagged.
// Its presses are running totals, so a command that is lost or late takes no press with it.
#pragma once

#include "net/bits.hpp"
#include "net/record.hpp"

#include <cstdint>
#include <deque>

namespace throng::detail::net {

/// What a tick gets from one client. Here, the presses are those of that tick.
struct TickInput {
  WordVector words = {};
  std::uint32_t view_lag = 0;
};

/// The words of an input that nobody has touched. Empty if there is no input.
[[nodiscard]] WordVector idle_words(const Schema& schema);

// A list of words, as it differs from another of the same size.
void put_change(BitWriter& out, Words before, Words now);
void apply_change(BitReader& in, WordVector& words);

/// A client's last commands.
class CommandLog {
 public:
  explicit CommandLog(const Schema& schema);

  /// The tick of the next one.
  [[nodiscard]] std::uint64_t end() const { return end_; }

  /// Goes on at a later tick, as if the last command had been repeated.
  void skip_to(std::uint64_t tick);

  /// Clears the input's presses.
  void add(void* input, const Directory* names, std::uint32_t view_lag);

  /// What the server will make of them, if they arrive in time.
  [[nodiscard]] TickInput at(std::uint64_t tick) const;

  /// As many of the newest as are worth repeating, and fit. The server has run the ticks before `first_wanted`.
  void write(BitWriter& out, std::uint64_t first_wanted, std::size_t most_bytes) const;

 private:
  [[nodiscard]] const WordVector& command_at(std::uint64_t tick) const;

  const Schema& schema_;
  WordVector idle_;
  std::deque<WordVector> commands_;
  std::uint64_t end_ = 0;
};

/// The same on the server.
class CommandQueue {
 public:
  explicit CommandQueue(const Schema& schema);

  /// What `CommandLog::write` wrote. Commands for ticks far beyond `now` are ignored.
  void read(BitReader& in, std::uint64_t now);

  /// From the newest command that is not for a later tick.
  const TickInput& take(std::uint64_t tick);

 private:
  const Schema& schema_;
  WordVector idle_;
  WordVector current_;
  TickInput taken_;
  std::deque<std::pair<std::uint64_t, WordVector>> waiting_;
  std::uint64_t end_ = 0;
  WordVector reading_;
};

}  // namespace throng::detail::net
