// SIMD vector arithmetic, gathers and scatters for the constraint solver. Nothing is fused, estimated or reordered, so
// every target gives the same bits.
// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_PHYSICS_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_PHYSICS_LANES_INL
#undef THRONG_PHYSICS_LANES_INL
#else
#define THRONG_PHYSICS_LANES_INL
#endif

#include "physics/solver/contact_constraints.hpp"
#include "physics/vector_lanes-inl.hpp"

#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

// The targets' own minimum and maximum differ in which of +0 and -0 they return. These behave everywhere as x86 does.
HWY_INLINE Floats lane_max(Floats a, Floats b) {
  return HWY_ARCH_X86 && lanes > 1 ? hn::Max(a, b) : hn::IfThenElse(a > b, a, b);
}
HWY_INLINE Floats lane_min(Floats a, Floats b) {
  return HWY_ARCH_X86 && lanes > 1 ? hn::Min(a, b) : hn::IfThenElse(a < b, a, b);
}

/// Returns the reciprocal, or 0 in lanes that are too small to divide by.
HWY_INLINE Floats inverse_or_zero(Floats value) {
  return hn::IfThenElseZero(value > splat(1e-30F), splat(1.0F) / value);
}

/// Returns a pointer to the four floats that start `offset` bytes into a record.
template <class Record>
HWY_INLINE auto* floats_in(Record& record, std::size_t offset) {
  const std::size_t first = offset / sizeof(float);
  return reinterpret_cast<std::conditional_t<std::is_const_v<Record>, const float, float>*>(&record) + first;
}

/// Four consecutive floats from a different record in each lane.
struct Quads {
  Vectors xyz;
  Floats w;
};

#if HWY_TARGET == HWY_SCALAR

template <class Address>
HWY_INLINE Quads gather(const Address& address) {
  const float* four = address(0);
  return {{splat(four[0]), splat(four[1]), splat(four[2])}, splat(four[3])};
}

template <class Address>
HWY_INLINE void scatter(const Quads& quads, const Address& address) {
  float* four = address(0);
  for (const Floats value : {quads.xyz.x, quads.xyz.y, quads.xyz.z, quads.w}) *four++ = hn::GetLane(value);
}

#else

constexpr hn::Full128<float> quad;

/// Transposes four vectors as 4 x 4 matrices, one in each 128 bits.
HWY_INLINE Quads transposed(Floats a, Floats b, Floats c, Floats d) {
  constexpr hn::Repartition<std::uint64_t, FloatTag> pairs;
  const auto low_ab = hn::BitCast(pairs, hn::InterleaveLower(floats, a, b));
  const auto high_ab = hn::BitCast(pairs, hn::InterleaveUpper(floats, a, b));
  const auto low_cd = hn::BitCast(pairs, hn::InterleaveLower(floats, c, d));
  const auto high_cd = hn::BitCast(pairs, hn::InterleaveUpper(floats, c, d));
  return {{hn::BitCast(floats, hn::InterleaveLower(pairs, low_ab, low_cd)),
           hn::BitCast(floats, hn::InterleaveUpper(pairs, low_ab, low_cd)),
           hn::BitCast(floats, hn::InterleaveLower(pairs, high_ab, high_cd))},
          hn::BitCast(floats, hn::InterleaveUpper(pairs, high_ab, high_cd))};
}

template <class Address>
HWY_INLINE Floats load_records(const Address& address, std::size_t lane) {
  const auto lower = hn::LoadU(quad, address(lane));
#if HWY_MAX_BYTES > 16
  return hn::Combine(floats, hn::LoadU(quad, address(lane + 4)), lower);
#else
  return lower;
#endif
}

template <class Address>
HWY_INLINE void store_records(Floats records, const Address& address, std::size_t lane) {
#if HWY_MAX_BYTES > 16
  hn::StoreU(hn::LowerHalf(quad, records), quad, address(lane));
  hn::StoreU(hn::UpperHalf(quad, records), quad, address(lane + 4));
#else
  hn::StoreU(records, quad, address(lane));
#endif
}

/// Loads four floats for each lane, from `address(lane)`.
template <class Address>
HWY_INLINE Quads gather(const Address& address) {
  return transposed(load_records(address, 0), load_records(address, 1), load_records(address, 2),
                    load_records(address, 3));
}

template <class Address>
HWY_INLINE void scatter(const Quads& quads, const Address& address) {
  const Quads records = transposed(quads.xyz.x, quads.xyz.y, quads.xyz.z, quads.w);
  store_records(records.xyz.x, address, 0);
  store_records(records.xyz.y, address, 1);
  store_records(records.xyz.z, address, 2);
  store_records(records.w, address, 3);
}

#endif

/// The lanes of a block that one SIMD vector covers, from `first` on. Calling it loads them, and `set` stores them.
struct Slice {
  std::size_t first;

  HWY_INLINE Floats operator()(const physics::Lanes<float>& values) const { return hn::Load(floats, &values[first]); }
  HWY_INLINE Vectors operator()(const physics::VectorLanes& v) const {
    return {(*this)(v.x), (*this)(v.y), (*this)(v.z)};
  }

  HWY_INLINE void set(physics::Lanes<float>& values, Floats value) const { hn::Store(value, floats, &values[first]); }
  HWY_INLINE void set(physics::VectorLanes& values, const Vectors& v) const {
    set(values.x, v.x);
    set(values.y, v.y);
    set(values.z, v.z);
  }
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
