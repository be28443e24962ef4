// Values that are shown in place of the simulated ones between ticks, such as a smoothed correction.
//
// An overlay writes straight into the columns, so whatever draws the world needs no knowledge of it, and it leaves the
// change versions alone. It is not part of the world's state. The world takes it off for a run, a hash, a snapshot, a
// diff or a save, and then puts it back. Any other structural change takes it off until its owner applies it again.
#pragma once

namespace throng {
class World;
}

namespace throng::detail {

struct WorldState;

/// A world has at most one overlay at a time.
class WorldOverlay {
 public:
  WorldOverlay() = default;
  WorldOverlay(const WorldOverlay&) = delete;
  WorldOverlay& operator=(const WorldOverlay&) = delete;

  /// Shows the overlay's values, in place of any other overlay's.
  void apply(World& world);

  /// Brings the simulated values back. It does nothing unless the overlay is applied.
  [[gnu::noinline]] void remove();

  [[nodiscard]] bool is_applied() const { return world_ != nullptr; }

 protected:
  /// The overlay must have been removed.
  ~WorldOverlay();

 private:
  // These two are called in turn. No component moves between the first and the second.
  virtual void write_shown_values() = 0;
  virtual void write_simulated_values() = 0;

  WorldState* world_ = nullptr;
};

/// Takes a world's overlay off for a scope, if it has one. Any code that turns components into lasting state outside a
/// schedule needs one.
class SuspendedOverlay {
 public:
  explicit SuspendedOverlay(const World& world);
  ~SuspendedOverlay();
  SuspendedOverlay(const SuspendedOverlay&) = delete;
  SuspendedOverlay& operator=(const SuspendedOverlay&) = delete;

 private:
  WorldState& world_;
  WorldOverlay* overlay_;
};

}  // namespace throng::detail
