// The prefetching of the joint solver's blocks.
// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_PHYSICS_BLOCK_PREFETCHER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_PHYSICS_BLOCK_PREFETCHER_INL
#undef THRONG_PHYSICS_BLOCK_PREFETCHER_INL
#else
#define THRONG_PHYSICS_BLOCK_PREFETCHER_INL
#endif

#include "physics/joints/joint_rows-inl.hpp"
#include "physics/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// Prefetches the parts of a block that a layout uses. The blocks of a large scene do not fit the CPU's cache, so each
/// kernel fetches the next block a part at a time while it works.
template <physics::JointLayout Layout>
class BlockPrefetcher {
 public:
  HWY_INLINE explicit BlockPrefetcher(const physics::JointBlock& block) : block_(block) {}

  /// The state indices and the masses.
  HWY_INLINE void head() const {
    fetch(block_.joints, block_.read_b, block_.write_b, block_.features);
    fetch(block_.a.inverse_mass, block_.a.angular_weight, block_.b.inverse_mass, block_.b.angular_weight);
  }

  // What the rows are computed from.
  HWY_INLINE void end_a() const { fetch(block_.a); }
  HWY_INLINE void end_b() const {
    fetch(block_.b, block_.initial_separation);
    if constexpr (Layout != physics::JointLayout::point)
      fetch(block_.initial_rotation, block_.initial_axis, block_.initial_tangent);
  }

  /// The first, the second or the last third of the rows, and their factors.
  HWY_INLINE void rows(std::size_t third) const {
    HWY_UNROLL(2)
    for (std::size_t i = third; i < layout.count; i += 3) fetch(block_.rows[i]);
    for (std::size_t i = 2 * third; i < packed(layout.count, 0); i += 6) fetch(block_.factors[i]);
    if constexpr (layout.first_in_frame < layout.count) fetch(block_.frame[third]);
  }

 private:
  static constexpr RowLayout layout = rows_of(Layout);

  HWY_INLINE static void fetch(const auto&... parts) { (physics::prefetch<physics::Intent::read>(parts), ...); }

  const physics::JointBlock& block_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
