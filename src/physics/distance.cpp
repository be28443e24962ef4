// The method of Gilbert, Johnson and Keerthi: a simplex of differences b - a closes in on the origin.
// It is solved in doubles, which spares the special cases that thin simplices need in floats.
#include "physics/distance.hpp"

#include <array>

namespace throng::detail::physics {
namespace {

using Exact = glm::vec<3, double>;

struct Vertex {
  Exact difference;
  std::size_t in_a;
  std::size_t in_b;
  double weight;
};

/// Its weights give its point that is nearest to the origin.
struct Simplex {
  std::array<Vertex, 4> vertices;
  std::size_t count;
  Exact nearest;

  [[nodiscard]] double squared_distance() const { return dot(nearest, nearest); }
};

Vertex weighted(Vertex vertex, double weight) {
  vertex.weight = weight;
  return vertex;
}

void keep_nearer(Simplex& best, const Simplex& other) {
  if (other.squared_distance() < best.squared_distance()) best = other;
}

Simplex nearest_of(const Vertex& a) { return {{weighted(a, 1)}, 1, a.difference}; }

Simplex nearest_of(const Vertex& a, const Vertex& b) {
  const Exact edge = b.difference - a.difference;
  const double along = -dot(a.difference, edge);
  if (along <= 0) return nearest_of(a);
  if (along >= dot(edge, edge)) return nearest_of(b);
  const double share = along / dot(edge, edge);
  return {{weighted(a, 1 - share), weighted(b, share)}, 2, a.difference + edge * share};
}

/// Here and below, `a` is the newest vertex, which the answer is known to include.
Simplex nearest_of(const Vertex& a, const Vertex& b, const Vertex& c) {
  const Exact normal = cross(b.difference - a.difference, c.difference - a.difference);
  const double of_a = dot(cross(b.difference, c.difference), normal);
  const double of_b = dot(cross(c.difference, a.difference), normal);
  const double of_c = dot(cross(a.difference, b.difference), normal);
  if (of_a > 0 && of_b > 0 && of_c > 0) {
    const double sum = of_a + of_b + of_c;
    return {{weighted(a, of_a / sum), weighted(b, of_b / sum), weighted(c, of_c / sum)},
            3,
            normal * (dot(a.difference, normal) / dot(normal, normal))};
  }
  Simplex best = nearest_of(a, b);
  keep_nearer(best, nearest_of(a, c));
  return best;
}

Simplex nearest_of(const Vertex& a, const Vertex& b, const Vertex& c, const Vertex& d) {
  const auto volume = [](const Vertex& p, const Vertex& q, const Vertex& r) {
    return dot(p.difference, cross(q.difference, r.difference));
  };
  const std::array parts{volume(b, c, d), volume(a, d, c), volume(a, b, d), volume(a, c, b)};
  const double sum = parts[0] + parts[1] + parts[2] + parts[3];
  if (std::ranges::all_of(parts, [sum](double part) { return part * sum > 0; })) {
    return {{weighted(a, parts[0] / sum), weighted(b, parts[1] / sum), weighted(c, parts[2] / sum),
             weighted(d, parts[3] / sum)},
            4,
            Exact(0)};
  }
  Simplex best = nearest_of(a, b, c);
  keep_nearer(best, nearest_of(a, b, d));
  keep_nearer(best, nearest_of(a, c, d));
  return best;
}

Simplex extended(const Simplex& simplex, const Vertex& fresh) {
  const auto& old = simplex.vertices;
  if (simplex.count == 1) return nearest_of(fresh, old[0]);
  return simplex.count == 2 ? nearest_of(fresh, old[0], old[1]) : nearest_of(fresh, old[0], old[1], old[2]);
}

std::size_t furthest_corner(const Solid& solid, const Exact& direction) {
  const std::span<const Vec3> corners = solid.corners();
  return best_of(corners.size(), [&](std::size_t i) { return dot(Exact(corners[i]), direction); });
}

std::optional<Strike> ray_at_faces(const Solid& solid, const Ray& ray, float duration) {
  Strike entry = Strike::inside(ray.origin, ray.direction);
  float exit = duration;
  for (std::size_t face = 0; face < solid.face_count(); ++face) {
    const float height = solid.height_over(face, ray.origin);
    const float descent = -dot(solid.normal(face), ray.direction);
    if (descent <= 0 && height > 0) return std::nullopt;
    if (descent < 0) exit = std::min(exit, height / descent);
    if (descent > 0 && height / descent >= entry.time) entry = {height / descent, Vec3(0), solid.normal(face)};
  }
  entry.point = ray.at(entry.time);
  return entry.time <= exit ? std::optional(entry) : std::nullopt;
}

}  // namespace

Nearest nearest_points(const Solid& a, const Solid& b, Vec3 shift) {
  constexpr double touching = 1e-14;
  constexpr int most_steps = 48;
  const auto vertex = [&](std::size_t in_a, std::size_t in_b) {
    return Vertex{Exact(b.corners()[in_b]) + Exact(shift) - Exact(a.corners()[in_a]), in_a, in_b, 1};
  };
  Simplex simplex = nearest_of(vertex(0, 0));
  for (int step = 0; step < most_steps && simplex.squared_distance() > touching; ++step) {
    const Vertex fresh = vertex(furthest_corner(a, simplex.nearest), furthest_corner(b, -simplex.nearest));
    if (dot(fresh.difference, simplex.nearest) >= simplex.squared_distance() * (1 - 1e-9)) break;
    const Simplex next = extended(simplex, fresh);
    if (next.squared_distance() >= simplex.squared_distance()) break;
    simplex = next;
  }

  Exact on_a(0);
  for (const Vertex& each : std::span(simplex.vertices).first(simplex.count))
    on_a += Exact(a.corners()[each.in_a]) * each.weight;
  if (simplex.squared_distance() <= touching) return {on_a, on_a, Vec3(0), 0};
  const double distance = length(simplex.nearest);
  return {on_a, on_a + simplex.nearest, simplex.nearest / distance, static_cast<float>(distance)};
}

// Each step moves up to the plane between the two, which is never too far.
std::optional<Strike> sweep_at(const Solid& obstacle, const Solid& mover, Vec3 direction, float duration) {
  constexpr float near_enough = 1e-4F;
  constexpr int most_steps = 48;
  const float radii = obstacle.radius() + mover.radius();
  Strike strike{0, Vec3(0), Vec3(0)};
  for (int step = 0; step < most_steps; ++step) {
    const Nearest nearest = nearest_points(obstacle, mover, direction * strike.time);
    const float gap = nearest.distance - radii;
    if (step == 0 && (nearest.distance == 0 || gap < -near_enough)) return Strike::inside(nearest.on_a, direction);
    if (nearest.distance > 0) strike.normal = nearest.direction;
    strike.point = nearest.on_a + strike.normal * obstacle.radius();

    const float closing = -dot(direction, strike.normal);
    if (closing <= 1e-6F * length(direction) && (step == 0 || gap > near_enough)) return std::nullopt;
    if (gap <= near_enough) break;
    const float next = strike.time + (gap - near_enough / 2) / closing;
    if (!(next <= std::min(duration, huge))) return std::nullopt;
    if (next == strike.time) break;
    strike.time = next;
  }
  return strike;
}

std::optional<Strike> ray_at(const Convex& obstacle, const Ray& ray, float duration) {
  if (!obstacle.is_round()) return ray_at_faces(Solid(obstacle), ray, duration);
  if (obstacle.kind == ShapeKind::capsule)
    return sweep_at(Solid(obstacle), Solid(Convex::ball(ray.origin, 0)), ray.direction, duration);

  const Vec3 centre = obstacle.pose.position;
  if (distance_squared(ray.origin, centre) < square(obstacle.radius)) return Strike::inside(ray.origin, ray.direction);
  const std::optional<float> time = ray.hit_sphere(centre, obstacle.radius);
  if (!time || *time > duration) return std::nullopt;
  return Strike{*time, ray.at(*time), unit_or(ray.at(*time) - centre, Vec3(0, 1, 0))};
}

}  // namespace throng::detail::physics
