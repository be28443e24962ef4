// A run's sample, seed and options as key-value notes. Saves and replays store them, and a server sends them to its
// clients.
#pragma once

#include <throng/save.hpp>

#include "cli/request.hpp"

#include <cstdint>
#include <set>
#include <string>

namespace app {

[[nodiscard]] throng::SaveNotes notes_of_run(samples::Sample& sample, std::uint64_t seed);

/// The sample that the notes name, or null if they name none of `all`.
[[nodiscard]] samples::Sample* sample_named_in(const throng::SaveNotes& notes, SampleList all);

/// Sets the seed and the sample's options from notes. It fails if one of `given_options` has another value there.
[[nodiscard]] throng::Result<void> apply_notes(const throng::SaveNotes& notes,
                                               const std::set<std::string>& given_options, samples::Sample& sample,
                                               std::uint64_t& seed);

}  // namespace app
