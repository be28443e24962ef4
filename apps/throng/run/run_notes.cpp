// Writes and applies the notes of a run.
#include "run/run_notes.hpp"

#include "cli/option_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <vector>

namespace app {
namespace {

/// The sample's options, with the seed as one more.
std::vector<samples::Option> saved_options(samples::Sample& sample, std::uint64_t& seed) {
  std::vector<samples::Option> options = sample.options();
  options.push_back(
      {"seed", "", samples::NumberSetting<std::uint64_t>{&seed, 0, std::numeric_limits<std::uint64_t>::max()}});
  return options;
}

}  // namespace

throng::SaveNotes notes_of_run(samples::Sample& sample, std::uint64_t seed) {
  throng::SaveNotes notes{{"sample", sample.name()}};
  for (const samples::Option& option : saved_options(sample, seed)) {
    if (const std::optional<std::string> text = text_of(option.setting)) notes["--" + option.name] = *text;
  }
  return notes;
}

samples::Sample* sample_named_in(const throng::SaveNotes& notes, SampleList all) {
  if (!notes.contains("sample")) return nullptr;
  const auto found = std::ranges::find(all, notes.at("sample"), [](const auto& sample) { return sample->name(); });
  return found != all.end() ? found->get() : nullptr;
}

throng::Result<void> apply_notes(const throng::SaveNotes& notes, const std::set<std::string>& given_options,
                                 samples::Sample& sample, std::uint64_t& seed) {
  if (!notes.contains("sample")) return throng::failure("it is not the save of a run. A baked scene goes with --scene");
  if (notes.at("sample") != sample.name()) {
    return throng::failure(
        fmt::format("it is a save of the sample {:?}, not of {}", notes.at("sample"), sample.name()));
  }
  for (const samples::Option& option : saved_options(sample, seed)) {
    const std::string flag = "--" + option.name;
    const auto saved = notes.find(flag);
    if (given_options.contains(flag) && (saved == notes.end() || saved->second != text_of(option.setting))) {
      return throng::failure(fmt::format(
          "it was saved {}, and a run goes on with the options that it had. Leave out {}",
          saved != notes.end() ? fmt::format("with {} {:?}", flag, saved->second) : "without " + flag, flag));
    }
    if (saved == notes.end() || assign(option.setting, saved->second)) continue;
    return throng::failure(
        fmt::format("it was saved with {} {:?}, which this program does not take", flag, saved->second));
  }
  return {};
}

}  // namespace app
