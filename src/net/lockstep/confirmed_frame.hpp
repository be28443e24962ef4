// A tick as the server decided it. The reliable stream and replays hold the same bits.
#pragma once

#include "net/input/input_frame.hpp"

#include <cstdint>
#include <optional>

namespace throng::detail::net {

struct ConfirmedFrame {
  InputFrame frame = {};

  /// The `short_hash` of the server's world after the tick, if it was hashed.
  std::optional<std::uint32_t> hash = {};

  void write(BitWriter& out, const Schema& schema, const InputFrame& before) const {
    write_frame(out, schema, before, frame);
    out.write_bool(hash.has_value());
    if (hash) out.write_bits(*hash, 32);
  }

  [[nodiscard]] static ConfirmedFrame read(BitReader& in, const Schema& schema, const InputFrame& before) {
    ConfirmedFrame confirmed{read_frame(in, schema, before)};
    if (in.read_bool()) confirmed.hash = static_cast<std::uint32_t>(in.read_bits(32));
    return confirmed;
  }
};

}  // namespace throng::detail::net
