// Passes a local player's input, orders and messages to the server, and its events and messages back.
#include "net/client/local_client.hpp"

#include "core/internal/misuse.hpp"
#include "net/server/server_core.hpp"

namespace throng::detail::net {

LocalClient::LocalClient(ServerCore& server, ClientId client) : server_(&server) {
  game.emplace(server.schema);
  state = ClientState::playing;
  notes = server.options.notes;
  id = client;
  may_set_pace = true;
  read_server_clock();
}

LocalClient::~LocalClient() {
  if (server_ != nullptr) server_->disconnect(id, "the client has left");
}

void LocalClient::join(World& /*world*/, const Schedule& /*schedule*/, const Protocol& /*protocol*/) {
  misuse("a local player has already joined");
}

void LocalClient::reconnect(std::unique_ptr<Transport> /*transport*/) {
  misuse("a local player cannot reconnect. Call Server::add_local_player with its id.");
}

std::uint32_t LocalClient::update(double /*seconds*/, const RunOptions& /*options*/) {
  game->messages.clear();
  for (const ByteVector& message : std::exchange(inbox_, {})) {
    BitReader in(message);
    std::ignore = read_message_type(in);
    game->messages.read(in, 0, wire_ids());
  }
  game->feed.begin_update();
  game->feed.end_update(max_tick, wire_ids());
  if (server_ != nullptr) read_server_clock();
  return std::exchange(new_ticks_, 0);
}

void LocalClient::read_server_clock() {
  pace = server_->pacer.pace();
  tick_progress = server_->pacer.progress();
  stats.confirmed_tick = server_->runner.tick();
}

void LocalClient::send(ByteVector message) { server_->receive_local_message(id, std::move(message)); }
void LocalClient::give(EncodedValue order) { server_->roster.orders_of(id).add(std::move(order), 0); }
void LocalClient::request(const PaceRequest& request) { server_->pacer.request(request, id); }

Result<void> LocalClient::record(const std::string& path, const RecordOptions& options) {
  return server_->record(path, options);
}

Result<void> LocalClient::stop_recording() {
  return server_ != nullptr ? server_->stop_recording() : std::exchange(recorded_, {});
}

const NetIdMap* LocalClient::wire_ids() const { return server_ != nullptr ? server_->runner.wire_ids() : nullptr; }

WordVector LocalClient::take_input() {
  WordVector words;
  if (const std::optional<NetType>& input = game->schema.input) {
    input->codec.encode(game->input.get(), wire_ids(), words);
    input->codec.clear_presses(game->input.get());
  }
  return words;
}

void LocalClient::on_tick() {
  game->feed.collect(server_->runner.world(), wire_ids());
  ++new_ticks_;
}

void LocalClient::close(std::string why, Result<void> recorded) {
  recorded_ = std::move(recorded);
  server_ = nullptr;
  state = ClientState::closed;
  reason = std::move(why);
}

}  // namespace throng::detail::net
