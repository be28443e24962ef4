// The bits of the messages for joining and for the game's pace.
#include "net/protocol/session_messages.hpp"

#include "core/internal/misuse.hpp"

#include <algorithm>
#include <bit>

namespace throng::detail::net {
namespace {

void write_token(BitWriter& out, const std::optional<NetKey>& token) {
  out.write_bool(token.has_value());
  if (token) out.write_bytes(token->bytes);
}

std::optional<NetKey> read_token(BitReader& in) {
  if (!in.read_bool()) return std::nullopt;
  NetKey token;
  std::ranges::copy(in.read_bytes(token.bytes.size()), token.bytes.begin());
  return token;
}

bool is_valid_speed(float speed) { return speed >= min_game_speed && speed <= max_game_speed; }

void write_speed(BitWriter& out, float speed) { out.write_bits(std::bit_cast<std::uint32_t>(speed), 32); }

float read_speed(BitReader& in) {
  const auto speed = std::bit_cast<float>(static_cast<std::uint32_t>(in.read_bits(32)));
  return in.require(is_valid_speed(speed)) ? speed : 1;
}

}  // namespace

BitWriter JoinRequest::write() const {
  BitWriter out = begin_message(MessageType::join);
  out.write_low_bits(manifest_hash, 64);
  out.write_bool(is_spectator);
  write_token(out, reconnect_token);
  return out;
}

JoinRequest JoinRequest::read(BitReader& in) { return {in.read_bits(64), in.read_bool(), read_token(in)}; }

BitWriter JoinAccepted::write() const {
  BitWriter out = begin_message(MessageType::join_accepted);
  out.write_varint(client);
  out.write_bool(may_set_pace);
  out.write_varint(orders_received);
  write_token(out, reconnect_token);
  return out;
}

JoinAccepted JoinAccepted::read(BitReader& in) {
  const JoinAccepted accepted{in.read_bounded(max_client_id), in.read_bool(), in.read_bounded(max_tick),
                              read_token(in)};
  in.require(accepted.client != 0);
  return accepted;
}

BitWriter PaceRequest::write() const {
  BitWriter out = begin_message(MessageType::pace_request);
  out.write_bool(is_paused.has_value());
  if (is_paused) out.write_bool(*is_paused);
  out.write_bool(speed.has_value());
  if (speed) write_speed(out, *speed);
  return out;
}

PaceRequest PaceRequest::read(BitReader& in) {
  PaceRequest request;
  if (in.read_bool()) request.is_paused = in.read_bool();
  if (in.read_bool()) request.speed = read_speed(in);
  return request;
}

BitWriter PaceChange::write() const {
  BitWriter out = begin_message(MessageType::pace);
  write_tick(out, tick);
  out.write_bits(static_cast<std::uint64_t>(1000 * delay), 16);
  out.write_bool(pace.is_paused);
  write_speed(out, pace.speed);
  out.write_varint(pace.changed_by);
  out.write_varint(pace.waiting_for.size());
  for (const ClientId client : pace.waiting_for) out.write_varint(client);
  return out;
}

PaceChange PaceChange::read(BitReader& in) {
  PaceChange change;
  change.tick = read_tick(in);
  change.delay = 0.001 * static_cast<double>(in.read_bits(16));
  change.pace = {in.read_bool(), read_speed(in), in.read_bounded(max_client_id)};
  change.pace.waiting_for.resize(in.read_bounded(max_client_id));
  for (ClientId& client : change.pace.waiting_for) client = in.read_bounded(max_client_id);
  return change;
}

float checked_speed(float speed) {
  if (!is_valid_speed(speed)) misuse("a game speed is from {} to {}, not {}", min_game_speed, max_game_speed, speed);
  return speed;
}

void write_notes(BitWriter& out, const SaveNotes& notes) {
  out.write_varint(notes.size());
  for (const auto& [name, text] : notes) {
    out.write_string(name);
    out.write_string(text);
  }
}

SaveNotes read_notes(BitReader& in) {
  SaveNotes notes;
  for (std::size_t left = in.read_bounded(in.bits_left() / 8); left > 0; --left) {
    std::string& text = notes[in.read_string()];
    text = in.read_string();
  }
  return notes;
}

}  // namespace throng::detail::net
