#include "render/line_board.hpp"

namespace throng::detail::render {

struct BoardLink {
  std::weak_ptr<LineBoard> board;
};
THRONG_DETAIL_DECLARE(BoardLink, describe_onlooker(sizeof(BoardLink), "throng.BoardLink"));

std::shared_ptr<LineBoard> LineBoard::of(World& world) {
  const auto* link = world.try_resource<BoardLink>();
  std::shared_ptr<LineBoard> board = link != nullptr ? link->board.lock() : nullptr;
  if (board == nullptr) board = std::make_shared<LineBoard>();
  board->update(world);
  return board;
}

void LineBoard::update(World& world) {
  const auto* link = world.try_resource<BoardLink>();
  if (link == nullptr || link->board.lock().get() != this) {
    ++era_;
    world.set_resource(BoardLink{weak_from_this()});
  }
  world.set_resource(draw_);
  draw_.take(fresh_);
  if (fresh_.empty()) return;
  lines_.swap(fresh_);
  fresh_.clear();
  ++edition_;
}

}  // namespace throng::detail::render
