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
const Item* radix_sort(Scheduler& scheduler, std::span<Item> items, Buffer<Item>& spare) {
  spare.resize_for_overwrite(items.size());
  Buffer<Tally<digit_count>> tallies(spare.memory());
  tallies.resize_for_overwrite(scheduler.threads());

  Item* from = items.data();
  Item* to = spare.data();
  for (std::size_t shift = 0; shift < 8 * sizeof(key_bits(Item{})); shift += digit_bits) {
    const auto digit_of = [from, shift](std::size_t i) { return (key_bits(from[i]) >> shift) % digit_count; };
    Distribution pass(scheduler, items.size(), tallies.span(), digit_of);
    if (pass.bucket(digit_of(0)).size() == items.size()) continue;
    pass.move([from, to, last = items.size() - 1](std::size_t i, std::size_t place) {
      // Too many buckets are being filled for the CPU to see any of them as a stream.
      __builtin_prefetch(to + std::min(place + cache_line / sizeof(Item), last), 1);
      to[place] = from[i];
    });
    std::swap(from, to);
  }
  return from;
}

using Entry32 = SortEntry<std::uint32_t>;
using Entry64 = SortEntry<std::uint64_t>;
template const float* radix_sort(Scheduler&, std::span<float>, Buffer<float>&);
template const double* radix_sort(Scheduler&, std::span<double>, Buffer<double>&);
template const std::int32_t* radix_sort(Scheduler&, std::span<std::int32_t>, Buffer<std::int32_t>&);
template const std::uint32_t* radix_sort(Scheduler&, std::span<std::uint32_t>, Buffer<std::uint32_t>&);
template const std::int64_t* radix_sort(Scheduler&, std::span<std::int64_t>, Buffer<std::int64_t>&);
template const std::uint64_t* radix_sort(Scheduler&, std::span<std::uint64_t>, Buffer<std::uint64_t>&);
template const Entry32* radix_sort(Scheduler&, std::span<Entry32>, Buffer<Entry32>&);
template const Entry64* radix_sort(Scheduler&, std::span<Entry64>, Buffer<Entry64>&);

}  // namespace throng::detail
