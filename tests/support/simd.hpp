#pragma once

#include <throng/core/simd.hpp>

#include <gtest/gtest.h>

namespace throng::test {

/// Runs `check` once on each SIMD target that this machine has.
template <class Check>
void on_every_simd_target(const Check& check) {
  for (const std::string_view target : simd_targets()) {
    SCOPED_TRACE(target);
    EXPECT_TRUE(force_simd_target(target));
    check();
  }
  EXPECT_TRUE(force_simd_target("auto"));
}

}  // namespace throng::test
