#include "verify.hpp"

#include "progress_bar.hpp"

namespace app {

VerifyReport verify_sample(const samples::Sample& sample, const RunSettings& settings) {
  constexpr std::uint32_t whole = 100;
  ProgressBar progress(sample.name(), whole);
  throng::VerifyOptions options{.ticks = settings.frames};
  if (settings.threads != 0) options.threads = settings.threads;

  const throng::Schedule frame = sample.schedule();
  return {sample.name(), settings.frames,
          throng::verify(
              options, [&](throng::World& world) { sample.populate(world, settings.seed); },
              [&](throng::World& world, std::uint64_t /*tick*/) { frame.run(world, samples::frame_step); },
              [&](double share) { progress.show(static_cast<std::uint64_t>(share * whole)); })};
}

}  // namespace app
