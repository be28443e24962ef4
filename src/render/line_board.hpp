#pragma once

#include <throng/ecs/world.hpp>
#include <throng/scene/debug_draw.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace throng::detail::render {

/// The lines of a world's systems, which all its stages share. After the last stage, its `DebugDraw` does nothing.
class LineBoard : public std::enable_shared_from_this<LineBoard> {
 public:
  [[nodiscard]] static std::shared_ptr<LineBoard> of(World& world);
  ~LineBoard() { draw_.close(); }

  /// Takes any new lines in place of the old.
  void update(World& world);

  [[nodiscard]] const std::vector<LineEnd>& lines() const { return lines_; }

  /// It goes up with each new set of lines.
  [[nodiscard]] std::uint64_t edition() const { return edition_; }

  /// It goes up when the world turns out to have been loaded, or replaced by another.
  [[nodiscard]] std::uint64_t era() const { return era_; }

 private:
  DebugDraw draw_ = DebugDraw::create();
  std::vector<LineEnd> lines_;
  std::vector<LineEnd> fresh_;
  std::uint64_t edition_ = 0;
  std::uint64_t era_ = 0;
};

}  // namespace throng::detail::render
