// Builds the packets of a mesh: it welds the vertices, pairs up the edges, and groups the triangles by median splits.
#include "physics/shapes/triangle_packet.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace throng::detail::physics {
namespace {

/// Edge k of triangle t is the half-edge 3 t + k. This stands for the twin of an open one.
constexpr std::uint32_t no_half_edge = ~0U;

/// Returns a number for each vertex, which is the same for those at the same position.
std::vector<std::uint32_t> welded_indices(std::span<const Vec3> vertices) {
  std::vector<std::uint32_t> order(vertices.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {}, [&](std::uint32_t i) { return std::tie(vertices[i].x, vertices[i].y, vertices[i].z); });
  std::vector<std::uint32_t> welded(vertices.size());
  for (std::size_t i = 1; i < order.size(); ++i)
    welded[order[i]] = welded[order[i - 1]] + (vertices[order[i]] != vertices[order[i - 1]] ? 1U : 0U);
  return welded;
}

/// Returns, for each half-edge, the only other one with the same two ends.
std::vector<std::uint32_t> twin_half_edges(std::span<const Vec3> vertices, std::span<const Triangle> triangles) {
  struct HalfEdge {
    std::uint64_t ends;
    std::uint32_t index;
  };
  const std::vector<std::uint32_t> welded = welded_indices(vertices);
  std::vector<HalfEdge> sorted(3 * triangles.size());
  for (std::uint32_t i = 0; i < sorted.size(); ++i) {
    const auto [low, high] = std::minmax(welded[triangles[i / 3][i % 3]], welded[triangles[i / 3][(i + 1) % 3]]);
    sorted[i] = {std::uint64_t{low} << 32U | high, i};
  }
  std::ranges::sort(sorted, {}, &HalfEdge::ends);

  std::vector<std::uint32_t> twins(sorted.size(), no_half_edge);
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].ends == sorted[first].ends) ++end;
    if (end - first != 2) continue;
    twins[sorted[first].index] = sorted[first + 1].index;
    twins[sorted[first + 1].index] = sorted[first].index;
  }
  return twins;
}

struct TriangleCentre {
  Vec3 centre;
  std::uint32_t triangle;
};

/// Orders the triangles so that each run of a packet's width is compact. Ties go by index, so the order is the same
/// with every standard library.
void group_by_median_splits(std::span<TriangleCentre> items) {
  constexpr std::size_t width = TrianglePacket::width;
  if (items.size() <= width) {
    std::ranges::sort(items, {}, &TriangleCentre::triangle);
    return;
  }
  Box bounds;
  for (const TriangleCentre& item : items) bounds.add(item.centre);
  const Vec3 extent = bounds.size();
  const auto axis = static_cast<int>(argmax(3, [&](std::size_t i) { return extent[static_cast<int>(i)]; }));
  const std::size_t half = (items.size() + width) / (2 * width) * width;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [axis](const TriangleCentre& item) { return std::pair(item.centre[axis], item.triangle); });
  group_by_median_splits(items.first(half));
  group_by_median_splits(items.subspan(half));
}

void set_triangle(TrianglePacket& packet, std::size_t lane, std::span<const Vec3> vertices, const Triangle& triangle) {
  for (std::size_t corner = 0; corner < 3; ++corner) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      packet.vertices[corner][axis][lane] = vertices[triangle[corner]][static_cast<int>(axis)];
  }
  packet.used |= static_cast<std::uint8_t>(1U << lane);
}

/// Flags an edge whose neighbour has the third vertex `wing`.
void flag_edge(TrianglePacket& packet, std::size_t lane, std::size_t edge, Vec3 wing) {
  const Vec3 from = packet.vertex(edge, lane);
  const Vec3 normal = packet.normal(lane);
  const Vec3 outward = normalize_or(cross(packet.vertex((edge + 1) % 3, lane) - from, normal), Vec3(0));
  packet.edges.add_bend(lane, edge, dot(wing - from, normal), dot(wing - from, outward));
}

}  // namespace

Box TrianglePacket::bounds() const {
  Box all;
  for_each_lane(used, [&](std::size_t lane) { all = merged(all, facet(lane).bounds()); });
  return all;
}

TrianglePacket TrianglePacket::scaled(Vec3 scale) const {
  TrianglePacket result = *this;
  for (Points& corner : result.vertices) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (float& coordinate : corner[axis]) coordinate *= scale[static_cast<int>(axis)];
    }
  }
  if (min_component(scale) == max_component(scale)) return result;

  // Heights above a triangle grow by 1 / |normal / scale|, and distances along it by at least the smallest scale.
  result.update_normals();
  const Vec3 shrinkage = min_component(scale) / scale;
  for_each_lane(used, [&](std::size_t lane) {
    if (length_squared(normal(lane) * shrinkage) * square(max_bend_stretch) < 1)
      result.edges.open_all_edges(1U << lane);
  });
  return result;
}

void TrianglePacket::update_normals() {
  constexpr float min_squared_area = 1e-36F;
  std::array<float, width> squared_areas;
  for (std::size_t lane = 0; lane < width; ++lane) {
    const Vec3 area = cross(vertex(1, lane) - vertex(0, lane), vertex(2, lane) - vertex(0, lane));
    squared_areas[lane] = length_squared(area);
    const float area_length = std::sqrt(squared_areas[lane] + min_squared_area);
    normals[0][lane] = area.x / area_length;
    normals[1][lane] = area.y / area_length;
    normals[2][lane] = area.z / area_length;
  }
  LaneMask have_area = 0;
  for (std::size_t lane = 0; lane < width; ++lane)
    have_area |= (squared_areas[lane] > 1e6F * min_squared_area ? 1U : 0U) << lane;
  used &= static_cast<std::uint8_t>(have_area);
}

std::vector<TrianglePacket> packets_of(std::span<const Vec3> vertices, std::span<const Triangle> triangles) {
  constexpr std::size_t width = TrianglePacket::width;
  std::vector<TriangleCentre> order(triangles.size());
  for (std::uint32_t i = 0; i < order.size(); ++i)
    order[i] = {(vertices[triangles[i][0]] + vertices[triangles[i][1]] + vertices[triangles[i][2]]) / 3.0F, i};
  group_by_median_splits(order);

  std::vector<TrianglePacket> packets((order.size() + width - 1) / width, TrianglePacket{});
  for (std::size_t i = 0; i < order.size(); ++i)
    set_triangle(packets[i / width], i % width, vertices, triangles[order[i].triangle]);
  for (TrianglePacket& packet : packets) packet.update_normals();

  const std::vector<std::uint32_t> twins = twin_half_edges(vertices, triangles);
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (std::size_t edge = 0; edge < 3; ++edge) {
      const std::uint32_t twin = twins[3 * std::size_t{order[i].triangle} + edge];
      if (twin == no_half_edge) {
        packets[i / width].edges.open_edge(i % width, edge);
      } else {
        flag_edge(packets[i / width], i % width, edge, vertices[triangles[twin / 3][(twin + 2) % 3]]);
      }
    }
  }
  std::erase_if(packets, [](const TrianglePacket& packet) { return packet.used == 0; });
  return packets;
}

}  // namespace throng::detail::physics
