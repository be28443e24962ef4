// Arithmetic on one vector in each SIMD lane. Nothing is fused, so every target gives the same bits.
// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_PHYSICS_VECTOR_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_PHYSICS_VECTOR_LANES_INL
#undef THRONG_PHYSICS_VECTOR_LANES_INL
#else
#define THRONG_PHYSICS_VECTOR_LANES_INL
#endif

#include "core/internal/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

HWY_INLINE Vectors operator+(const Vectors& a, const Vectors& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Vectors operator-(const Vectors& a, const Vectors& b) { return minus(a, b); }
HWY_INLINE Vectors operator*(const Vectors& v, Floats factor) { return {v.x * factor, v.y * factor, v.z * factor}; }

HWY_INLINE Vectors cross(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HWY_INLINE Vectors select(Flags condition, const Vectors& yes, const Vectors& no) {
  return {hn::IfThenElse(condition, yes.x, no.x), hn::IfThenElse(condition, yes.y, no.y),
          hn::IfThenElse(condition, yes.z, no.z)};
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
