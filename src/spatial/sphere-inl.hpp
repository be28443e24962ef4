// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_SPHERE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_SPHERE_INL
#undef THRONG_SPATIAL_SPHERE_INL
#else
#define THRONG_SPATIAL_SPHERE_INL
#endif

#include "spatial/query-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// The shape of a query by distance. A rank is the squared distance or, where points have radii, that to the surface.
///
/// The distance to a box is rounded in the same steps as that to a point, and rounding keeps order. So it never
/// exceeds the distance to a point inside, and pruning by it is exact.
class Sphere {
 public:
  HWY_INLINE Sphere(const QueryBatch& batch, const Located& probe)
      : centre_(probe.x, probe.y, probe.z), radius_(batch.radii[probe.id]) {}

  [[nodiscard]] HWY_INLINE bool valid() const { return radius_ >= 0; }
  [[nodiscard]] HWY_INLINE float extent() const { return radius_; }

  [[nodiscard]] HWY_INLINE std::int32_t ceiling(float distance, bool sized) const {
    if (sized) return distance < radius_ ? std::bit_cast<std::int32_t>(std::abs(distance)) : highest_rank;
    const float nearer = std::min(distance, radius_);
    return std::bit_cast<std::int32_t>(nearer * nearer);
  }

  /// The distance that a rank stands for, or 0 from inside a point's radius.
  static float distance_at(std::int32_t rank, bool sized) {
    const auto measure = std::bit_cast<float>(std::max(rank, 0));
    return sized ? measure : std::sqrt(measure);
  }

  [[nodiscard]] HWY_INLINE Ints ranks(const Vectors& positions, const float* radii) const {
    return ranks_at(length_squared(minus(positions, splat(centre_))), radii);
  }

  [[nodiscard]] HWY_INLINE Ints least_ranks(const Vectors& low, const Vectors& high, const float* radii) const {
    return ranks_at(length_squared(gaps(low, high, splat(centre_), splat(centre_))), radii);
  }

 private:
  [[nodiscard]] HWY_INLINE Ints ranks_at(Floats squared, const float* radii) const {
    if (radii == nullptr) return hn::BitCast(ints, squared);
    const Floats reach = hn::Add(splat(radius_), load(radii));
    const Ints gap = hn::BitCast(ints, hn::Sub(hn::Sqrt(squared), load(radii)));

    // The bits of negative floats order backwards until all but the sign are flipped.
    const Ints flips = hn::And(hn::BroadcastSignBit(gap), splat(0x7FFF'FFFF));
    return rank_if(hn::Le(squared, hn::Mul(reach, reach)), hn::Xor(gap, flips));
  }

  Vec3 centre_;
  float radius_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
