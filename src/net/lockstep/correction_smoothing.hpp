// Visual smoothing of corrections in lockstep.
//
// A rollback takes effect in the simulation at once. The smoother compares the world before it with the same tick after
// it, and keeps the difference as an offset that fades in real time. Between updates the offsets lie over the world as
// a `WorldOverlay`, so the game draws them, and neither a system nor a hash can see them.
#pragma once

#include <throng/ecs/world.hpp>

#include "ecs/internal/overlay.hpp"
#include "ecs/internal/partial_snapshot.hpp"
#include "net/lockstep/component_offsets.hpp"
#include "net/protocol/schema.hpp"

#include <optional>
#include <vector>

namespace throng::detail::net {

/// Smooths the components that the protocol names, and the world transforms of moving entities. Call `hide_offsets`
/// before anything else in an update, and `show_offsets` last.
class CorrectionSmoother final : WorldOverlay {
 public:
  /// An offset falls to 1/e in `smoothing_time` seconds. With 0, nothing is smoothed.
  CorrectionSmoother(const Schema& schema, World& world, double smoothing_time);
  ~CorrectionSmoother() { remove(); }
  CorrectionSmoother(const CorrectionSmoother&) = delete;
  CorrectionSmoother& operator=(const CorrectionSmoother&) = delete;

  void hide_offsets() { remove(); }
  void show_offsets();
  void decay(double seconds);

  /// Notes the values that a correction is about to replace. It does nothing while a correction is under way.
  void begin_correction();

  /// Call it when the world has gone back to an earlier state. An entity that does not exist there is not smoothed,
  /// because its handle may go to another.
  void on_rewind();

  /// Call it when the world is at the tick of `begin_correction` again. It does nothing unless one is under way.
  void end_correction();

  /// Drops the offsets and any correction that is under way, for a world that has nothing to do with the last.
  void reset();

 private:
  void write_shown_values() override;
  void write_simulated_values() override;

  World& world_;
  double smoothing_time_;
  std::vector<ComponentOffsets> components_;
  std::vector<const TypeInfo*> types_;
  std::optional<PartialSnapshot> before_correction_;
};

}  // namespace throng::detail::net
