// The checksums by which a step detects that shapes or sleeping islands have changed.
#pragma once

#include <throng/core/geometry.hpp>
#include <throng/ecs/entity.hpp>

#include <bit>
#include <cstdint>

namespace throng::detail::physics {

/// A 64-bit hash of some values. Checksums are saved with the world, so this arithmetic is part of the file format:
/// changing it would wake every island that was saved asleep.
class Checksum {
 public:
  template <class... Values>
  static std::uint64_t of(const Values&... values) {
    return Checksum().finish(values...);
  }

  /// These two compute in two parts what `of` computes for all of their values.
  template <class... Values>
  static Checksum begin(const Values&... values) {
    Checksum checksum;
    (checksum.add(values), ...);
    return checksum;
  }
  template <class... Values>
  [[nodiscard]] std::uint64_t finish(const Values&... values) const {
    Checksum checksum = *this;
    (checksum.add(values), ...);
    return checksum.state_;
  }

 private:
  void add(std::uint64_t word) {
    state_ = (state_ ^ word) * 0x9FB2'1C65'1E98'DF25U;
    state_ ^= state_ >> 29U;
  }
  void add(std::uint32_t word) { add(std::uint64_t{word}); }
  void add(bool flag) { add(std::uint64_t{flag ? 1U : 0U}); }
  void add(float number) { add(std::bit_cast<std::uint32_t>(number)); }
  void add(Vec2 v) { add(std::bit_cast<std::uint64_t>(v)); }
  void add(Entity entity) { add(entity.bits()); }

  void add(Vec3 v) {
    add(Vec2(v.x, v.y));
    add(v.z);
  }
  void add(const Quat& q) {
    add(Vec2(q.x, q.y));
    add(Vec2(q.z, q.w));
  }

  std::uint64_t state_ = 0x243F'6A88'85A3'08D3U;
};

}  // namespace throng::detail::physics
