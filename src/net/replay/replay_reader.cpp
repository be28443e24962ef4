// Tells a whole replay from one that was cut short and from one that is damaged, and implements ReplayFile.
#include "net/replay/replay_reader.hpp"

#include "core/internal/files.hpp"
#include "net/protocol/session_messages.hpp"
#include "net/transport/connection.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <array>

namespace throng {
namespace detail::net {
namespace {

constexpr std::uint64_t replay_start_bytes = replay_magic.size() + sizeof replay_format_version;

/// Returns no bytes if the Zstandard frame is malformed.
ByteVector decompress_save(Bytes frame) {
  // Each block of a frame takes at least 4 bytes, which bounds what a short one can ask for.
  const std::uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > std::min<std::uint64_t>(max_replay_record_bytes, frame.size() / 4 * ZSTD_BLOCKSIZE_MAX)) return {};
  ByteVector save(size);
  return ZSTD_decompress(save.data(), save.size(), frame.data(), frame.size()) == size ? std::move(save) : ByteVector();
}

}  // namespace

Result<std::shared_ptr<const ReplayReader>> ReplayReader::open(Source source, std::string name) {
  ReplayReader reader(std::move(source));
  reader.name = std::move(name);
  return reader.check_start().and_then([&] { return reader.index_records(); }).map([&] {
    return std::make_shared<const ReplayReader>(std::move(reader));
  });
}

std::uint64_t ReplayReader::size() const {
  return std::visit([](const auto& source) { return std::uint64_t{source.size()}; }, source_);
}

Result<ByteVector> ReplayReader::read(std::uint64_t offset, std::uint64_t count) const {
  THRONG_ASSERT(offset + count <= size());
  ByteVector bytes(count);
  if (const auto* memory = std::get_if<ByteVector>(&source_)) {
    std::ranges::copy(Bytes(*memory).subspan(offset, count), bytes.begin());
  } else if (const Result<void> done = std::get<InputFile>(source_).read(offset, bytes); !done) {
    return in_file(name, done.error());
  }
  return bytes;
}

bool ReplayReader::is_zero_from(std::uint64_t offset) const {
  constexpr std::uint64_t block_bytes = 1U << 16U;
  for (; offset < size(); offset += block_bytes) {
    const Result<ByteVector> block = read(offset, std::min(block_bytes, size() - offset));
    if (!block || std::ranges::any_of(*block, [](std::byte each) { return each != std::byte{0}; })) return false;
  }
  return true;
}

tl::unexpected<Error> ReplayReader::damaged(std::uint64_t offset, std::string_view cause) const {
  return failure(fmt::format("{}: the replay is damaged at byte {}: {}", name, offset, cause));
}

Result<void> ReplayReader::check_start() const {
  return read(0, std::min(size(), replay_start_bytes)).and_then([&](const ByteVector& start) -> Result<void> {
    ByteReader in(start);
    if (start.empty()) return failure(name + ": the file is empty");
    if (as_text(in.take(replay_magic.size())) != replay_magic) return failure(name + ": it is not a Throng replay");
    const auto format = in.read<std::uint32_t>();
    if (in.has_overrun() || format == replay_format_version) return {};
    return failure(fmt::format("{}: the replay has format {}, and this release reads format {}", name, format,
                               replay_format_version));
  });
}

Result<std::optional<ReplayRecordHeader>> ReplayReader::read_header(std::uint64_t offset) const {
  if (offset + sizeof(ReplayRecordHeader) > size()) return std::nullopt;
  const Result<ByteVector> bytes = read(offset, sizeof(ReplayRecordHeader));
  if (!bytes) return failure(bytes.error().message);
  const auto header = ByteReader(*bytes).read<ReplayRecordHeader>();
  if (header.header_checksum != header.expected_header_checksum()) {
    // After a power cut, a file can end in zeros where its last blocks were never written.
    if (is_zero_from(offset + sizeof header - 1)) return std::nullopt;
    return damaged(offset, "the checksum of a record's header is wrong");
  }
  if (header.size > max_replay_record_bytes) return damaged(offset, "a record takes more than 2 GiB");
  return offset + sizeof header + header.size <= size() ? std::optional(header) : std::nullopt;
}

Result<void> ReplayReader::index_records() {
  std::uint64_t offset = replay_start_bytes;
  while (is_cut_short) {
    const Result<std::optional<ReplayRecordHeader>> header = read_header(offset);
    if (!header) return failure(header.error().message);
    if (!*header) break;
    const Record record{**header, offset + sizeof(ReplayRecordHeader), 0};
    const std::uint64_t end = record.offset + record.header.size;
    const Result<ByteVector> contents = contents_of(record);
    if (!contents && is_zero_from(end - 1)) break;
    if (!contents) return failure(contents.error().message);
    if (!add_record(record, *contents)) return damaged(offset, "a record is malformed or out of place");
    offset = end;
  }
  if (records.empty()) return failure(name + ": the replay was cut short before its first keyframe");
  if (!is_cut_short && offset != size()) return damaged(offset, "there are bytes after its end");
  return {};
}

bool ReplayReader::add_record(Record record, Bytes contents) {
  BitReader in(contents);
  const RecordType type = record.header.type;
  if (!std::exchange(has_info_, true)) {
    rules = in.read_varint();
    release = printable(in.read_string());
    notes = read_notes(in);
    manifest = Manifest::read(in);
    return in.require(type == RecordType::info);
  }
  if (type == RecordType::end) {
    is_cut_short = false;
    return !records.empty();
  }

  record.tick = read_tick(in);
  if (type == RecordType::new_state) {
    in.require(record.tick >= last_tick);
  } else {
    in.require(!records.empty() && record.tick == last_tick &&
               (type == RecordType::keyframe || type == RecordType::ticks || type == RecordType::hash));
  }
  last_tick = record.tick;
  if (type == RecordType::ticks) {
    last_tick += in.read_bounded(max_ticks_per_record, 4);
    in.require(last_tick > record.tick);
  }
  records.push_back(record);
  return !in.has_failed();
}

Result<ByteVector> ReplayReader::contents_of(const Record& record) const {
  Result<ByteVector> contents = read(record.offset, record.header.size);
  if (contents && checksum_of(*contents) != record.header.contents_checksum)
    return damaged(record.offset, "the checksum of a record is wrong");
  return contents;
}

Result<ReplayReader::State> ReplayReader::state_of(const Record& record) const {
  return contents_of(record).and_then([&](const ByteVector& contents) -> Result<State> {
    BitReader in(contents);
    std::ignore = read_tick(in);
    State state{in.read_bits(64)};
    if (record.has_state()) {
      state.last_frame = in.read_string();
      state.save = decompress_save(in.read_remaining());
      in.require(!state.save.empty());
    }
    if (in.has_failed()) return damaged(record.offset, "a keyframe is malformed");
    return state;
  });
}

std::size_t ReplayReader::keyframe_index(std::uint64_t tick) const {
  const auto after = std::ranges::upper_bound(records, std::max(tick, records.front().tick), {}, &Record::tick);
  auto index = static_cast<std::size_t>(after - records.begin()) - 1;
  while (!records[index].has_state()) --index;
  return index;
}

}  // namespace detail::net

using detail::net::ReplayReader;

Result<ReplayFile> ReplayFile::open(const std::string& path) {
  Result<detail::InputFile> file = detail::InputFile::open(path);
  if (!file) return detail::in_file(path, file.error());
  return ReplayReader::open(std::move(*file), path).map([](auto reader) { return ReplayFile(std::move(reader)); });
}

Result<ReplayFile> ReplayFile::read(std::vector<std::byte> bytes, const std::string& name) {
  return ReplayReader::open(std::move(bytes), name).map([](auto reader) { return ReplayFile(std::move(reader)); });
}

bool ReplayFile::is_replay(const std::string& path) {
  std::array<std::byte, detail::net::replay_magic.size()> start{};
  const Result<detail::InputFile> file = detail::InputFile::open(path);
  return file && file->read(0, start) && detail::as_text(start) == detail::net::replay_magic;
}

const std::string& ReplayFile::release() const { return reader_->release; }
const SaveNotes& ReplayFile::notes() const { return reader_->notes; }
std::uint64_t ReplayFile::first_tick() const { return reader_->records.front().tick; }
std::uint64_t ReplayFile::last_tick() const { return reader_->last_tick; }
bool ReplayFile::is_cut_short() const { return reader_->is_cut_short; }

std::vector<std::uint64_t> ReplayFile::keyframe_ticks() const {
  std::vector<std::uint64_t> ticks;
  for (const ReplayReader::Record& record : reader_->records) {
    if (record.has_state() && (ticks.empty() || ticks.back() != record.tick)) ticks.push_back(record.tick);
  }
  return ticks;
}

Result<SavedWorld> ReplayFile::keyframe_at(std::uint64_t tick) const {
  return reader_->state_of(reader_->records[reader_->keyframe_index(tick)]).and_then([&](ReplayReader::State state) {
    return SavedWorld::read(std::move(state.save), reader_->name);
  });
}

Result<void> ReplayFile::write_keyframe_at(std::uint64_t tick, const std::string& path) const {
  return reader_->state_of(reader_->records[reader_->keyframe_index(tick)]).and_then([&](const auto& state) {
    return detail::save_bytes(path, detail::Durability::export_only, state.save);
  });
}

}  // namespace throng
