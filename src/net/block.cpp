// Records are sent a column at a time: the first words of all, then the second words, and so on. Most columns are just
// as predicted, and take one bit. Each of the others says how many bits its errors usually have.
#include "net/block.hpp"

#include <array>

namespace throng::detail::net {
namespace {

/// The records that are predicted alike: those that go on from the baselines, or the others, each from the one before.
class Columns {
 public:
  struct Member {
    Word* words;
    std::size_t size;
    const Word* newer;
    const Word* older;
  };

  Columns(std::uint64_t tick, const Baselines& baselines) {
    if (baselines.older)
      slope_ = static_cast<std::int64_t>(256 * (tick - baselines.newer.tick) /
                                         (baselines.newer.tick - baselines.older.tick));
  }

  void add(const Member& member) { members_[count_++] = member; }

  void write(BitWriter& out) {
    const std::array<Word, 64> changes = changes_of_the_first_columns();
    std::array<Word, block_lanes> errors;
    for (std::size_t column = 0; keep_longer_than(column); ++column) {
      Word any = 0;
      for (std::size_t i = 0; i < count_ && (column >= changes.size() || changes[column] != 0); ++i)
        any |= errors[i] = folded(members_[i].words[column] - predicted(i, column));
      out.put_flag(any != 0);
      if (any == 0) continue;
      const std::span<const Word> used(errors.data(), count_);
      const unsigned plain = usual_width(used);
      out.put_number(plain, 2);
      for (const Word error : used) out.put_number(error, plain);
    }
  }

  void read(BitReader& in) {
    for (std::size_t column = 0; keep_longer_than(column) && !in.has_failed(); ++column) {
      const bool has_errors = in.get_flag();
      const unsigned plain = has_errors ? in.get_up_to(32U, 2) : 0;
      for (std::size_t i = 0; i < count_; ++i)
        members_[i].words[column] = predicted(i, column) + (has_errors ? unfolded(in.get_up_to(~Word{0}, plain)) : 0);
    }
  }

 private:
  /// 0 for a column that is the same in both baselines and now, and so needs no closer look.
  [[nodiscard]] std::array<Word, 64> changes_of_the_first_columns() const {
    std::array<Word, 64> changes{};
    if (count_ > 0 && members_[0].newer == nullptr) {
      changes.fill(1);
      return changes;
    }
    for (const auto& [words, size, newer, older] : std::span(members_).first(count_)) {
      for (std::size_t i = 0; i < std::min(size, changes.size()); ++i)
        changes[i] |= (words[i] ^ newer[i]) | (newer[i] ^ older[i]);
    }
    return changes;
  }

  bool keep_longer_than(std::size_t column) {
    if (column >= shortest_) {
      const std::span<Member> all(members_.data(), count_);
      count_ -= std::ranges::remove_if(all, [&](const Member& member) { return member.size <= column; }).size();
      shortest_ = count_ > 0 ? std::ranges::min(all.first(count_), {}, &Member::size).size : 0;
    }
    return count_ > 0;
  }

  [[nodiscard]] Word predicted(std::size_t index, std::size_t column) const {
    const Member& member = members_[index];
    if (member.newer == nullptr) return index > 0 ? members_[index - 1].words[column] : 0;
    const auto change = static_cast<std::int32_t>(member.newer[column] - member.older[column]);
    return member.newer[column] + static_cast<Word>((change * slope_ + 128) >> 8);
  }

  /// About the median, which is the best choice for this code.
  static unsigned usual_width(std::span<const Word> errors) {
    std::array<std::uint8_t, 33> counts{};
    for (const Word error : errors) ++counts[width_of(error)];
    unsigned width = 0;
    for (std::size_t narrower = counts[0] + counts[1] / 2U; 2 * narrower < errors.size() && width < 32;)
      narrower += counts[++width];
    return width;
  }

  std::array<Member, block_lanes> members_;
  std::size_t count_ = 0;
  std::size_t shortest_ = 0;

  /// In 256ths.
  std::int64_t slope_ = 0;
};

bool goes_on(Words earlier, Words later) {
  return !earlier.empty() && earlier.size() == later.size() && id_in(earlier) == id_in(later);
}

/// The records of a sighting, sorted into both groups.
struct Groups {
  Groups(std::uint64_t tick, const Baselines& baselines) : going_on(tick, baselines), starting(tick, {}) {}

  /// With an empty `newer`, the record is fresh. Only reading writes to it, and that has made it itself.
  void add(Words record, Words newer, Words older) {
    auto* words = const_cast<Word*>(record.data());
    if (newer.empty()) return starting.add({words, record.size(), nullptr, nullptr});
    going_on.add({words, record.size(), newer.data(), (goes_on(older, newer) ? older : newer).data()});
  }

  Columns going_on;
  Columns starting;
};

void put_lanes(BitWriter& out, Lanes lanes, Lanes likely) {
  out.put_flag(lanes != likely);
  if (lanes != likely) out.put(lanes, block_lanes);
}

Lanes get_lanes(BitReader& in, Lanes likely) {
  return in.get_flag() ? static_cast<Lanes>(in.get(block_lanes)) : likely;
}

}  // namespace

Glimpse Glimpse::of(const std::deque<Sighting>& sightings, std::uint64_t tick) {
  const auto next = std::ranges::upper_bound(sightings, tick, {}, &Sighting::tick);
  if (next == sightings.begin()) return {};
  const Sighting& from = *std::prev(next);
  const std::uint64_t start = from.state->until;
  if (next == sightings.end() || tick <= start) return {&from};
  return {&from, &*next, static_cast<float>(tick - start) / static_cast<float>(next->tick - start)};
}

void forget_before(std::deque<Sighting>& sightings, std::uint64_t tick) {
  while (sightings.size() > 1 && sightings[1].tick <= tick) sightings.pop_front();
}

void write_block(BitWriter& out, std::uint32_t block, const Sighting& now, const Baselines& baselines) {
  const auto& [newer, older] = baselines;
  out.put_number(block, 5);
  out.put_number(newer ? now.tick - newer.tick : 0, 3);
  if (newer) {
    out.put_number(older ? newer.tick - older.tick : 0, 2);
    out.put_number(newer.state->until - newer.tick);
  }

  Groups groups(now.tick, baselines);
  Lanes fresh = 0;
  for_each_lane(now.lanes, [&](unsigned lane) {
    const Words record = now.record(lane);
    const Words before = newer.record(lane);
    const bool is_fresh = !goes_on(before, record);
    fresh |= is_fresh ? 1U << lane : 0;
    groups.add(record, is_fresh ? Words() : before, older.record(lane));
  });
  put_lanes(out, now.lanes, newer.lanes);
  put_lanes(out, fresh, now.lanes & ~newer.lanes);
  std::size_t size = 0;
  for_each_lane(fresh, [&](unsigned lane) {
    const std::size_t last = std::exchange(size, now.record(lane).size());
    out.put_number(size != last ? size : 0);
  });
  groups.going_on.write(out);
  groups.starting.write(out);
  out.put_bytes({});
}

BlockHeader BlockHeader::read(BitReader& in, std::uint64_t tick) {
  BlockHeader header{in.get_up_to(most_blocks - 1, 5)};
  const std::uint64_t age = in.get_up_to(tick, 3);
  if (age == 0) return header;
  header.newer = tick - age;
  if (const std::uint64_t gap = in.get_up_to(std::min(*header.newer, longest_extrapolation), 2); gap != 0) {
    header.older = *header.newer - gap;
    in.require(age <= longest_extrapolation);
  }
  header.until = *header.newer + in.get_up_to(age);
  return header;
}

Sighting read_block(BitReader& in, const Schema& schema, std::uint64_t tick, const Baselines& baselines) {
  const Sighting& newer = baselines.newer;
  const Lanes lanes = get_lanes(in, newer.lanes);
  const Lanes fresh = get_lanes(in, lanes & ~newer.lanes);
  in.require((fresh & ~lanes) == 0 && (lanes & ~fresh & ~newer.lanes) == 0);

  Sighting now{std::make_shared<BlockState>(BlockState{{}, lanes, tick}), lanes, tick};
  RecordList& records = now.state->records;
  std::size_t fresh_size = 0;
  for (unsigned lane = 0; lane < block_lanes; ++lane) {
    const bool is_fresh = (fresh >> lane & 1U) != 0;
    if (const std::size_t size = is_fresh ? in.get_up_to(std::min(most_record_words, in.bits_left())) : 0; size != 0)
      fresh_size = size;
    if ((lanes >> lane & 1U) != 0)
      records.words().resize(records.words().size() + (is_fresh ? fresh_size : newer.record(lane).size()));
    records.end_record();
  }
  if (in.has_failed()) return {};
  Groups groups(tick, baselines);
  for_each_lane(lanes, [&](unsigned lane) {
    groups.add(records[lane], (fresh >> lane & 1U) != 0 ? Words() : newer.record(lane), baselines.older.record(lane));
  });
  groups.going_on.read(in);
  groups.starting.read(in);
  for_each_lane(lanes, [&](unsigned lane) { in.require(is_sound_record(schema, records[lane])); });
  in.get_bytes(0);
  return now;
}

}  // namespace throng::detail::net
