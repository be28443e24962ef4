// Keyframes and resimulation for the rewind timeline.
#include "viewer/rewind_timeline.hpp"

#include "cli/option_text.hpp"
#include "run/file_sample.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace app {
namespace {

/// The history has a keyframe every 0.1 s, and covers 10 s or 1 GiB of copied columns, whichever is less.
constexpr std::uint64_t keyframe_interval = 6;
constexpr std::uint64_t ticks_kept = 600;
constexpr std::size_t max_bytes_kept = std::size_t{1} << 30U;

/// The most time that one frame spends on steps. A simulation that cannot keep up slows down, and the window stays
/// responsive.
constexpr std::chrono::milliseconds max_catch_up(30);

}  // namespace

RewindTimeline::RewindTimeline(samples::Sample& sample, samples::Simulation simulation, const RunSettings& settings,
                               TraceRecorder& recorder)
    : sample_(sample),
      simulation_(std::move(simulation)),
      seed_(settings.seed),
      recorder_(recorder),
      is_static_(is_static_file(sample, simulation_.world)),
      is_prepared_(!settings.load) {
  paused = settings.view.paused || is_static_;
  latest_tick_ = tick();
  add_keyframe();
}

RewindTimeline::OptionTexts RewindTimeline::option_texts() const {
  OptionTexts texts;
  for (const samples::Option& option : sample_.options()) texts.push_back(text_of(option.setting));
  return texts;
}

void RewindTimeline::set_input(const samples::Gamepad& gamepad) {
  const bool throws = gamepad.throws || (gamepad_ && gamepad_->throws);
  gamepad_ = gamepad;
  gamepad_->throws = throws;
}

void RewindTimeline::run_one_tick() {
  if (const auto recorded = gamepads_by_tick_.find(tick()); recorded != gamepads_by_tick_.end())
    sample_.set_local_input(world(), recorded->second);
  recorder_.take();
  const throng::TraceZone zone(&recorder_, "step");
  const auto start = std::chrono::steady_clock::now();
  simulation_.step();
  step_milliseconds_ = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void RewindTimeline::discard_future() {
  std::erase_if(keyframes_, [&](const Keyframe& keyframe) { return keyframe.tick > tick(); });
  gamepads_by_tick_.erase(gamepads_by_tick_.lower_bound(tick()), gamepads_by_tick_.end());
  latest_tick_ = tick();
}

void RewindTimeline::add_keyframe() {
  const throng::TraceZone zone(&recorder_, "snapshot");
  Keyframe keyframe{tick(), world().snapshot(), option_texts()};
  if (!keyframes_.empty() && keyframes_.back().tick == keyframe.tick) keyframes_.pop_back();
  keyframes_.push_back(std::move(keyframe));

  std::size_t bytes = 0;
  for (const Keyframe& kept : keyframes_) bytes += kept.snapshot.copied_bytes();
  while (keyframes_.size() > 2 && (bytes > max_bytes_kept || tick() - keyframes_[1].tick >= ticks_kept)) {
    bytes -= keyframes_.front().snapshot.copied_bytes();
    keyframes_.pop_front();
  }
  gamepads_by_tick_.erase(gamepads_by_tick_.begin(), gamepads_by_tick_.lower_bound(earliest_tick()));
}

void RewindTimeline::step() {
  discard_future();
  if (gamepad_) {
    gamepads_by_tick_[tick()] = *gamepad_;
    gamepad_->throws = false;
  }
  run_one_tick();
  latest_tick_ = tick();
  if (tick() - keyframes_.back().tick >= keyframe_interval) add_keyframe();
}

void RewindTimeline::step_forward() {
  paused = true;
  if (tick() < latest_tick_) return seek(tick() + 1);
  if (!is_static_) step();
}

void RewindTimeline::advance(double seconds) {
  paused = paused || is_static_;

  // A paused world is shown without interpolation, so its next step is due as soon as it resumes.
  steps_due_ = paused ? 1 : steps_due_ + seconds * speed / samples::frame_step;
  const auto deadline = std::chrono::steady_clock::now() + max_catch_up;
  for (; !paused && steps_due_ >= 1; --steps_due_) {
    step();
    if (std::chrono::steady_clock::now() > deadline) steps_due_ = 1 + std::fmod(steps_due_, 1);
  }
}

void RewindTimeline::seek(std::uint64_t target_tick) {
  target_tick = std::clamp(target_tick, earliest_tick(), latest_tick_);
  const Keyframe& keyframe = *std::prev(std::ranges::upper_bound(keyframes_, target_tick, {}, &Keyframe::tick));
  world().restore(keyframe.snapshot);
  if (keyframe.options != option_texts()) {
    const std::vector<samples::Option> options = sample_.options();
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (keyframe.options[i]) std::ignore = assign(options[i].setting, *keyframe.options[i]);
    }
    simulation_.schedule = sample_.schedule();
    ++setup_version_;
  }
  while (tick() < target_tick) run_one_tick();
}

void RewindTimeline::record_edit(bool merges_with_last) {
  discard_future();
  if (is_static_ && !merges_with_last) step();
  add_keyframe();
}

throng::Result<void> RewindTimeline::set_option(const samples::Option& option, const std::string& text) {
  if (const auto* file = std::get_if<samples::FileSetting>(&option.setting)) {
    const auto before = std::exchange(*file->value, text.empty() ? std::nullopt : std::optional(text));
    const bool was_prepared = std::exchange(is_prepared_, false);
    return restart().or_else([&](const throng::Error& /*why*/) {
      *file->value = before;
      is_prepared_ = was_prepared;
    });
  }
  if (const throng::Result<void> done = assign(option.setting, text); !done)
    return throng::failure(option.name + " " + done.error().message);
  sample_.apply_option(world(), option.name, seed_);
  simulation_.schedule = sample_.schedule();
  ++setup_version_;
  record_edit();
  return {};
}

throng::Result<void> RewindTimeline::restart() {
  if (const throng::Result<void> ready = is_prepared_ ? throng::Result<void>() : sample_.prepare(); !ready)
    return ready;
  is_prepared_ = true;
  if (is_static_) {
    world().destroy(world().query<throng::Including<throng::Prefab, throng::Disabled>>());
    world().remove_resource<throng::Lighting>();
    sample_.populate(world(), seed_);
  } else {
    keyframes_.clear();
    simulation_ = samples::Simulation(sample_, world().scheduler(), seed_);
    ++setup_version_;
  }
  record_edit();

  // A reloaded scene may have gained its first body, or lost its last.
  is_static_ = is_static_file(sample_, world());
  return {};
}

}  // namespace app
