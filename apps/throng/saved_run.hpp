// A run's save has its sample, its seed and the sample's options as notes.
#pragma once

#include <throng/save.hpp>

#include "samples/sample.hpp"

#include <cstdint>
#include <set>
#include <string>

namespace app {

[[nodiscard]] throng::SaveNotes notes_of_run(samples::Sample& sample, std::uint64_t seed);

/// Sets the seed and the sample's options. Those in `given` must be as the notes have them already.
[[nodiscard]] throng::Result<void> adopt_notes(const throng::SaveNotes& notes, const std::set<std::string>& given,
                                               samples::Sample& sample, std::uint64_t& seed);

}  // namespace app
