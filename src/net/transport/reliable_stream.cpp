// Range bookkeeping, retransmission and reassembly for the reliable stream.
#include "net/transport/reliable_stream.hpp"

#include "core/internal/assert.hpp"

#include <array>
#include <utility>

namespace throng::detail::net {
namespace {

/// A message's length is in LEB128: seven bits in each byte, whose top bit says that another follows.
constexpr unsigned max_length_bytes = 5;

}  // namespace

void ByteRangeSet::add(ByteRange range) {
  if (has(range)) return;

  // Merge with every range that overlaps or touches the new one.
  auto next = ranges_.upper_bound(range.begin);
  if (next != ranges_.begin() && std::prev(next)->second >= range.begin) --next;
  for (; next != ranges_.end() && next->first <= range.end; next = ranges_.erase(next))
    range = {std::min(range.begin, next->first), std::max(range.end, next->second)};
  if (range.begin <= contiguous_end_) {
    contiguous_end_ = range.end;
  } else {
    ranges_.emplace(range.begin, range.end);
  }
}

bool ByteRangeSet::has(ByteRange range) const {
  if (range.size() == 0 || range.end <= contiguous_end_) return true;
  const auto next = ranges_.upper_bound(range.begin);
  return next != ranges_.begin() && std::prev(next)->second >= range.end;
}

void StreamBuffer::write(std::uint64_t offset, Bytes bytes) {
  THRONG_ASSERT(offset >= first_);
  if (offset + bytes.size() > end()) bytes_.resize(offset + bytes.size() - first_);
  std::ranges::copy(bytes, bytes_.data() + (offset - first_));
}

void StreamBuffer::discard_before(std::uint64_t offset) {
  THRONG_ASSERT(offset >= first_ && offset <= end());
  // Compact only when half of the buffer is unused, so that each byte is moved about once.
  if (offset == first_ || 2 * (offset - first_) < bytes_.size()) return;
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(offset - std::exchange(first_, offset)));
  if (bytes_.capacity() > 4 * bytes_.size() + 65'536) bytes_.shrink_to_fit();
}

std::uint64_t ReliableSender::push(Bytes message) {
  std::array<std::byte, max_length_bytes> length{};
  std::size_t count = 0;
  for (std::uint64_t left = message.size(); count == 0 || left != 0; left >>= 7U) {
    THRONG_ASSERT(count < length.size());
    length[count++] = static_cast<std::byte>((left & 0x7FU) | (left > 0x7FU ? 0x80U : 0U));
  }
  buffer_.write(buffer_.end(), Bytes(length).first(count));
  buffer_.write(buffer_.end(), message);
  return buffer_.end();
}

bool ReliableSender::has_bulk_data() const {
  std::uint64_t waiting = buffer_.end() - sent_end_;
  for (auto lost = lost_.begin(); lost != lost_.end() && waiting <= max_repeated_bytes; ++lost) waiting += lost->size();
  return waiting > max_repeated_bytes;
}

void ReliableSender::resend_oldest(std::size_t max_bytes) {
  if (acked_end() < sent_end_) lost_.push_front({acked_end(), std::min(sent_end_, acked_end() + max_bytes)});
}

ByteRange ReliableSender::take(std::size_t max_bytes, unsigned copies) {
  THRONG_ASSERT(acked_end() <= sent_end_ && sent_end_ <= buffer_.end());
  if (max_bytes == 0) return {};
  if (!lost_.empty()) return take_lost(max_bytes);

  const auto is_worth_repeating = [&](const RecentRange& recent) {
    return recent.copies_sent < copies && recent.begin >= acked_end() &&
           sent_end_ - recent.begin <= std::min(max_bytes, max_repeated_bytes);
  };
  recent_.erase(recent_.begin(), std::ranges::find_if(recent_, is_worth_repeating));
  const std::uint64_t begin = recent_.empty() ? sent_end_ : recent_.front().begin;
  const std::uint64_t end = std::min(window_end(), begin + max_bytes);
  if (end > sent_end_) recent_.push_back({std::exchange(sent_end_, end), 0});
  for (RecentRange& recent : recent_) ++recent.copies_sent;
  return {begin, end};
}

ByteRange ReliableSender::take_lost(std::size_t max_bytes) {
  ByteRange& lost = lost_.front();
  const std::uint64_t begin = std::max(lost.begin, acked_end());
  const ByteRange taken{begin, std::min(lost.end, begin + max_bytes)};
  lost.begin = taken.end;
  drop_delivered();
  return taken;
}

void ReliableSender::drop_delivered() {
  while (!lost_.empty() && acked_.has(lost_.front())) lost_.pop_front();
}

void ReliableSender::on_acked(ByteRange range) {
  THRONG_ASSERT(range.end <= sent_end_);
  acked_.add(range);
  buffer_.discard_before(acked_end());
  drop_delivered();
}

void ReliableSender::on_lost(ByteRange range) {
  THRONG_ASSERT(range.end <= sent_end_);
  if (acked_.has(range)) return;

  // Consecutive packets carry ranges that touch or overlap, and one packet may be enough for several of those.
  if (!lost_.empty() && range.begin >= lost_.back().begin && range.begin <= lost_.back().end) {
    lost_.back().end = std::max(lost_.back().end, range.end);
  } else {
    lost_.push_back(range);
  }
}

bool ReliableReceiver::add(std::uint64_t offset, Bytes bytes) {
  const std::uint64_t limit = received_.contiguous_end() + window_;
  if (offset > limit || bytes.size() > limit - offset) return false;
  const ByteRange range{std::max(offset, received_.contiguous_end()), offset + bytes.size()};
  if (range.end <= range.begin) return true;
  buffer_.discard_before(read_offset_);
  buffer_.write(range.begin, bytes.last(range.size()));
  received_.add(range);
  return true;
}

std::optional<ByteRange> ReliableReceiver::next_range() const {
  const Bytes arrived = buffer_.at({read_offset_, received_.contiguous_end()});
  std::uint64_t length = 0;
  for (std::size_t count = 1; count <= arrived.size(); ++count) {
    const auto byte = std::to_integer<std::uint64_t>(arrived[count - 1]);
    length |= (byte & 0x7FU) << (7 * (count - 1));
    if (byte <= 0x7FU || count == max_length_bytes)
      return ByteRange{read_offset_ + count, read_offset_ + count + length};
  }
  return std::nullopt;
}

std::optional<std::size_t> ReliableReceiver::next_size() const {
  const std::optional<ByteRange> range = next_range();
  return range ? std::optional(range->size()) : std::nullopt;
}

std::optional<Bytes> ReliableReceiver::pop() {
  const std::optional<ByteRange> range = next_range();
  if (!range || received_.contiguous_end() < range->end) return std::nullopt;
  read_offset_ = range->end;
  return buffer_.at(*range);
}

}  // namespace throng::detail::net
