// Kernels are compiled for several instruction sets and pick the best at run time. Every one gives the same results.
#pragma once

#include <throng/core/error.hpp>

#include <string_view>
#include <vector>

namespace throng {

/// The targets that this build can run on this CPU, best first. The last is "scalar", the portable path.
[[nodiscard]] std::vector<std::string_view> simd_targets();

/// The target in use, such as "AVX2".
[[nodiscard]] std::string_view simd_target();

/// Makes every Highway kernel in the process use one of `simd_targets()`, in any letter case, or the best for "auto".
/// For tests and measurements: call it while no job is running.
[[nodiscard]] Result<void> force_simd_target(std::string_view name);

}  // namespace throng
