// On a client, triggers see an interpolated body where the player does. The body's pose at the end of the step is a
// guess, which the next tick replaces, so it could enter a trigger twice or one that it never reaches.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/continuous/path.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

struct NetworkView;

/// Where a client last showed its awake interpolated bodies. It is a resource, so that a rollback restores it.
struct ShownPoses {
  struct Body {
    Entity entity;

    /// The centre of mass and the rotation.
    Vec3 centre;
    Quat rotation;

    /// How far the client's own step moved the body, in metres.
    float travel;
  };

  /// These are sorted by entity index, and show the server's tick `view_tick`.
  std::vector<Body> bodies = {};
  std::uint64_t view_tick = 0;
};
THRONG_DESCRIBE_DERIVED(ShownPoses, "throng.ShownPoses");

/// The paths of the awake interpolated bodies, from where they were last shown to where they are shown now.
class ShownPaths {
 public:
  /// Makes the paths for this step, and updates the `ShownPoses`. There are none unless the world is a client's.
  void update(const CollisionContext& context, const NetworkView& network);

  /// Returns the path of the body with this index, or null if it has none. Its proxy has the shown pose.
  [[nodiscard]] const Path* find(std::size_t body) const {
    return body < indices_.size() && indices_[body] != no_index ? &paths_[indices_[body]] : nullptr;
  }

 private:
  /// For each body index, its position in the other two lists, or `no_index`.
  std::vector<std::uint32_t> indices_;
  std::vector<Proxy> proxies_;
  std::vector<Path> paths_;
};

}  // namespace throng::detail::physics
