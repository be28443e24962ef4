#include "net/stream.hpp"

namespace throng::detail::net {
namespace {

using Length = std::uint32_t;

/// Up to this many bytes that are on their way go again with every packet, so that a loss costs no round trip.
constexpr std::size_t most_repeated_bytes = 400;

}  // namespace

void Coverage::add(Stretch stretch) {
  if (has(stretch)) return;
  auto next = beyond_.upper_bound(stretch.begin);
  if (next != beyond_.begin() && std::prev(next)->second >= stretch.begin) --next;
  for (; next != beyond_.end() && next->first <= stretch.end; next = beyond_.erase(next))
    stretch = {std::min(stretch.begin, next->first), std::max(stretch.end, next->second)};
  if (stretch.begin <= whole_) {
    whole_ = stretch.end;
  } else {
    beyond_.emplace(stretch.begin, stretch.end);
  }
}

bool Coverage::has(Stretch stretch) const {
  if (stretch.size() == 0 || stretch.end <= whole_) return true;
  const auto next = beyond_.upper_bound(stretch.begin);
  return next != beyond_.begin() && std::prev(next)->second >= stretch.end;
}

void StreamBuffer::write(std::uint64_t place, Bytes bytes) {
  if (place + bytes.size() > end()) bytes_.resize(place + bytes.size() - first_);
  std::ranges::copy(bytes, bytes_.data() + (place - first_));
}

void StreamBuffer::forget_before(std::uint64_t place) {
  // Only once half is spare, so that each byte is moved about once.
  if (place == first_ || 2 * (place - first_) < bytes_.size()) return;
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(place - std::exchange(first_, place)));
  if (bytes_.capacity() > 4 * bytes_.size() + 65'536) bytes_.shrink_to_fit();
}

std::uint64_t OutStream::push(Bytes message) {
  const auto length = static_cast<Length>(message.size());
  buffer_.write(buffer_.end(), std::as_bytes(std::span(&length, 1)));
  buffer_.write(buffer_.end(), message);
  return buffer_.end();
}

Stretch OutStream::take(std::size_t room) {
  if (backlog() <= std::min(room, most_repeated_bytes)) {
    lost_.clear();
    sent_ = buffer_.end();
    return {arrived(), sent_};
  }
  while (!lost_.empty() && arrived_.has(lost_.front())) lost_.pop_front();
  if (lost_.empty()) {
    const std::uint64_t end = std::min(sendable(), sent_ + room);
    return {std::exchange(sent_, end), end};
  }
  Stretch& lost = lost_.front();
  const std::uint64_t begin = std::max(lost.begin, arrived());
  const Stretch taken{begin, std::min(lost.end, begin + room)};
  lost.begin = taken.end;
  if (lost.size() == 0) lost_.pop_front();
  return taken;
}

void OutStream::note_arrival(Stretch stretch) {
  arrived_.add(stretch);
  buffer_.forget_before(arrived());
}

void OutStream::note_loss(Stretch stretch) {
  if (!arrived_.has(stretch)) lost_.push_back(stretch);
}

bool InStream::add(std::uint64_t place, Bytes bytes) {
  const std::uint64_t limit = arrived_.whole() + window_;
  if (place > limit || bytes.size() > limit - place) return false;
  const Stretch stretch{std::max(place, arrived_.whole()), place + bytes.size()};
  if (stretch.end <= stretch.begin) return true;
  buffer_.forget_before(popped_);
  buffer_.write(stretch.begin, bytes.last(stretch.size()));
  arrived_.add(stretch);
  return true;
}

std::optional<std::size_t> InStream::coming() const {
  if (arrived_.whole() < popped_ + sizeof(Length)) return std::nullopt;
  return ByteReader(buffer_.at({popped_, popped_ + sizeof(Length)})).read<Length>();
}

std::optional<Bytes> InStream::pop() {
  const std::optional<std::size_t> length = coming();
  const std::uint64_t begin = popped_ + sizeof(Length);
  if (!length || arrived_.whole() < begin + *length) return std::nullopt;
  popped_ = begin + *length;
  return buffer_.at({begin, popped_});
}

}  // namespace throng::detail::net
