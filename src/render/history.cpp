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
  const Vec3 chord = from + (to - from) * share;
  const float length = glm::length(chord);
  return length > 0 ? chord * (std::lerp(glm::length(from), glm::length(to), share) / length) : from;
}

Vec3 between(Vec3 from, Vec3 to, float share) { return from + (to - from) * share; }

WorldTransform between(const WorldTransform& from, const WorldTransform& to, float share) {
  return {axis_between(from.x_axis, to.x_axis, share), axis_between(from.y_axis, to.y_axis, share),
          axis_between(from.z_axis, to.z_axis, share), between(from.position, to.position, share)};
}

template <class Place>
void blend(const Place* from, const Place* to, float share, std::span<Place> blended) {
  const auto* a = reinterpret_cast<const float*>(from);
  const auto* b = reinterpret_cast<const float*>(to);
  auto* __restrict out = reinterpret_cast<float*>(blended.data());
  for (std::size_t i = 0; i < blended.size_bytes() / sizeof(float); ++i) out[i] = a[i] + (b[i] - a[i]) * share;
}

Vec3 position_of(Vec3 position) { return position; }
Vec3 position_of(const WorldTransform& transform) { return transform.position; }

/// By more than about 10 degrees, where `blend` would shrink it by more than 0.4%.
bool turns_fast(const WorldTransform& from, const WorldTransform& to) {
  const auto turns = [](Vec3 a, Vec3 b) { return glm::dot(a, b) < 0.985F * length_squared(a); };
  return turns(from.x_axis, to.x_axis) || turns(from.y_axis, to.y_axis);
}
bool turns_fast(Vec3 /*from*/, Vec3 /*to*/) { return false; }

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
    Entity* const kept = &entities[run.offset];
    std::size_t highest = 0;
    for (std::size_t i = first; i < first + size; ++i) {
      const Entity entity = run.entities[i];
      if (kept[i].bits() == entity.bits()) [[likely]]
        continue;
      highest = std::max<std::size_t>(highest, entity.index() + 1);
      if (entity.index() >= rows.size()) continue;
      kept[i] = entity;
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

void History::note(Scheduler& scheduler, std::span<const Run> runs, std::optional<Moment> moment, float max_move) {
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
  longest_squared_ = max_move * steps * max_move * steps;
}

// All rows are first blended as if none had moved, which vectorises, and then the few others are mended.
template <class Place>
void History::wind_back(const Run& run, std::size_t first, const Buffer<Place>& before, StridedSpan<Place> now,
                        std::span<Place> places) const {
  const std::size_t first_row = run.offset + first;
  const std::size_t aligned =
      now.is_contiguous() && first_row < before.size() ? std::min(places.size(), before.size() - first_row) : 0;
  if (aligned != 0) blend(&now[first], &before[first_row], lag_, places.first(aligned));

  const bool has_limit = longest_squared_ < std::numeric_limits<float>::infinity();
  const auto jumps = [&](const Place& from, const Place& to) {
    return has_limit && distance_squared(position_of(from), position_of(to)) > longest_squared_;
  };
  const Entity* entities = &run.entities[first];
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Place& place = now[first + i];
    if (i < aligned && earlier_.entities[first_row + i].bits() == entities[i].bits() &&
        !jumps(before[first_row + i], place) && !turns_fast(before[first_row + i], place)) [[likely]] {
      continue;
    }
    const std::size_t row = earlier_.row_of(entities[i], first_row + i);
    places[i] = row == before.size() || jumps(before[row], place) ? place : between(place, before[row], lag_);
  }
}

void History::wind_back(const Run& run, std::size_t first, std::span<Vec3> positions) const {
  wind_back(run, first, earlier_.positions, run.positions, positions);
}

void History::wind_back(const Run& run, std::size_t first, std::span<WorldTransform> transforms) const {
  wind_back(run, first, earlier_.transforms, {run.transforms, run.size(), sizeof(WorldTransform)}, transforms);
}

}  // namespace throng::detail::render
