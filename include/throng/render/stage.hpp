#pragma once

#include <throng/render/camera.hpp>
#include <throng/render/detail/source.hpp>
#include <throng/render/frame.hpp>
#include <throng/scene/debug_draw.hpp>
#include <throng/scene/drawable.hpp>
#include <throng/voxel/world.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

namespace throng {

/// For a `Stage`.
struct StageOptions {
  /// A simpler level of detail is used where it is wrong by no more than this many pixels. 0 allows none.
  float detail_error = 1;

  /// What would be about this many pixels wide, or less, is a point, which never shrinks below half of this. 0
  /// makes no points.
  float point_size = 2;

  /// The side of the shadow map in pixels. 0 turns shadows off.
  int shadow_pixels = 2048;

  /// What goes further than this in one step is shown to jump.
  float max_move = unlimited;

  /// Whether an entity with `ActiveChunks` shows only those.
  bool only_active_chunks = true;

  /// One frame meshes at most so many new voxel chunks, the nearest first. Edits are always shown at once.
  std::size_t chunk_budget = std::numeric_limits<std::size_t>::max();
};

/// The time that a frame shows, in a simulation that moves by fixed steps.
struct Moment {
  /// How many steps the world has taken.
  std::uint64_t steps = 0;

  /// From 0, which shows things as they were before the last step, to 1, which shows them as they are.
  float progress = 1;

  /// That of a fixed-step group. Under any other name no step is ever taken, and so nothing is interpolated.
  [[nodiscard]] static Moment of(const World& world, std::string_view group) {
    return {world.steps_taken(group), world.step_progress(group)};
  }
};

/// What lies under a pixel.
struct Pick {
  /// Null for scenery.
  Entity entity = {};

  /// In the world's space.
  Vec3 point{0};

  /// For an entity with `Voxels`, in its own space.
  BlockHit block = {};
};

/// Turns a world into frames. It draws each entity that has a `WorldTransform` and a `Shared<Model>` or `Voxels`, and
/// those that `add` names. Models without a `LocalTransform` count as static.
///
/// It keeps its caches and its history to itself, and the world's hash is the same with it as without. Call it between
/// runs of a schedule, on one thread at a time.
class Stage {
 public:
  /// Gives the world a `DebugDraw`. The world must stay at its address while the stage is used. It may have several
  /// stages, and be restored, loaded or assigned to.
  explicit Stage(World& world, const StageOptions& options = {});
  Stage(Stage&& other) noexcept;
  Stage& operator=(Stage&& other) noexcept;
  ~Stage();

  /// Draws the entities that have just a position, as in `add<&Position::value, With<Bullet>>(look)`. An entity's own
  /// `Shared<Model>` and `Shared<Material>` take the place of the look's, and any transform that it has is not used.
  /// One that two calls name is drawn twice.
  ///
  /// `tint_of` takes one component by const reference and returns a `Colour`, in place of a `Tint`. It is called from
  /// many threads.
  template <auto Position, class... Filters, class TintOf = detail::render::OwnTint>
  void add(Look look = {}, TintOf tint_of = {}) {
    using Source = detail::render::PositionSource<Position, Position, false, TintOf, Filters...>;
    add_source(std::make_unique<Source>(std::move(look), std::move(tint_of)));
  }

  /// The same, with each `facing` a direction, such as its velocity.
  template <auto Position, auto Direction, class... Filters, class TintOf = detail::render::OwnTint>
  void add(Look look = {}, TintOf tint_of = {}) {
    using Source = detail::render::PositionSource<Position, Direction, true, TintOf, Filters...>;
    add_source(std::make_unique<Source>(std::move(look), std::move(tint_of)));
  }

  /// Something to look at that is not in the world, such as a floor.
  void add_scenery(Look look, const WorldTransform& placement = {});

  /// For a world that has no `Lighting` of its own.
  void set_lighting(const Lighting& lighting);

  /// They count from the next frame.
  void set_options(const StageOptions& options);

  /// Lines for the next frame only. Those that systems draw stay until they draw others, or take another step.
  [[nodiscard]] const DebugDraw& overlay() const;

  /// Culls and packs, on all threads. The frame is the same on any number of them, but for the order of its lines.
  /// With a moment, things are shown between where they are and where an earlier call saw them.
  [[nodiscard]] const Frame& gather(const Camera& camera, std::optional<Moment> moment = {});

  /// The nearest thing under a pixel, where the world has it now. What is smaller than a few pixels counts as that
  /// large.
  [[nodiscard]] std::optional<Pick> pick(const Camera& camera, Vec2 pixel);

  /// A box around all entities that it draws, or around one. It is empty if there are none.
  [[nodiscard]] Box bounds();
  [[nodiscard]] Box bounds(Entity entity);

 private:
  struct State;

  void add_source(std::unique_ptr<detail::render::Source> source);

  std::unique_ptr<State> state_;
};

}  // namespace throng
