// Quickhull, on points rounded to a grid of whole numbers. Every side test is then exact, so the surface always closes.
#include "physics/hull_triangles.hpp"

#include <throng/physics/shape.hpp>

#include "physics/algebra.hpp"

#include <algorithm>
#include <numeric>

namespace throng::detail::physics {
namespace {

using GridPoint = glm::vec<3, std::int64_t>;

/// Products of three differences fit 63 bits.
constexpr double grid_side = 1 << 19;

/// In steps of the grid. A point that adds less than this to the hull is left out.
constexpr double least_height = 32;

std::int64_t grid_dot(GridPoint a, GridPoint b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
GridPoint grid_cross(GridPoint a, GridPoint b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
double grid_length(GridPoint v) { return glm::length(glm::vec<3, double>(v)); }

class HullGrower {
 public:
  explicit HullGrower(std::span<const Vec3> points) {
    Box bounds;
    for (const Vec3 point : points) bounds.add(point);
    const double scale = grid_side / std::max(most_of(bounds.size()), 1e-9F);
    for (const Vec3 point : points) points_.emplace_back(glm::vec<3, double>(point - bounds.min) * scale + 0.5);
  }

  /// Makes a tetrahedron of points that lie far apart. False if there is none.
  bool start() {
    const auto furthest_from = [&](GridPoint from) {
      return best([&](GridPoint point) { return grid_length(point - from); });
    };
    const std::uint32_t a = furthest_from(points_[0]);
    const std::uint32_t b = furthest_from(points_[a]);
    const GridPoint line = points_[b] - points_[a];
    const std::uint32_t c = best([&](GridPoint point) { return grid_length(grid_cross(line, point - points_[a])); });
    if (grid_length(grid_cross(line, points_[c] - points_[a])) <= least_height * grid_length(line)) return false;

    const Side base = side_of({a, b, c});
    const std::uint32_t d = best([&](GridPoint point) { return std::abs(base.height_of(point)); });
    const double height = base.height_of(points_[d]);
    if (std::abs(height) <= 4 * least_height) return false;

    const Triangle floor = height < 0 ? Triangle{a, b, c} : Triangle{a, c, b};
    sides_ = {side_of(floor)};
    for (std::size_t i = 0; i < 3; ++i) sides_.push_back(side_of({floor[(i + 1) % 3], floor[i], d}));
    std::vector<std::uint32_t> all(points_.size());
    std::iota(all.begin(), all.end(), 0);
    hand_out(all);
    return true;
  }

  /// Takes in the point that lies furthest outside. False if none does.
  bool grow() {
    const Side& highest = *std::ranges::max_element(sides_, {}, &Side::peak_height);
    if (highest.outside.empty()) return false;
    const std::uint32_t peak = highest.peak;

    std::vector<std::array<std::uint32_t, 2>> edges;
    std::vector<std::uint32_t> orphans;
    const auto sees_peak = [&](const Side& side) { return side.height_of(points_[peak]) > 0; };
    for (const Side& side : sides_) {
      if (!sees_peak(side)) continue;
      for (std::size_t i = 0; i < 3; ++i) edges.push_back({side.corners[i], side.corners[(i + 1) % 3]});
      orphans.insert(orphans.end(), side.outside.begin(), side.outside.end());
    }
    std::erase_if(sides_, sees_peak);
    for (const auto& [from, to] : edges) {
      const bool is_on_horizon = std::ranges::find(edges, std::array{to, from}) == edges.end();
      if (is_on_horizon) sides_.push_back(side_of({from, to, peak}));
    }
    hand_out(orphans);
    return true;
  }

  [[nodiscard]] std::size_t corner_count() const { return sides_.size() / 2 + 2; }

  [[nodiscard]] std::vector<Triangle> triangles() const {
    std::vector<Triangle> all(sides_.size());
    std::ranges::transform(sides_, all.begin(), &Side::corners);
    return all;
  }

 private:
  struct Side {
    Triangle corners;
    GridPoint origin;
    GridPoint normal;
    double normal_length;

    std::vector<std::uint32_t> outside = {};
    std::uint32_t peak = 0;
    double peak_height = 0;

    /// Its sign is exact.
    [[nodiscard]] double height_of(GridPoint point) const {
      return static_cast<double>(grid_dot(normal, point - origin)) / normal_length;
    }
  };

  [[nodiscard]] Side side_of(const Triangle& corners) const {
    const GridPoint origin = points_[corners[0]];
    const GridPoint normal = grid_cross(points_[corners[1]] - origin, points_[corners[2]] - origin);
    return {corners, origin, normal, grid_length(normal)};
  }

  template <class Score>
  [[nodiscard]] std::uint32_t best(const Score& score) const {
    return static_cast<std::uint32_t>(std::ranges::max_element(points_, {}, score) - points_.begin());
  }

  /// Gives each point to a side that it lies outside of. The newest are the likeliest.
  void hand_out(std::span<const std::uint32_t> points) {
    for (const std::uint32_t point : points) {
      auto side = sides_.rbegin();
      while (side != sides_.rend() && side->height_of(points_[point]) <= least_height) ++side;
      if (side == sides_.rend()) continue;
      side->outside.push_back(point);
      if (const double height = side->height_of(points_[point]); height > side->peak_height) {
        side->peak = point;
        side->peak_height = height;
      }
    }
  }

  std::vector<GridPoint> points_;
  std::vector<Side> sides_;
};

}  // namespace

Result<std::vector<Triangle>> hull_triangles(std::span<const Vec3> points) {
  if (points.size() < 4) return failure("a hull needs at least four points");
  HullGrower grower(points);
  if (!grower.start()) return failure("the points of a hull lie in one plane; give it some thickness");
  while (grower.corner_count() < max_hull_corners && grower.grow()) {
  }
  return grower.triangles();
}

}  // namespace throng::detail::physics
