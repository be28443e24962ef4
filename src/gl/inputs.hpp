#pragma once

#include "gl/calls.hpp"

#include <cstddef>
#include <utility>

namespace throng::detail::gl {

/// Points the shader's inputs at buffers, and switches off the rest.
class Inputs {
 public:
  void read_vertices(const Call& call) {
    glBindBuffer(GL_ARRAY_BUFFER, call.vertices);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, call.indices);
    if (call.features.voxels) {
      read_surface<VoxelVertex>(call);
      set(vertex_tile, 1, GL_UNSIGNED_SHORT, sizeof(VoxelVertex), offsetof(VoxelVertex, tile));
      set(vertex_occlusion, 1, GL_UNSIGNED_BYTE, sizeof(VoxelVertex), offsetof(VoxelVertex, occlusion));
    } else {
      read_surface<Geometry::Vertex>(call);
    }
  }

  /// Points and lines are drawn as the vertices of one instance, which devices do far faster.
  void read_instances(const Call& call, GLuint stream) {
    const Features& features = call.features;
    glBindBuffer(GL_ARRAY_BUFFER, stream);
    divisor_ = call.vertices != 0 ? 1 : 0;
    if (features.resident) {
      set(instance_number, 1, GL_INT, 0, call.places_offset);
    } else if (features.transformed) {
      std::size_t offset = call.places_offset;
      for (const Attribute column : {instance_x, instance_y, instance_z, instance_position})
        set(column, 3, GL_FLOAT, sizeof(WorldTransform), std::exchange(offset, offset + sizeof(Vec3)));
    } else {
      set(instance_position, 3, GL_FLOAT, features.lines ? sizeof(LineEnd) : 0, call.places_offset);
    }
    if (features.directed) set(instance_z, 3, GL_FLOAT, 0, call.directions_offset);
    if (features.tinted && !features.resident)
      set(instance_tint, 4, GL_UNSIGNED_BYTE, features.lines ? sizeof(LineEnd) : 0, call.tints_offset);
  }

  void finish() {
    for (GLuint attribute = 0; attribute < attribute_count; ++attribute) {
      if ((enabled_ >> attribute & 1U) == (wanted_ >> attribute & 1U)) continue;
      (wanted_ >> attribute & 1U) != 0 ? glEnableVertexAttribArray(attribute) : glDisableVertexAttribArray(attribute);
    }
    enabled_ = std::exchange(wanted_, 0);
    divisor_ = 0;
  }

 private:
  template <class Vertex>
  void read_surface(const Call& call) {
    set(vertex_position, 3, GL_FLOAT, sizeof(Vertex), offsetof(Vertex, position));
    set(vertex_normal, 3, GL_FLOAT, sizeof(Vertex), offsetof(Vertex, normal));
    set(vertex_colour, 4, GL_UNSIGNED_BYTE, sizeof(Vertex), offsetof(Vertex, colour));
    if (call.features.textured) set(vertex_uv, 2, GL_FLOAT, sizeof(Vertex), offsetof(Vertex, uv));
  }

  /// Four bytes are a colour.
  void set(Attribute attribute, GLint count, GLenum type, GLsizei stride, std::size_t offset) {
    if (type == GL_INT) {
      glVertexAttribIPointer(attribute, count, type, stride, at_offset(offset));
    } else {
      glVertexAttribPointer(attribute, count, type, count == 4 ? GL_TRUE : GL_FALSE, stride, at_offset(offset));
    }
    glVertexAttribDivisor(attribute, divisor_);
    wanted_ |= 1U << attribute;
  }

  unsigned enabled_ = 0;
  unsigned wanted_ = 0;
  GLuint divisor_ = 0;
};

}  // namespace throng::detail::gl
