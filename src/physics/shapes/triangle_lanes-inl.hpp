// The triangles of a packet in SIMD lanes, and the tests that the narrow phase and the queries share.
// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_PHYSICS_TRIANGLE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_PHYSICS_TRIANGLE_LANES_INL
#undef THRONG_PHYSICS_TRIANGLE_LANES_INL
#else
#define THRONG_PHYSICS_TRIANGLE_LANES_INL
#endif

#include "physics/shapes/triangle_packet.hpp"
#include "physics/vector_lanes-inl.hpp"

#include <array>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

using physics::LaneMask;
using physics::TrianglePacket;

constexpr std::size_t vectors_in_packet = TrianglePacket::width / lanes;

HWY_INLINE LaneMask mask_of(Flags flags) { return static_cast<LaneMask>(bits_of(hn::RebindMask(ints, flags))); }

/// Runs `test(first)` for each vector's worth of a packet's lanes, and returns the lanes in which it holds.
template <class Test>
HWY_INLINE LaneMask lanes_where(const Test& test) {
  LaneMask mask = 0;
  for (std::size_t first = 0; first < TrianglePacket::width; first += lanes) mask |= mask_of(test(first)) << first;
  return mask;
}

/// As many triangles of a packet as a vector has lanes, from `first` on.
struct Triangles {
  const TrianglePacket& packet;
  std::size_t first;

  HWY_INLINE Vectors points(const TrianglePacket::Points& all) const {
    return {load(&all[0][first]), load(&all[1][first]), load(&all[2][first])};
  }
  HWY_INLINE Vectors vertex(std::size_t corner) const { return points(packet.vertices[corner]); }
  HWY_INLINE Vectors normal() const { return points(packet.normals); }
  HWY_INLINE Vectors edge(std::size_t index) const { return minus(vertex(index == 2 ? 0 : index + 1), vertex(index)); }
  HWY_INLINE Floats height_of(const Vectors& point) const { return dot(normal(), minus(point, vertex(0))); }

  HWY_INLINE Vectors normal_toward(const Vectors& point) const {
    return normal() * hn::IfThenElse(hn::Lt(height_of(point), splat(0.0F)), splat(-1.0F), splat(1.0F));
  }

  HWY_INLINE Flags bounds_overlap(const Box& box) const {
    const auto on_axis = [&](std::size_t axis, float low, float high) HWY_ATTR {
      const Floats a = load(&packet.vertices[0][axis][first]);
      const Floats b = load(&packet.vertices[1][axis][first]);
      const Floats c = load(&packet.vertices[2][axis][first]);
      return hn::And(hn::Le(hn::Min(hn::Min(a, b), c), splat(high)), hn::Ge(hn::Max(hn::Max(a, b), c), splat(low)));
    };
    return hn::And(hn::And(on_axis(0, box.min.x, box.max.x), on_axis(1, box.min.y, box.max.y)),
                   on_axis(2, box.min.z, box.max.z));
  }

  /// Returns the vector to a point from the closest point of an edge.
  HWY_INLINE Vectors offset_from_edge(std::size_t index, const Vectors& point) const {
    const Vectors offset = minus(point, vertex(index));
    const Vectors along = edge(index);
    const Floats squared_length = hn::Max(length_squared(along), splat(1e-30F));
    const Floats fraction = hn::Min(hn::Max(dot(offset, along) / squared_length, splat(0.0F)), splat(1.0F));
    return minus(offset, along * fraction);
  }
};

/// The prisms that a packet's triangles sweep along their normals.
class Prisms {
 public:
  HWY_INLINE explicit Prisms(const TrianglePacket& packet) : packet_(packet) {
    for (std::size_t first = 0; first < TrianglePacket::width; first += lanes) {
      const Triangles triangles{packet, first};
      for (std::size_t edge = 0; edge < 3; ++edge) {
        const Vectors outward = cross(triangles.edge(edge), triangles.normal());
        sides_[first / lanes][edge] = outward * (splat(1.0F) / hn::Sqrt(length_squared(outward) + splat(1e-30F)));
      }
    }
  }

  /// Returns the distance by which a point lies outside the side through an edge.
  HWY_INLINE Floats outside(std::size_t first, std::size_t edge, const Vectors& point) const {
    return dot(sides_[first / lanes][edge], minus(point, Triangles{packet_, first}.vertex(edge)));
  }

  HWY_INLINE Flags contain(std::size_t first, const Vectors& point, Floats tolerance) const {
    return hn::Le(hn::Max(hn::Max(outside(first, 0, point), outside(first, 1, point)), outside(first, 2, point)),
                  tolerance);
  }

 private:
  const TrianglePacket& packet_;
  std::array<std::array<Vectors, 3>, vectors_in_packet> sides_;
};

HWY_INLINE LaneMask lanes_behind(const TrianglePacket& packet, Vec3 point) {
  return lanes_where([&](std::size_t first)
                         HWY_ATTR { return hn::Lt(Triangles{packet, first}.height_of(splat(point)), splat(0.0F)); });
}

HWY_INLINE LaneMask planes_within(const TrianglePacket& packet, Vec3 point, float reach) {
  return lanes_where([&](std::size_t first) HWY_ATTR {
    return hn::Le(hn::Abs(Triangles{packet, first}.height_of(splat(point))), splat(reach));
  });
}

HWY_INLINE LaneMask prisms_around(const Prisms& prisms, Vec3 point, float tolerance) {
  return lanes_where([&](std::size_t first) HWY_ATTR { return prisms.contain(first, splat(point), splat(tolerance)); });
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
