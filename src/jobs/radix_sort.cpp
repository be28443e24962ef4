#include <throng/jobs/detail/buffer.hpp>
#include <throng/jobs/detail/radix_sort.hpp>

#include "jobs/distribute.hpp"

#include <algorithm>
#include <utility>

namespace throng::detail {
namespace {

/// Three passes cover 32 bits, and a pass's tallies still fit in the first-level cache.
constexpr std::size_t digit_bits = 11;
constexpr std::size_t digit_count = std::size_t{1} << digit_bits;

template <class Number>
auto key_bits(Number number) {
  return ordered_bits(number);
}

template <class Bits>
Bits key_bits(SortEntry<Bits> entry) {
  return entry.key;
}

}  // namespace

template <class Item>
void radix_sort(Scheduler& scheduler, std::span<Item> items, std::pmr::memory_resource* memory) {
  Buffer<Item> spare(memory);
  spare.resize_for_overwrite(items.size());
  Buffer<Tally<digit_count>> tallies(memory);
  tallies.resize_for_overwrite(scheduler.threads());

  Item* from = items.data();
  Item* to = spare.data();
  for (std::size_t shift = 0; shift < 8 * sizeof(key_bits(Item{})); shift += digit_bits) {
    const auto digit_of = [from, shift](std::size_t i) { return (key_bits(from[i]) >> shift) % digit_count; };
    Distribution pass(scheduler, items.size(), tallies.span(), digit_of);
    if (pass.bucket(digit_of(0)).size() == items.size()) continue;
    pass.move([from, to](std::size_t i, std::size_t place) { to[place] = from[i]; });
    std::swap(from, to);
  }
  if (from == items.data()) return;
  scheduler.run_parallel({.count = items.size(), .batch = 32'768},
                         [&](IndexRange range) { std::copy(from + range.begin, from + range.end, to + range.begin); });
}

template void radix_sort(Scheduler&, std::span<float>, std::pmr::memory_resource*);
template void radix_sort(Scheduler&, std::span<double>, std::pmr::memory_resource*);
template void radix_sort(Scheduler&, std::span<std::int32_t>, std::pmr::memory_resource*);
template void radix_sort(Scheduler&, std::span<std::uint32_t>, std::pmr::memory_resource*);
template void radix_sort(Scheduler&, std::span<std::int64_t>, std::pmr::memory_resource*);
template void radix_sort(Scheduler&, std::span<std::uint64_t>, std::pmr::memory_resource*);
template void radix_sort(Scheduler&, std::span<SortEntry<std::uint32_t>>, std::pmr::memory_resource*);
template void radix_sort(Scheduler&, std::span<SortEntry<std::uint64_t>>, std::pmr::memory_resource*);

}  // namespace throng::detail
