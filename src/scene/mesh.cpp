#include <throng/scene/mesh.hpp>

#include "core/bytes.hpp"
#include "core/files.hpp"
#include "core/input_file.hpp"
#include "scene/gltf_mesh.hpp"
#include "scene/texture.hpp"

#include <stb_image.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace throng {

Result<void> check_mesh(const Mesh& mesh) {
  if (mesh.indices.empty() || mesh.parts.empty()) return failure("the mesh has no triangles, or no parts");
  if (mesh.vertices.size() > max_mesh_vertices || mesh.indices.size() > max_mesh_indices)
    return failure(fmt::format("a mesh has at most {} vertices and {} indices", max_mesh_vertices, max_mesh_indices));
  if (const std::uint32_t highest = std::ranges::max(mesh.indices); highest >= mesh.vertices.size()) {
    return failure(fmt::format("the mesh has {} vertices, and the index {}", mesh.vertices.size(), highest));
  }
  for (const MeshVertex& vertex : mesh.vertices) {
    const Vec3 at = vertex.position;
    if (!std::isfinite(at.x) || !std::isfinite(at.y) || !std::isfinite(at.z))
      return failure("a position in the mesh is not finite");
  }
  for (const MeshPart& part : mesh.parts) {
    if (part.index_count % 3 != 0 || std::uint64_t{part.first_index} + part.index_count > mesh.indices.size()) {
      return failure("a part of the mesh is not whole triangles among its indices");
    }
    if (part.texture < -1 || std::cmp_greater_equal(part.texture, mesh.textures.size())) {
      return failure(fmt::format("the mesh has no texture {}", part.texture));
    }
  }
  return {};
}

Result<void> detail::scene::check_image(std::span<const std::byte> bytes) {
  const std::string_view text = as_text(bytes);
  const auto* first = reinterpret_cast<const stbi_uc*>(bytes.data());
  int width = 0;
  int height = 0;
  if (!(text.starts_with("\x89PNG") || text.starts_with("\xFF\xD8")) || bytes.size() > max_image_bytes ||
      stbi_info_from_memory(first, static_cast<int>(bytes.size()), &width, &height, nullptr) == 0) {
    return failure("it is not a PNG or JPEG image");
  }
  if (std::max(width, height) <= max_texture_side) return {};
  return failure(fmt::format("it has {} x {} pixels, and the limit is {} a side", width, height, max_texture_side));
}

Result<Texture> load_texture(const std::string& path) {
  const Result<std::string> file = detail::InputFile::read_whole(path, detail::scene::max_image_bytes);
  if (!file) return detail::in_file(path, file.error());
  const detail::Bytes bytes = std::as_bytes(std::span(*file));
  Texture texture{{bytes.begin(), bytes.end()}};
  if (const Result<void> sound = detail::scene::check_image(texture.bytes); !sound)
    return detail::in_file(path, sound.error());
  return texture;
}

Result<Mesh> load_mesh(const std::string& path) {
  return detail::scene::load_gltf(path, [](const std::string& /*other*/) {});
}

}  // namespace throng
