#include "render/history.hpp"

#include <throng/jobs/scheduler.hpp>

#include "render/runs.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace throng::detail::render {
namespace {

/// Calls `visit(run, first, count)` for all rows, in parallel. The runs are in the order of their offsets.
template <class Visit>
void visit_rows(Scheduler& scheduler, std::span<const Run> runs, std::size_t rows, const Visit& visit) {
  scheduler.run_parallel({.name = "note places", .count = rows, .batch = 8192}, [&](IndexRange range) {
    auto run = std::ranges::partition_point(runs, [&](const Run& r) { return r.offset + r.size() <= range.begin; });
    for (; run != runs.end() && run->offset < range.end; ++run) {
      const std::size_t first = std::max(range.begin, run->offset) - run->offset;
      visit(*run, first, std::min(range.end - run->offset, run->size()) - first);
    }
  });
}

/// Its length changes evenly, so that what turns fast does not shrink.
Vec3 axis_between(Vec3 from, Vec3 to, float share) {
  if (from == to) return from;
  const Vec3 chord = from + (to - from) * share;
  const float length = glm::length(chord);
  return length > 0 ? chord * (std::lerp(glm::length(from), glm::length(to), share) / length) : from;
}

}  // namespace

void History::Record::take(Scheduler& scheduler, std::span<const Run> runs) {
  const std::size_t count = runs.empty() ? 0 : runs.back().offset + runs.back().size();
  const bool has_transforms = !runs.empty() && runs.front().transforms != nullptr;
  entities.resize(count);
  positions.resize_for_overwrite(has_transforms ? 0 : count);
  transforms.resize_for_overwrite(has_transforms ? count : 0);

  // A row whose entity does not fit the table is left for a second pass.
  std::atomic<std::size_t> needed = 0;
  const auto take_entities = [&](const Run& run, std::size_t first, std::size_t size) {
    std::size_t highest = 0;
    for (std::size_t i = first; i < first + size; ++i) {
      const Entity entity = run.entities[i];
      if (entities[run.offset + i] == entity) continue;
      highest = std::max<std::size_t>(highest, entity.index() + 1);
      if (entity.index() >= rows.size()) continue;
      entities[run.offset + i] = entity;
      rows[entity.index()] = static_cast<std::uint32_t>(run.offset + i);
    }
    for (std::size_t known = needed; known < highest && !needed.compare_exchange_weak(known, highest);) continue;
  };
  visit_rows(scheduler, runs, count, [&](const Run& run, std::size_t first, std::size_t size) {
    take_entities(run, first, size);
    if (has_transforms) {
      std::copy_n(run.transforms + first, size, &transforms[run.offset + first]);
    } else {
      copy_strided(run.positions, first, {&positions[run.offset + first], size});
    }
  });
  if (needed <= rows.size()) return;
  rows.resize(needed + needed / 4);
  visit_rows(scheduler, runs, count, take_entities);
}

std::size_t History::Record::row_of(Entity entity, std::size_t guess) const {
  if (guess < entities.size() && entities[guess] == entity) [[likely]]
    return guess;
  const std::size_t row = entity.index() < rows.size() ? rows[entity.index()] : entities.size();
  return row < entities.size() && entities[row] == entity ? row : entities.size();
}

void History::note(Scheduler& scheduler, std::span<const Run> runs, std::optional<Moment> moment, float longest_move) {
  lag_ = 0;
  if (!moment || moment->steps < latest_.steps) earlier_.steps = latest_.steps = std::nullopt;
  if (!moment) return;
  if (moment->steps != latest_.steps) {
    std::swap(earlier_, latest_);
    latest_.steps = moment->steps;
    latest_.take(scheduler, runs);
  }
  if (!earlier_.steps) return;

  // When frames are slower than steps, the record is several steps old.
  const auto steps = static_cast<float>(moment->steps - *earlier_.steps);
  lag_ = (1 - std::clamp(moment->progress, 0.0F, 1.0F)) / steps;
  longest_squared_ = std::min(longest_move * steps * longest_move * steps, std::numeric_limits<float>::max());
}

void History::wind_back(const Run& run, std::size_t first, std::span<Vec3> positions) const {
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const std::size_t row = earlier_.row_of(run.entities[first + i], run.offset + first + i);
    if (row == earlier_.entities.size()) continue;
    const Vec3 back = earlier_.positions[row] - positions[i];
    if (length_squared(back) <= longest_squared_) positions[i] += back * lag_;
  }
}

void History::wind_back(const Run& run, std::size_t first, std::span<WorldTransform> transforms) const {
  for (std::size_t i = 0; i < transforms.size(); ++i) {
    const std::size_t row = earlier_.row_of(run.entities[first + i], run.offset + first + i);
    if (row == earlier_.entities.size()) continue;
    const WorldTransform& then = earlier_.transforms[row];
    WorldTransform& now = transforms[i];
    if (!(distance_squared(then.position, now.position) <= longest_squared_)) continue;
    now = {axis_between(now.x_axis, then.x_axis, lag_), axis_between(now.y_axis, then.y_axis, lag_),
           axis_between(now.z_axis, then.z_axis, lag_), now.position + (then.position - now.position) * lag_};
  }
}

}  // namespace throng::detail::render
