#pragma once

#include "save/read_plan.hpp"
#include "save/save_file.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace throng::detail::save {

/// Carries out plans, over values that have been constructed.
class ValueReader {
 public:
  ValueReader(const SaveFile& file, std::uint64_t max_memory) : file_(file), max_memory_(max_memory) {}

  /// Any thread may call this one.
  static void read_flat(SectionReader& in, const ReadPlan& plan, std::byte* values, std::size_t count);

  void read(SectionReader& in, const ReadPlan& plan, std::byte* values, std::size_t count);

  /// Call it before allocating. Going past the limit is a `Fault`.
  void charge(std::uint64_t count, std::size_t size);

 private:
  struct OpenPool {
    OpenPool(const SaveFile& file, const Layout& layout)
        : stored(file, layout), assets(stored.size()), customs(stored.size()) {}

    StoredPool stored;
    std::vector<AssetHandle> assets;
    std::vector<std::shared_ptr<void>> customs;
  };

  void read_step(SectionReader& in, const ReadStep& step, std::byte* place);
  void read_elements(SectionReader& in, const ReadStep& step, std::byte* place);
  void read_custom(std::uint32_t number, const ReadStep& step, std::byte* place);
  [[nodiscard]] AssetHandle read_asset(std::uint32_t number, const ReadStep& step);
  [[nodiscard]] OpenPool& pool_of(const ReadStep& step);

  const SaveFile& file_;
  std::uint64_t max_memory_;
  std::uint64_t charged_ = 0;
  std::map<std::pair<const Layout*, const Description*>, OpenPool> pools_;
};

}  // namespace throng::detail::save
