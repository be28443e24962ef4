// Manifold reduction: it keeps the deepest point, the point furthest from that, the point that makes the largest
// triangle with those two, and the point that lies furthest outside that triangle.
#include "core/internal/assert.hpp"
#include "physics/float4.hpp"
#include "physics/narrow_phase/contact_manifold.hpp"

#include <bit>
#include <cmath>

namespace throng::detail::physics {
namespace {

/// Scores a list of contact points four at a time.
class PointScorer {
 public:
  struct Best {
    const ContactPoint& point;
    float score;
  };

  explicit PointScorer(std::span<const ContactPoint> points) : points_(points), first_block_(block_at(0)) {}

  /// Returns the point with the highest `score(positions, gaps)`.
  template <class Score>
  [[nodiscard]] Best best_by(const Score& score) const {
    LaneArgmax best(score(first_block_.positions, first_block_.gaps));
    for (std::size_t first = 4; first < points_.size(); first += 4) {
      const Block block = block_at(first);
      best.add(score(block.positions, block.gaps));
    }
    return {point_at(best.index()), best.highest()};
  }

 private:
  struct Block {
    Vec3x4 positions;
    Float4 gaps;
  };

  /// The last point fills the spare lanes of the last block.
  [[nodiscard]] const ContactPoint& point_at(std::size_t index) const {
    return points_[std::min(index, points_.size() - 1)];
  }

  [[nodiscard]] Block block_at(std::size_t first) const {
    const auto load = [&](std::size_t lane) { return std::bit_cast<Float4>(point_at(first + lane)); };
    const auto [x, y, z, gaps] = transpose4(load(0), load(1), load(2), load(3));
    return {{x, y, z}, gaps};
  }

  std::span<const ContactPoint> points_;
  Block first_block_;
};

}  // namespace

ReducedManifold ReducedManifold::of(Vec3 normal, std::span<const ContactPoint> points) {
  THRONG_ASSERT(!points.empty());
  constexpr float min_spacing = 1e-3F;
  ReducedManifold reduced{normal, 1, {points.front()}};
  if (points.size() == 1) return reduced;
  const PointScorer scorer(points);
  const auto add_best = [&](float min_score, const auto& score) {
    const PointScorer::Best best = scorer.best_by([&](const Vec3x4& positions, Float4) { return score(positions); });
    if (best.score > min_score) reduced.points[reduced.count++] = best.point;
    return best.score > min_score && reduced.count < points.size();
  };

  // Among points of about equal depth, prefer an outer one, which leaves the most area to the others.
  const Vec3x4 outward = Vec3x4::splat(1e-3F * perpendicular(normal));
  const auto depth = [&](const Vec3x4& positions, Float4 gaps) {
    return dot(positions - Vec3x4::splat(points[0].position), outward) - gaps;
  };
  reduced.points[0] = scorer.best_by(depth).point;
  const Vec3 first = reduced.points[0].position;

  const auto squared_distance = [&](const Vec3x4& positions) {
    const Vec3x4 across = cross(positions - Vec3x4::splat(first), Vec3x4::splat(normal));
    return dot(across, across);
  };
  if (!add_best(square(min_spacing), squared_distance)) return reduced;
  const Vec3 second = reduced.points[1].position;

  // Twice the area of the triangle that each point makes with an edge. It is positive to the left, as seen from `up`.
  const auto area = [](Vec3 from, Vec3 to, Vec3 up, const Vec3x4& positions) {
    return dot(positions - Vec3x4::splat(from), Vec3x4::splat(cross(up, to - from)));
  };
  const float min_area = min_spacing * length(second - first);
  if (!add_best(min_area, [&](const Vec3x4& positions) { return abs4(area(first, second, normal, positions)); }))
    return reduced;
  const Vec3 third = reduced.points[2].position;

  // Seen from here the triangle runs clockwise, so the outside is to the left of each edge.
  const Vec3 up = normal * std::copysign(1.0F, dot(cross(third - first, second - first), normal));
  add_best(min_area, [&](const Vec3x4& positions) {
    return max4(max4(area(first, second, up, positions), area(second, third, up, positions)),
                area(third, first, up, positions));
  });
  return reduced;
}

}  // namespace throng::detail::physics
