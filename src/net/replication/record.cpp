// Validates, searches and sorts records.
#include "net/replication/record.hpp"

#include <algorithm>
#include <utility>

namespace throng::detail::net {

std::optional<RecordComponent> RecordComponent::find(Words record, std::size_t type) {
  while (!record.empty()) {
    if (const RecordComponent component = take(record); component.type == type) return component;
  }
  return std::nullopt;
}

RecordHeader::RecordHeader(Words record)
    : replicated{predicted_by(record), static_cast<std::uint16_t>(record[2]), static_cast<std::uint8_t>(record[3]),
                 record[4] != 0, record_id(record)} {
  if (record.size() > replicated_words && record[replicated_words] == RecordComponent::header_word(1, true, 1))
    owner = static_cast<ClientId>(record[replicated_words + 1]);
}

bool is_valid_record(const Schema& schema, Words record) {
  if (record.size() < replicated_words || record[0] != RecordComponent::header_word(0, true, replicated_words - 1) ||
      record_id(record) == 0)
    return false;
  for (std::size_t min_type = 0; !record.empty();) {
    if (RecordComponent::size_in(record[0]) >= record.size()) return false;
    const RecordComponent component = RecordComponent::take(record);
    if (component.type < std::exchange(min_type, component.type + 1) || component.type >= schema.components.size())
      return false;
    const ValueCodec& codec = schema.components[component.type].codec;
    if (codec.has_fixed_size() ? component.words.size() != codec.min_words()
                               : component.words.size() < codec.min_words())
      return false;
  }
  return true;
}

RecordList RecordList::sorted_by_id() const {
  std::vector<std::pair<std::uint64_t, std::size_t>> order(size());
  for (std::size_t i = 0; i < size(); ++i) order[i] = {record_id((*this)[i]), i};
  std::ranges::sort(order);
  RecordList sorted;
  for (const auto& [id, index] : order) sorted.add((*this)[index]);
  return sorted;
}

Words RecordList::find(std::uint64_t id) const {
  const auto record_at = [&](const std::uint32_t& end) {
    return (*this)[static_cast<std::size_t>(&end - ends_.data())];
  };
  const auto found =
      std::ranges::partition_point(ends_, [&](const auto& end) { return record_id(record_at(end)) < id; });
  return found != ends_.end() && record_id(record_at(*found)) == id ? record_at(*found) : Words();
}

}  // namespace throng::detail::net
