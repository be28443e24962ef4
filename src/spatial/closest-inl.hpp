// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_CLOSEST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_CLOSEST_INL
#undef THRONG_SPATIAL_CLOSEST_INL
#else
#define THRONG_SPATIAL_CLOSEST_INL
#endif

#include <throng/spatial/hits.hpp>

#include "spatial/lanes-inl.hpp"
#include "spatial/point_columns.hpp"

#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

struct Match {
  float distance_squared;
  std::int32_t index;

  [[nodiscard]] std::uint32_t hit() const { return index == no_index ? no_hit : static_cast<std::uint32_t>(index); }
};

/// Keeps, in each lane, the closest point to one query so far. A tie goes to the lower index.
class Closest {
 public:
  /// Only a point that beats `to_beat` is kept. For a radius, that is its square with `no_index`.
  HWY_INLINE Closest(Vec3 query, Match to_beat)
      : x_(hn::Set(floats, query.x)),
        y_(hn::Set(floats, query.y)),
        z_(hn::Set(floats, query.z)),
        distance_(hn::Set(floats, to_beat.distance_squared)),
        index_(hn::Set(ints, to_beat.index)) {}

  /// Looks at the points from `begin` up to `end`, and at more to fill a vector; always at one vector at least.
  HWY_INLINE void scan(const PointColumns& points, std::size_t begin, std::size_t end) {
    std::size_t place = begin;
    do {
      const Floats distance = length_squared(hn::Sub(hn::LoadU(floats, &points.axes[0][place]), x_),
                                             hn::Sub(hn::LoadU(floats, &points.axes[1][place]), y_),
                                             hn::Sub(hn::LoadU(floats, &points.axes[2][place]), z_));
      const Ints index = hn::LoadU(ints, &points.indices[place]);
      const auto wins_tie = hn::And(hn::Eq(distance, distance_), hn::RebindMask(floats, hn::Lt(index, index_)));
      const auto closer = hn::Or(hn::Lt(distance, distance_), wins_tie);
      distance_ = hn::IfThenElse(closer, distance, distance_);
      index_ = hn::IfThenElse(hn::RebindMask(ints, closer), index, index_);
      place += lanes;
    } while (place < end);
  }

  /// The best of all lanes.
  [[nodiscard]] HWY_INLINE Match best() const {
    // Distances are not negative, so their bits order as integers do. Highway's portable minimum of floats
    // would turn an infinity into the largest finite number.
    const Ints distance = hn::BitCast(ints, distance_);
    const Ints least = hn::MinOfLanes(ints, distance);
    const Ints tied = hn::IfThenElse(hn::Eq(distance, least), index_, hn::Set(ints, no_index));
    return {hn::GetLane(hn::BitCast(floats, least)), hn::GetLane(hn::MinOfLanes(ints, tied))};
  }

 private:
  Floats x_;
  Floats y_;
  Floats z_;
  Floats distance_;
  Ints index_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
