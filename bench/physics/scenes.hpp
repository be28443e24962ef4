// The scenes of the physics benchmarks. A scene is plain data, from which each engine builds its own world.
#pragma once

#include <throng/core/geometry.hpp>
#include <throng/physics/joint.hpp>
#include <throng/physics/shape.hpp>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace bench::physics {

/// The length of a step, in seconds.
inline constexpr float step_seconds = 1.0F / 60;

/// The sizes of the queries, in metres.
inline constexpr float ray_length = 100;
inline constexpr float sweep_length = 20;
inline constexpr float sweep_radius = 0.5F;
inline constexpr float overlap_radius = 2;

/// A shape, with the geometry that it was made from, which other engines cannot read out of a `throng::Shape`.
struct SceneShape {
  throng::Shape shape = {};

  /// The points of a hull, or the vertices of a mesh.
  std::vector<throng::Vec3> points = {};

  /// Three indices for each triangle of a mesh, anticlockwise when seen from above.
  std::vector<std::uint32_t> indices = {};
};

enum class Motion : std::uint8_t {
  /// A static collider.
  fixed,

  /// A dynamic body that never sleeps.
  awake,

  /// A dynamic body that is asleep when the timing starts, and may fall asleep again.
  asleep,

  /// A character controller.
  character
};

struct SceneBody {
  /// An index into `Scene::shapes`.
  std::uint32_t shape = 0;
  Motion motion = Motion::fixed;
  throng::RigidTransform pose = {};
};

/// The value of `SceneJoint::other` that attaches a body to the world.
inline constexpr std::uint32_t no_body = ~0U;

/// A ball joint or a hinge. Its two ends do not collide with each other.
struct SceneJoint {
  throng::JointKind kind = throng::JointKind::ball;

  /// Indices into `Scene::bodies`.
  std::uint32_t body = 0;
  std::uint32_t other = no_body;

  /// The anchor and the hinge's axis, in world space at the start.
  throng::Vec3 anchor{0};
  throng::Vec3 axis{0, 0, 1};

  /// If this is above 0, the hinge lets `body` turn about the axis only from 0 to this angle, in radians.
  float max_angle = 0;
};

/// What is timed in each step of a scene.
enum class Work : std::uint8_t {
  /// Only the step.
  step,

  // These do something, and then step. `rollback` saves the state and restores it. The others act on one body.
  rollback,
  replace_static,
  add_static,
  move_static,
  remove_static,
  wake_sleeper,

  /// Every character turns a little, and then the world steps.
  walk,

  // These run all the scene's queries, and do not step.
  rays,
  sweeps,
  overlaps
};

[[nodiscard]] constexpr bool is_query(Work work) { return work >= Work::rays; }

struct Scene {
  std::vector<SceneShape> shapes;
  std::vector<SceneBody> bodies;
  std::vector<SceneJoint> joints;

  /// The origin and the unit direction of each query. No ray or sweep starts inside a collider.
  std::vector<throng::Ray> queries;

  /// The work of a step acts on the bodies from this index on.
  std::uint32_t first_target = 0;
  Work work = Work::step;
};

/// A named scene, which is a row of the tables.
struct SceneRecipe {
  std::string_view name;
  Scene (*layout)();
  Work work;

  /// The number of steps to time, which covers both the fall and the rest that follows it.
  std::uint32_t steps;

  /// The name of the scene that has the same bodies and only steps, if this one does more than that.
  std::string_view plain = {};

  /// Whether the bodies should stay where they are, so that any horizontal movement is drift.
  bool stands_still = false;

  [[nodiscard]] Scene build() const;
};

[[nodiscard]] std::span<const SceneRecipe> scene_recipes();

/// Returns the recipe of this name, or null.
[[nodiscard]] const SceneRecipe* find_scene(std::string_view name);

}  // namespace bench::physics
