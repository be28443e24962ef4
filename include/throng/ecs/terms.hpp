// What a query can ask for, besides `T` (written), `const T` (read) and `Switch<T>`.
// To all of them but `Optional`, a component that is switched off counts as missing.
#pragma once

namespace throng {

/// Only entities that have all of these components. They are not passed to the callable.
template <class... Components>
struct With {};

/// Only entities that have at least one of these components.
template <class... Components>
struct WithAny {};

/// Only entities that have none of these components.
template <class... Components>
struct Without {};

/// Passed as a pointer, which is null for an entity without the component. `Component` may be const.
template <class Component>
struct Optional {};

/// Only entities that have all of these components, in chunks where any of them may have changed since the system last
/// ran: because something else took write access to it, or because an entity moved in.
template <class... Components>
struct Changed {};

/// Only entities that have all of these components, and gained any of them since the system last ran.
template <class... Components>
struct Added {};

/// Also entities with these tags, `Prefab` or `Disabled`, which queries otherwise skip.
template <class... Tags>
struct Including {};

}  // namespace throng
