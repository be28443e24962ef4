#pragma once

#include <throng/core/trace.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <ostream>
#include <set>
#include <string>
#include <vector>

namespace app {

/// Keeps the zones of every thread in memory. Use at most one in a process.
class TraceRecorder final : public throng::Tracer {
 public:
  using Clock = std::chrono::steady_clock;

  struct Zone {
    /// It lasts as long as the recorder.
    const std::string* name;
    Clock::time_point begin;
    Clock::time_point end;

    /// How many zones of its thread it lies within.
    std::size_t depth;
  };

  /// About 400 MB of JSON, which is near the most that viewers open.
  static constexpr std::size_t most_zones = 5'000'000;

  /// The calling thread is shown as the main one.
  TraceRecorder();

  void begin_zone(std::string_view name) override;
  void end_zone() override;

  /// Whether later zones were left out.
  [[nodiscard]] bool overflowed() const { return zones_begun_.load() > most_zones; }

  /// No thread may be recording.
  void write_chrome_trace(std::ostream& out) const;

  /// Hands over the zones that have ended, for each thread, and starts again with none.
  std::vector<std::deque<Zone>> take();

 private:
  struct ThreadLog {
    std::mutex mutex;
    std::set<std::string, std::less<>> names;
    std::deque<Zone> zones;

    /// Null for a zone that was left out.
    std::vector<Zone*> open;
  };

  ThreadLog& own_log();

  Clock::time_point start_ = Clock::now();
  std::atomic<std::size_t> zones_begun_{0};
  std::mutex mutex_;
  std::deque<ThreadLog> logs_;
};

}  // namespace app
