#pragma once

#include <epoxy/gl.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace throng::detail::gl {

enum class Kind : std::uint8_t { buffer, texture, vertex_array, framebuffer, renderbuffer, program };

/// Owns the name of one OpenGL object.
template <Kind Of>
class Object {
 public:
  Object() {
    if constexpr (Of == Kind::buffer) glGenBuffers(1, &name_);
    if constexpr (Of == Kind::texture) glGenTextures(1, &name_);
    if constexpr (Of == Kind::vertex_array) glGenVertexArrays(1, &name_);
    if constexpr (Of == Kind::framebuffer) glGenFramebuffers(1, &name_);
    if constexpr (Of == Kind::renderbuffer) glGenRenderbuffers(1, &name_);
    if constexpr (Of == Kind::program) name_ = glCreateProgram();
  }

  Object(Object&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }

  ~Object() {
    if constexpr (Of == Kind::buffer) glDeleteBuffers(1, &name_);
    if constexpr (Of == Kind::texture) glDeleteTextures(1, &name_);
    if constexpr (Of == Kind::vertex_array) glDeleteVertexArrays(1, &name_);
    if constexpr (Of == Kind::framebuffer) glDeleteFramebuffers(1, &name_);
    if constexpr (Of == Kind::renderbuffer) glDeleteRenderbuffers(1, &name_);
    if constexpr (Of == Kind::program) glDeleteProgram(name_);
  }

  operator GLuint() const { return name_; }

 private:
  GLuint name_ = 0;
};

inline GLint integer_of(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

inline void set_enabled(GLenum capability, bool enabled) { enabled ? glEnable(capability) : glDisable(capability); }

/// OpenGL takes a place in a buffer as a pointer.
inline const void* at_offset(std::size_t bytes) {
  return reinterpret_cast<const void*>(bytes);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace throng::detail::gl
