// What a query can ask for, besides `T` (written) and `const T` (read).
#pragma once

#include <throng/ecs/describe.hpp>

namespace throng {

/// Only entities that have all of these components. They are not passed to the callable.
template <class... Components>
struct With {};

/// Only entities that have none of these components.
template <class... Components>
struct Without {};

/// Passed as a pointer, which is null for an entity without the component. `Component` may be const.
template <class Component>
struct Optional {};

/// Marks an entity as a pattern for `instantiate`. Queries skip it unless they name `Prefab`.
struct Prefab {};
THRONG_DESCRIBE(Prefab, "throng.Prefab");

}  // namespace throng
