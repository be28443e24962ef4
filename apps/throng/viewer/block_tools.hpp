#pragma once

#include <throng/render/stage.hpp>

#include <cstdint>

namespace app {

enum class Tool : std::uint8_t { select, dig, place };

/// Digs and places the blocks that the pointer picks.
class BlockTools {
 public:
  void show();

  /// Later blocks are like this one.
  void take_up(throng::Block block) { block_ = block; }

  // For these two, the pick must be of a block.
  void apply(throng::World& world, const throng::Pick& pick) const;
  void outline(const throng::World& world, const throng::Pick& pick, const throng::DebugDraw& draw) const;

  Tool tool = Tool::select;

 private:
  [[nodiscard]] throng::Int3 cell_for(const throng::BlockHit& hit) const;

  /// None is the block that it stands against.
  std::optional<throng::Block> block_;
  float radius_ = 0;
};

}  // namespace app
