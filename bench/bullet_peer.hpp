#pragma once

#include <throng/ecs/world.hpp>

#include <memory>

namespace bench {

/// The boxes and spheres of a world, in Bullet with its default settings and without sleep.
class BulletWorld {
 public:
  explicit BulletWorld(const throng::World& world);
  ~BulletWorld();

  void step(float seconds);

  /// Gives the bodies of that world the places that they have here.
  void copy_places_to(throng::World& world) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bench
