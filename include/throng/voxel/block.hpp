#pragma once

#include <compare>
#include <cstdint>
#include <optional>

namespace throng {

/// Where a shape's front points. Each is a quarter turn about y from the one before.
enum class Facing : std::uint8_t { plus_z, plus_x, minus_z, minus_x };

/// The number of a shape. Those from 2 on are the user's own. Block maps call it `type`.
using BlockShapeId = std::uint8_t;

/// The two that every table has.
inline constexpr BlockShapeId cube_shape = 0;
inline constexpr BlockShapeId ramp_shape = 1;

/// What a cell holds: nothing, or a shape, a material of that shape, and a facing. A `BlockTable` says how it looks.
class Block {
 public:
  /// Air.
  constexpr Block() = default;

  /// A cube has no facing.
  constexpr Block(BlockShapeId shape, std::uint16_t material, Facing facing = Facing::plus_z)
      : bits_(present | std::uint32_t{shape} << 18U | std::uint32_t{material} << 2U |
              (shape == cube_shape ? 0U : static_cast<std::uint32_t>(facing))) {}

  /// A cube of this material.
  [[nodiscard]] static constexpr Block cube(std::uint16_t material = 0) { return {cube_shape, material}; }

  /// It rises toward its facing.
  [[nodiscard]] static constexpr Block ramp(std::uint16_t material, Facing facing) {
    return {ramp_shape, material, facing};
  }

  /// None if no block has these bits.
  [[nodiscard]] static constexpr std::optional<Block> from_bits(std::uint32_t bits) {
    Block raw;
    raw.bits_ = bits;
    if (bits != 0 && raw != Block(raw.shape(), raw.material(), raw.facing())) return std::nullopt;
    return raw;
  }

  /// False for air.
  constexpr explicit operator bool() const { return bits_ != 0; }

  /// False for air too.
  [[nodiscard]] constexpr bool is_cube() const { return bits_ != 0 && shape() == cube_shape; }

  /// What it was made from. For air, the first two are 0.
  [[nodiscard]] constexpr BlockShapeId shape() const { return static_cast<BlockShapeId>(bits_ >> 18U); }
  [[nodiscard]] constexpr std::uint16_t material() const { return static_cast<std::uint16_t>(bits_ >> 2U); }
  [[nodiscard]] constexpr Facing facing() const { return static_cast<Facing>(bits_ % 4); }

  /// As files hold it. Air is 0.
  [[nodiscard]] constexpr std::uint32_t bits() const { return bits_; }

  /// Air first, and then by shape, material and facing.
  friend constexpr auto operator<=>(Block, Block) = default;

 private:
  static constexpr std::uint32_t present = 1U << 26U;

  std::uint32_t bits_ = 0;
};

}  // namespace throng
