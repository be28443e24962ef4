// Runs a scene in Throng, through its public API.
#pragma once

#include <throng/ecs/schedule.hpp>
#include <throng/ecs/world.hpp>
#include <throng/physics/collider_index.hpp>

#include "engine.hpp"

#include <vector>

namespace bench::physics {

class ThrongEngine final : public Engine {
 public:
  /// Spawns the scene's bodies and joints, builds the broad phase, and lets the sleepers fall asleep.
  ThrongEngine(const Scene& scene, throng::Scheduler& scheduler);

  void step() override { step_by(step_seconds); }
  void save_and_restore() override;
  void add_static(std::uint32_t index, const SceneBody& body) override;
  void move_static(std::uint32_t index, throng::Vec3 position) override;
  void remove_static(std::uint32_t index) override;
  void wake(std::uint32_t index) override;
  void walk(std::uint32_t index, throng::Vec3 velocity) override;
  [[nodiscard]] float cast_ray(const throng::Ray& ray) override;
  [[nodiscard]] float sweep_sphere(const throng::Ray& ray) override;
  [[nodiscard]] std::uint32_t count_overlaps(throng::Vec3 centre) override;
  [[nodiscard]] throng::RigidTransform pose(std::uint32_t index) const override;

  void step_by(float seconds) { schedule_.run(world_, seconds); }
  [[nodiscard]] const throng::World& world() const { return world_; }

 private:
  throng::Entity spawn(const SceneBody& body);
  void spawn(const SceneJoint& joint);
  void put_sleepers_to_sleep();

  const Scene* scene_;
  throng::World world_;
  throng::Snapshot last_snapshot_;
  throng::Schedule schedule_;
  std::vector<throng::Entity> entities_;

  /// The world's index, which only the scenes of queries use. They never step or restore, so it stays valid.
  const throng::ColliderIndex* index_ = nullptr;
  throng::ShapeSweep sweep_{.shape = throng::Shape::sphere(sweep_radius), .duration = sweep_length};
  throng::OverlapQuery overlap_{.shape = throng::Shape::sphere(overlap_radius)};
  std::vector<throng::Entity> overlapping_;
};

}  // namespace bench::physics
