// The stage of a step that moves the characters.
#pragma once

#include "physics/step.hpp"

namespace throng::detail::physics {

/// Moves all characters in parallel, each against the others' old positions, and then applies their pushes in order. It
/// marks what it writes in the proxy table, for `ProxyTable::finish_step`.
void move_characters(const StepContext& step);

}  // namespace throng::detail::physics
