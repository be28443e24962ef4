#pragma once

#include <throng/render/frame.hpp>

#include "gl/objects.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

namespace throng::detail::gl {

struct MeshBuffers {
  Object<Kind::buffer> vertices = {};
  Object<Kind::buffer> indices = {};
  std::size_t index_count = 0;
};

struct ResidentBuffers {
  Object<Kind::buffer> transforms = {};
  Object<Kind::buffer> tints = {};
  Object<Kind::texture> transform_texture = {};
  Object<Kind::texture> tint_texture = {};
};

/// The device's copies of what frames hold. What is too large for the device is a `Fault`.
class Uploads {
 public:
  /// Frees the copies whose originals are gone.
  void begin_frame();

  // Each of these is uploaded once.
  const MeshBuffers& of(const std::shared_ptr<const Geometry>& geometry);
  const MeshBuffers& of(const std::shared_ptr<const ChunkMesh>& chunk, const BlockTable& table);
  const MeshBuffers& of(const std::shared_ptr<const VoxelTriangles>& triangles);
  const ResidentBuffers& of(const std::shared_ptr<const Residents>& residents);
  GLuint texture_of(const std::shared_ptr<const Image>& image);
  GLuint atlas_of(const BlockLooks& looks);

  /// Notes values for this frame only, and returns where they will be in `stream_buffer`.
  template <class T>
  std::size_t stream(std::span<const T> values) {
    if (!values.empty()) streamed_.push_back(std::as_bytes(values));
    return std::exchange(stream_size_, stream_size_ + values.size_bytes());
  }
  void send_stream();
  [[nodiscard]] GLuint stream_buffer() const { return stream_buffer_; }

  /// Since the frame began.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  template <class Copy>
  class Cache {
   public:
    template <class Make>
    const Copy& find(const std::shared_ptr<const void>& original, const Make& make) {
      const void* key = original.get();
      auto found = entries_.find(key);
      if (found == entries_.end()) found = entries_.emplace(key, Entry{original, make()}).first;
      return found->second.copy;
    }

    void sweep() {
      std::erase_if(entries_, [](const auto& entry) { return entry.second.original.expired(); });
    }

   private:
    struct Entry {
      std::weak_ptr<const void> original;
      Copy copy;
    };

    std::unordered_map<const void*, Entry> entries_;
  };

  void fill(GLuint buffer, std::span<const std::byte> bytes);
  template <class Triangles>
  MeshBuffers mesh_of(const Triangles& triangles);
  Object<Kind::texture> texture_with_levels(const Image& image, int last_level);

  Cache<MeshBuffers> meshes_;
  Cache<ResidentBuffers> residents_;
  Cache<Object<Kind::texture>> textures_;
  VoxelTriangles chunk_triangles_;

  Object<Kind::buffer> stream_buffer_;
  std::vector<std::span<const std::byte>> streamed_;
  std::size_t stream_size_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace throng::detail::gl
