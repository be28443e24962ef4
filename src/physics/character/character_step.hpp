// The stage of a step that moves the characters.
#pragma once

#include "physics/step.hpp"

namespace throng::detail::physics {

/// Finds the ground of each character that is grounded but whose `ground` is null, as on a client that the server could
/// not name it to. It runs after the bodies are loaded and before the contacts are found, which leave out the ground.
void find_unnamed_grounds(const StepContext& step);

/// Moves all characters in parallel, each against the others' old positions, and then applies their pushes in order. It
/// marks what it writes in the proxy table, for `ProxyTable::finish_step`.
void move_characters(const StepContext& step);

}  // namespace throng::detail::physics
