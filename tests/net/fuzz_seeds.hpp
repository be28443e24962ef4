// The seed corpus that scripts/fuzz takes from the tests.
#pragma once

#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace throng::test {

/// Writes each seed to a file, if THRONG_FUZZ_SEEDS names a folder.
inline void write_fuzz_seeds(const std::string& prefix, const std::vector<std::string>& seeds) {
  const char* folder = std::getenv("THRONG_FUZZ_SEEDS");
  for (std::size_t i = 0; folder != nullptr && i < seeds.size(); ++i)
    std::ofstream(folder + ("/" + prefix + std::to_string(i)), std::ios::binary) << seeds[i];
}

}  // namespace throng::test
