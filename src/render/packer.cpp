#include "render/packer.hpp"

#include <throng/jobs/scheduler.hpp>

#include <bit>

namespace throng::detail::render {
namespace {

/// A look that is gone for this many frames loses its memory, and has its levels of detail made again if it returns.
constexpr std::uint64_t frames_kept = 300;

/// A material may change with every frame, so only this many groups are kept beyond those in use.
constexpr std::size_t most_idle_groups = 64;

Layout layout_of(const Run& run) {
  if (run.transforms != nullptr) return run.is_static ? Layout::residents : Layout::transforms;
  return run.directions.empty() ? Layout::positions : Layout::directed;
}

}  // namespace

Packer::Key::Key(const Model& model, const Material& material, Layout layout)
    : mesh(model.mesh.hash()),
      size(std::bit_cast<std::array<std::uint32_t, 3>>(model.size)),
      colour(std::bit_cast<std::uint32_t>(material.colour)),
      shape(model.shape),
      switches{material.casts_shadows, material.receives_shadows, material.unlit},
      instance_layout(layout) {}

void Packer::mark_changed(const Model& model, const Material& material) {
  const auto found = entries_.find({model, material, Layout::residents});
  if (found != entries_.end()) found->second.group.mark_changed();
}

void Packer::sort_into_groups(std::span<const Run> runs) {
  ++frame_;
  groups_.clear();
  const Run* last = nullptr;
  Group* group = nullptr;
  for (const Run& run : runs) {
    const Layout layout = layout_of(run);
    if (last == nullptr || run.model != last->model || run.material != last->material || layout != layout_of(*last)) {
      const Key key(*run.model, *run.material, layout);
      auto found = entries_.find(key);
      if (found == entries_.end())
        found = entries_.try_emplace(key, shapes_.of(*run.model), *run.material, layout).first;
      group = &found->second.group;
      if (std::exchange(found->second.last_frame, frame_) != frame_) {
        group->clear();
        groups_.push_back(group);
      }
    }
    group->add(run);
    last = &run;
  }

  const std::uint64_t kept = entries_.size() - groups_.size() > most_idle_groups ? 0 : frames_kept;
  std::erase_if(entries_, [&](const auto& entry) { return frame_ - entry.second.last_frame > kept; });
  shapes_.drop_unused();
}

void Packer::run_tasks(Scheduler& scheduler, const View& view) {
  const std::size_t workers = std::min(scheduler.threads(), (tasks_.size() + 3) / 4);
  if (stagings_.size() < workers) stagings_.resize(workers);
  std::atomic<std::size_t> next = 0;
  scheduler.run_parallel({.name = "cull and pack", .count = workers, .batch = 1}, [&](IndexRange range) {
    for (std::size_t task = next++; task < tasks_.size(); task = next++)
      tasks_[task].group->pack(view, tasks_[task].block, stagings_[range.begin]);
  });
  tasks_.clear();
}

void Packer::pack(Scheduler& scheduler, const View& view, std::span<const Run> runs, Frame& frame) {
  sort_into_groups(runs);
  const auto start = [&](Group* group) {
    const std::size_t blocks = group->start(view);
    for (std::size_t block = 0; block < blocks; ++block) tasks_.push_back({group, block});
  };
  std::ranges::for_each(groups_, start);
  run_tasks(scheduler, view);
  for (Group* group : groups_) {
    if (group->make_room()) start(group);
  }
  run_tasks(scheduler, view);

  for (Group* group : groups_) {
    group->append_batches(scheduler, view, frame.batches);
    if (!group->shape().problem.empty()) frame.problems.push_back(group->shape().problem);
  }
}

}  // namespace throng::detail::render
