// From a mesh to its levels of detail.
#include "render/shape.hpp"
#include "render/view.hpp"

#include <fmt/core.h>
#include <meshoptimizer.h>

#include <tuple>

namespace throng::detail::render {
namespace {

/// The triangles of one material, with vertices of their own.
struct Surface {
  Geometry::Part part;
  std::vector<Geometry::Vertex> vertices = {};
  std::vector<std::uint32_t> indices = {};
};

Colour from_linear(Vec4 linear) {
  const auto byte = [](float share) { return static_cast<std::uint8_t>(std::lround(255 * share)); };
  const auto bounded = [](float share) { return share > 0 ? std::min(share, 1.0F) : 0; };
  const auto encoded = [&](float light) {
    return byte(light <= 0.0031308F ? 12.92F * bounded(light) : 1.055F * std::pow(bounded(light), 1 / 2.4F) - 0.055F);
  };
  return {encoded(linear.r), encoded(linear.g), encoded(linear.b), byte(bounded(linear.a))};
}

std::vector<std::shared_ptr<const Image>> decode_textures(const Mesh& mesh, std::string& problem) {
  std::vector<std::shared_ptr<const Image>> textures;
  for (const Texture& texture : mesh.textures) {
    Result<Image> image = Image::read(texture.bytes);
    if (!image) problem = fmt::format("texture {} of a mesh: {}", textures.size(), image.error().message);
    textures.push_back(image ? std::make_shared<Image>(std::move(*image)) : nullptr);
  }
  return textures;
}

/// Parts that differ only in colour are joined, to be drawn by one call.
std::vector<Surface> surfaces_of(const Mesh& mesh, std::string& problem) {
  const std::vector<std::shared_ptr<const Image>> textures = decode_textures(mesh, problem);
  std::vector<Surface> surfaces;
  std::map<std::tuple<bool, std::int32_t, float, bool>, std::size_t> places;
  struct Copy {
    const MeshPart* part = nullptr;
    std::uint32_t index = 0;
  };
  std::vector<Copy> copies(mesh.vertices.size());
  const MeshPart whole{.index_count = static_cast<std::uint32_t>(mesh.indices.size())};
  for (const MeshPart& part : mesh.parts.empty() ? std::span(&whole, 1) : std::span(mesh.parts)) {
    if (part.index_count == 0) continue;
    const float cutoff = part.alpha_cutoff > 0 ? part.alpha_cutoff : 0;
    const auto [place, is_new] =
        places.try_emplace({part.transparent, part.texture, cutoff, part.double_sided}, surfaces.size());
    if (is_new) {
      surfaces.push_back({{.texture = part.texture >= 0 ? textures[static_cast<std::size_t>(part.texture)] : nullptr,
                           .transparent = part.transparent,
                           .alpha_cutoff = cutoff,
                           .double_sided = part.double_sided}});
    }
    Surface& surface = surfaces[place->second];
    for (const std::uint32_t index : std::span(mesh.indices).subspan(part.first_index, part.index_count)) {
      if (copies[index].part != &part) {
        copies[index] = {&part, static_cast<std::uint32_t>(surface.vertices.size())};
        const MeshVertex& vertex = mesh.vertices[index];
        const Vec4 own = Vec4(vertex.colour[0], vertex.colour[1], vertex.colour[2], vertex.colour[3]) / 255.0F;
        surface.vertices.push_back({vertex.position, vertex.normal, vertex.uv, from_linear(own * part.colour)});
      }
      surface.indices.push_back(copies[index].index);
    }
  }
  return surfaces;
}

/// Keeps about a quarter of the triangles, and returns the error.
float simplify(Surface& surface) {
  constexpr std::size_t fewest_indices = 36;
  constexpr std::size_t stride = sizeof(Geometry::Vertex);
  const std::vector<std::uint32_t>& old = surface.indices;
  if (old.size() <= 2 * fewest_indices) return 0;
  const std::size_t wanted = std::max(old.size() / 12 * 3, fewest_indices);
  const float* positions = &surface.vertices.front().position.x;
  const std::size_t vertices = surface.vertices.size();

  std::vector<std::uint32_t> kept(old.size());
  float error = 0;
  std::size_t count =
      meshopt_simplify(kept.data(), old.data(), old.size(), positions, vertices, stride, wanted, 1, 0, &error);
  // Collapsing edges keeps the seams, so it leaves most of a mesh with hard edges. Merging on a grid does not.
  if (count == 0 || count > 2 * wanted)
    count = meshopt_simplifySloppy(kept.data(), old.data(), old.size(), positions, vertices, stride, wanted, 1, &error);
  if (count == 0) return 0;
  error *= meshopt_simplifyScale(positions, vertices, stride);

  kept.resize(count);
  surface.vertices.resize(meshopt_optimizeVertexFetch(surface.vertices.data(), kept.data(), count,
                                                      surface.vertices.data(), vertices, stride));
  surface.indices = std::move(kept);
  return error;
}

std::shared_ptr<const Geometry> joined(std::span<const Surface> surfaces) {
  auto geometry = std::make_shared<Geometry>();
  for (const Surface& surface : surfaces) {
    Geometry::Part& part = geometry->parts.emplace_back(surface.part);
    part.first_index = static_cast<std::uint32_t>(geometry->indices.size());
    part.index_count = static_cast<std::uint32_t>(surface.indices.size());
    const auto first = static_cast<std::uint32_t>(geometry->vertices.size());
    for (const std::uint32_t index : surface.indices) geometry->indices.push_back(first + index);
    geometry->vertices.insert(geometry->vertices.end(), surface.vertices.begin(), surface.vertices.end());
  }
  return geometry;
}

Colour texel_at(const Image& image, Vec2 uv) {
  const auto wrapped = [](float place, int size) {
    return std::isfinite(place) ? std::min(static_cast<int>(glm::fract(place) * static_cast<float>(size)), size - 1)
                                : 0;
  };
  return image.at(wrapped(uv.x, image.width), wrapped(uv.y, image.height));
}

/// Weighted by area.
Colour mean_colour_of(std::span<const Surface> surfaces) {
  glm::dvec4 sum(0);
  for (const Surface& surface : surfaces) {
    for (std::size_t i = 0; i < surface.indices.size(); i += 3) {
      const Geometry::Vertex& a = surface.vertices[surface.indices[i]];
      const Geometry::Vertex& b = surface.vertices[surface.indices[i + 1]];
      const Geometry::Vertex& c = surface.vertices[surface.indices[i + 2]];
      Colour colour = a.colour;
      if (surface.part.texture) colour = tinted(colour, texel_at(*surface.part.texture, (a.uv + b.uv + c.uv) / 3.0F));
      const glm::dvec3 corner(a.position);
      const double area = glm::length(glm::cross(glm::dvec3(b.position) - corner, glm::dvec3(c.position) - corner));
      sum += area * glm::dvec4(colour.r, colour.g, colour.b, 1);
    }
  }
  const auto mean = [&](double total) { return static_cast<std::uint8_t>(std::lround(total / sum.a)); };
  return sum.a > 0 ? Colour{mean(sum.r), mean(sum.g), mean(sum.b)} : Colour{};
}

}  // namespace

Shape mesh_shape_of(const Mesh& mesh) {
  if (const Result<void> sound = check_mesh(mesh); !sound) return {.problem = sound.error().message};
  Shape shape;
  std::vector<Surface> surfaces = surfaces_of(mesh, shape.problem);
  if (surfaces.empty()) return {.problem = "no part of a mesh has a triangle"};
  shape.mean_colour = mean_colour_of(surfaces);
  shape.has_transparent_part = std::ranges::any_of(surfaces, [](const Surface& each) { return each.part.transparent; });
  shape.levels = {{joined(surfaces)}};
  for (const Geometry::Vertex& vertex : shape.levels.front().geometry->vertices) {
    shape.box.add(vertex.position);
    shape.radius = std::max(shape.radius, glm::length(vertex.position));
  }

  while (shape.levels.size() < most_levels) {
    float error = 0;
    for (Surface& surface : surfaces) error = std::max(error, simplify(surface));
    Level level{joined(surfaces), shape.levels.back().error + error};
    if (4 * level.geometry->indices.size() > 3 * shape.levels.back().geometry->indices.size()) break;
    shape.levels.push_back(std::move(level));
  }
  return shape;
}

}  // namespace throng::detail::render
