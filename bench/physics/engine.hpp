// The interface through which the benchmarks drive Throng and the engines that it is compared with.
#pragma once

#include "scenes.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace bench::physics {

/// One engine's world, built from a scene. A body is identified by its index in the scene, and the scene must outlive
/// the engine.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Advances the bodies and the characters by `step_seconds`.
  virtual void step() = 0;

  /// Saves the state of the simulation in memory, and restores the one that the last call saved, or else this one.
  virtual void save_and_restore() = 0;

  /// Adds a static body, at an index that was removed or is one past the last.
  virtual void add_static(std::uint32_t index, const SceneBody& body) = 0;
  virtual void move_static(std::uint32_t index, throng::Vec3 position) = 0;
  virtual void remove_static(std::uint32_t index) = 0;

  virtual void wake(std::uint32_t index) = 0;

  /// Sets the horizontal velocity that a character tries to move at.
  virtual void walk(std::uint32_t index, throng::Vec3 velocity) = 0;

  // These return the distance to the first hit in metres, or `throng::unlimited` for a miss.
  [[nodiscard]] virtual float cast_ray(const throng::Ray& ray) = 0;
  [[nodiscard]] virtual float sweep_sphere(const throng::Ray& ray) = 0;

  /// Returns the number of bodies that a sphere overlaps.
  [[nodiscard]] virtual std::uint32_t count_overlaps(throng::Vec3 centre) = 0;

  /// Returns the pose of a body that is not static.
  [[nodiscard]] virtual throng::RigidTransform pose(std::uint32_t index) const = 0;
};

/// Does the scene's work for step number `step`, which counts from 0 and stays below 100,000. If the work is queries,
/// it writes the answer to each into `answers`.
void do_work(Engine& engine, const Scene& scene, std::uint32_t step, std::vector<float>& answers);

}  // namespace bench::physics
