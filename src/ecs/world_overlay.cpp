// Puts an overlay on a world, and takes it off.
#include "core/internal/assert.hpp"
#include "ecs/internal/overlay.hpp"
#include "ecs/world_state.hpp"

#include <utility>

namespace throng::detail {

WorldOverlay::~WorldOverlay() { THRONG_ASSERT(!is_applied()); }

void WorldOverlay::apply(World& world) {
  WorldState& state = WorldState::of(world);
  remove();
  state.remove_overlay();
  write_shown_values();
  world_ = &state;
  state.overlay = this;
}

void WorldOverlay::remove() {
  if (!is_applied()) return;
  THRONG_ASSERT(world_->overlay == this);
  std::exchange(world_, nullptr)->overlay = nullptr;
  write_simulated_values();
}

SuspendedOverlay::SuspendedOverlay(const World& world) : world_(WorldState::of(world)), overlay_(world_.overlay) {
  world_.remove_overlay();
}

SuspendedOverlay::~SuspendedOverlay() {
  if (overlay_ != nullptr) overlay_->apply(*world_.owner);
}

}  // namespace throng::detail
