// The engines that Throng is compared with. Each is optional, and is compiled only if CMake finds it.
//
// A peer runs on one thread with its default settings, apart from those that define the scene: gravity, density,
// friction and which bodies may sleep.
#pragma once

#include "engine.hpp"

#include <memory>

namespace bench::physics {

[[nodiscard]] std::unique_ptr<Engine> make_jolt_engine(const Scene& scene);
[[nodiscard]] std::unique_ptr<Engine> make_box3d_engine(const Scene& scene);

}  // namespace bench::physics
