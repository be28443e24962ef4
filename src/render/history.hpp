#pragma once

#include <throng/jobs/detail/buffer.hpp>
#include <throng/render/stage.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace throng::detail::render {

/// Where the entities of one query were at an earlier step. It goes by rows, which few entities leave in a step.
class History {
 public:
  /// Call it for each frame, with all of the query's runs.
  void note(Scheduler& scheduler, std::span<const Run> runs, std::optional<Moment> moment, float max_move);

  /// Whether anything is to be shown elsewhere than it is.
  [[nodiscard]] bool lags() const { return lag_ > 0; }

  // These write the places that a run's rows, from `first` on, had at the noted moment.
  void wind_back(const Run& run, std::size_t first, std::span<Vec3> positions) const;
  void wind_back(const Run& run, std::size_t first, std::span<WorldTransform> transforms) const;

 private:
  struct Record {
    void take(Scheduler& scheduler, std::span<const Run> runs);

    /// Past the end if it has none.
    [[nodiscard]] std::size_t row_of(Entity entity, std::size_t guess) const;

    std::optional<std::uint64_t> steps;
    Buffer<Entity> entities;
    Buffer<Vec3> positions;
    Buffer<WorldTransform> transforms;

    /// By an entity's index. It is written only where a row's entity has changed.
    Buffer<std::uint32_t> rows;
  };

  template <class Place>
  void wind_back(const Run& run, std::size_t first, const Buffer<Place>& before, StridedSpan<Place> now,
                 std::span<Place> places) const;

  Record earlier_;
  Record latest_;

  /// The share of the way back to `earlier_`.
  float lag_ = 0;
  float longest_squared_ = 0;
};

}  // namespace throng::detail::render
