#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace throng {

namespace detail::voxel {
class Meter;
}

/// In the order in which they come. Not all work has all of them.
enum class VoxelPhase : std::uint8_t { waiting, reading, parsing, building, meshing, writing };

/// As it is spelled here, such as "meshing".
[[nodiscard]] std::string_view name_of(VoxelPhase phase);

/// How far some work is.
struct VoxelStatus {
  /// What it is doing.
  VoxelPhase phase = VoxelPhase::waiting;

  /// Of that phase, from 0 to 1.
  float fraction = 0;

  friend bool operator==(const VoxelStatus&, const VoxelStatus&) = default;
};

/// Lets one thread watch and cancel long work that runs on others.
class VoxelProgress {
 public:
  /// For the interval.
  using Clock = std::chrono::steady_clock;

  /// `interval` is the least time between two reports.
  explicit VoxelProgress(Clock::duration interval = std::chrono::milliseconds(100)) : interval_(interval) {}

  /// How far the work is, if it has moved on and the interval has passed since the last report.
  [[nodiscard]] std::optional<VoxelStatus> poll();

  /// The work soon fails, with a message that ends in "cancelled". Any thread may call this.
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }

  /// Whether `cancel` has been called.
  [[nodiscard]] bool is_cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

 private:
  friend class detail::voxel::Meter;

  /// The phase is in the top byte of `state_`, and the fraction below it, in these units.
  static constexpr std::uint64_t whole = std::uint64_t{1} << 48U;
  static constexpr unsigned phase_shift = 56;

  std::atomic<std::uint64_t> state_ = 0;
  std::atomic<bool> cancelled_ = false;

  Clock::duration interval_;
  std::optional<Clock::time_point> reported_at_;
  std::uint64_t reported_state_ = 0;
};

}  // namespace throng
