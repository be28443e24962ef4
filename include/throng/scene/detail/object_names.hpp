#pragma once

#include <throng/ecs/describe.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace throng::detail::scene {

struct ObjectName {
  /// One more than its place in the list, or 0 at the top.
  std::uint32_t parent = 0;
  std::string name;

  /// A baking system destroyed it.
  bool is_gone = false;
};
THRONG_DESCRIBE(ObjectName, "throng.ObjectName", parent, name, is_gone);

/// A resource of a baked scene. The list is sorted by parent and name, and a place in it is an entity's index.
struct ObjectNames {
  std::vector<ObjectName> objects;
};
THRONG_DESCRIBE(ObjectNames, "throng.ObjectNames", objects);

}  // namespace throng::detail::scene
