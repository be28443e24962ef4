// Verifies a replay, and reads its records.
#pragma once

#include <throng/net/replay.hpp>

#include "core/internal/input_file.hpp"
#include "net/encoding/bit_stream.hpp"
#include "net/protocol/manifest.hpp"
#include "net/replay/replay_format.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace throng::detail::net {

/// An open replay. It keeps only an index in memory, and reads each record when that is needed.
class ReplayReader {
 public:
  using Source = std::variant<InputFile, ByteVector>;

  /// A record after the info, other than the end.
  struct Record {
    ReplayRecordHeader header;

    /// The position of its contents in the file.
    std::uint64_t offset;

    /// The tick of its state or, for ticks, of the state before them.
    std::uint64_t tick;

    [[nodiscard]] bool has_state() const {
      return header.type == RecordType::keyframe || header.type == RecordType::new_state;
    }
  };

  /// The contents of a record that has a state, or only a hash.
  struct State {
    std::uint64_t hash = 0;
    std::string last_frame = {};
    ByteVector save = {};
  };

  /// Reads the whole file once, and checks every checksum and the order of the records.
  [[nodiscard]] static Result<std::shared_ptr<const ReplayReader>> open(Source source, std::string name);

  /// Reads a record's contents, and checks them again, since the file may have changed.
  [[nodiscard]] Result<ByteVector> contents_of(const Record& record) const;
  [[nodiscard]] Result<State> state_of(const Record& record) const;

  /// The index of the last record with a state at or before `tick`, or else of the first.
  [[nodiscard]] std::size_t keyframe_index(std::uint64_t tick) const;

  /// The error for a fault in the record at this position.
  [[nodiscard]] tl::unexpected<Error> damaged(std::uint64_t offset, std::string_view cause) const;

  std::string name;
  std::uint64_t rules = 0;

  /// The version of Throng that recorded it.
  std::string release;
  SaveNotes notes;
  Manifest manifest;

  /// The first has a state, and their ticks never decrease.
  std::vector<Record> records;
  std::uint64_t last_tick = 0;
  bool is_cut_short = true;

 private:
  explicit ReplayReader(Source source) : source_(std::move(source)) {}

  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] Result<ByteVector> read(std::uint64_t offset, std::uint64_t count) const;
  [[nodiscard]] bool is_zero_from(std::uint64_t offset) const;

  [[nodiscard]] Result<void> check_start() const;
  [[nodiscard]] Result<void> index_records();

  /// Returns the header at `offset`, or nothing if the file was cut short within that record.
  [[nodiscard]] Result<std::optional<ReplayRecordHeader>> read_header(std::uint64_t offset) const;

  /// Adds a record to the index. Returns false if it is malformed or out of place.
  [[nodiscard]] bool add_record(Record record, Bytes contents);

  Source source_;
  bool has_info_ = false;
};

}  // namespace throng::detail::net
