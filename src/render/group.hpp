#pragma once

#include <throng/core/detail/spin_lock.hpp>
#include <throng/jobs/detail/buffer.hpp>

#include "render/sift.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace throng::detail::render {

enum class Layout : std::uint8_t { positions, directed, transforms, residents };

/// The packed instances of one batch. It keeps its room from frame to frame.
struct Bin {
  std::size_t room = 0;

  Buffer<Vec3> positions;
  Buffer<Vec3> directions;
  Buffer<WorldTransform> transforms;
  Buffer<Colour> tints;
  Buffer<std::uint32_t> numbers;
};

/// Some rows of a run.
struct Piece {
  const Run* run;
  std::size_t first;
  std::size_t size;
};

/// Room for one block's rows, for when they cannot be read where they are.
struct Staging {
  std::array<WorldTransform, block_rows> transforms;
  std::array<Vec3, block_rows> positions{};
  std::array<Vec3, block_rows> directions;
  std::array<Colour, block_rows> tints;
  Sifted sifted;
};

/// All instances of one model and one material that have one layout.
class Group {
 public:
  Group(ScaledShape look, const Material& material, Layout layout);

  // A frame calls these in this order.
  void clear();
  void add(const Run& run);
  void mark_changed() { residents_ = nullptr; }

  /// Empties the bins, and returns the number of blocks.
  std::size_t start(const View& view);

  /// Blocks may be packed side by side, but must be begun in order: each waits until the one before it is counted.
  void pack(const View& view, std::size_t block, Staging& staging);

  /// If a bin was too small, it grows, and all must start again.
  [[nodiscard]] bool make_room();
  void append_batches(Scheduler& scheduler, const View& view, std::vector<ModelBatch>& batches);

  [[nodiscard]] const Shape& shape() const { return *look_.shape; }

 private:
  struct Block;

  [[nodiscard]] std::span<const Piece> pieces_of(std::size_t block) const;
  [[nodiscard]] Layout layout_of(std::size_t bin) const;
  [[nodiscard]] Block open(std::size_t block, Staging& staging) const;
  [[nodiscard]] std::array<std::uint32_t, bin_count> claim_places(std::size_t block, const Sifted& sifted);
  void copy(const Block& block, std::span<const std::uint16_t> rows, std::size_t bin, std::size_t to);
  void settle_residents();
  [[nodiscard]] Instances instances_in(std::size_t bin) const;
  float sort_far_to_near(Scheduler& scheduler, Vec3 eye, std::size_t bin);

  ScaledShape look_;
  float point_width_;
  Material material_;
  Layout layout_;

  std::vector<Piece> pieces_;

  /// For each block, its first piece. All but the last are full.
  std::vector<std::size_t> block_starts_;
  std::size_t rows_ = 0;
  bool is_tinted_ = false;
  std::shared_ptr<const Residents> residents_;

  std::optional<Sieve> sieve_;
  std::array<Bin, bin_count> bins_;

  /// The blocks that have been counted into the bins. Threads write only this and the counts, so they lie together.
  alignas(cache_line) std::atomic<std::uint32_t> turn_ = 0;

  /// Each goes on past its bin's room, to learn how much that needs.
  std::array<std::uint32_t, bin_count> counts_{};
};

}  // namespace throng::detail::render
