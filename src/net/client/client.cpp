// The public Client. It checks each call, and passes it to a remote or a local client.
#include <throng/core/float_mode.hpp>
#include <throng/net/client.hpp>
#include <throng/net/server.hpp>

#include "core/internal/misuse.hpp"
#include "net/client/remote_client.hpp"
#include "net/transport/limits.hpp"
#include "net/transport/udp.hpp"

namespace throng {

using namespace detail::net;

namespace {

ClientGame& game_of(ClientCore& client) {
  if (!client.game)
    detail::misuse("a client has no inputs, orders or messages before it has a protocol. Call join first.");
  return *client.game;
}

Result<void> request_pace(ClientCore& client, const PaceRequest& request) {
  game_of(client).schema.require_lockstep("a pause or a game speed");
  if (client.state != ClientState::playing) return failure("the client is not playing");
  if (!client.may_set_pace) return failure("the server does not let this client pause the game or set its speed");
  client.request(request);
  return {};
}

}  // namespace

Client::Client(std::unique_ptr<Transport> transport, const ClientOptions& options)
    : core_(std::make_unique<RemoteClient>(checked_transport(std::move(transport)), options)) {}

Client::Client(std::unique_ptr<ClientCore> core) : core_(std::move(core)) {}

Result<Client> Client::connect(const std::string& address, const ClientOptions& options) {
  return open_socket_to(address).map([&](std::unique_ptr<Transport> transport) {
    Client client(std::move(transport), options);
    client.core_->address = address;
    return client;
  });
}

Client::~Client() = default;
Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;

void Client::join(World& world, const Schedule& schedule, const Protocol& protocol) {
  if (core_->game) detail::misuse("a client joins once. Make another to join again.");
  core_->join(world, schedule, protocol);
}

Result<void> Client::reconnect() {
  if (!core_->address) detail::misuse("this client has no address to reconnect to. Pass reconnect a transport.");
  return open_socket_to(*core_->address).map([&](std::unique_ptr<Transport> transport) {
    core_->reconnect(std::move(transport));
  });
}

void Client::reconnect(std::unique_ptr<Transport> transport) {
  core_->reconnect(checked_transport(std::move(transport)));
}

std::uint32_t Client::update(double seconds, const RunOptions& options) {
  const DefaultFloatMode float_mode;
  return core_->update(clamp_update_seconds(seconds), options);
}

void* Client::input_value(const detail::TypeInfo& type) {
  const ClientGame& game = game_of(*core_);
  if (!game.schema.input || game.schema.input->type != &type)
    detail::misuse("{} is not the input. Name it with Protocol::input.", type.name);
  return game.input.get();
}

Result<void> Client::order_value(const detail::TypeInfo& type, const void* order) {
  const Schema& schema = game_of(*core_).schema;
  const std::size_t index = schema.index_of_order(type);
  if (state() == ClientState::closed) return failure(reason());
  if (core_->is_spectator) return failure("a spectator cannot give orders");
  return encode_value(schema.orders, index, order, core_->wire_ids()).map([&](EncodedValue encoded) {
    core_->give(std::move(encoded));
  });
}

Result<void> Client::send_value(const detail::TypeInfo& type, const void* message) {
  const ClientGame& game = game_of(*core_);
  if (state() == ClientState::closed) return failure(reason());
  return game.messages.write(type, message, core_->wire_ids()).map([&](ByteVector written) {
    core_->send(std::move(written));
  });
}

void Client::each_message(const detail::TypeInfo& type, detail::Callback<ClientId, const void*> visit) const {
  if (core_->game) core_->game->messages.each(type, visit);
}

void Client::each_event(const detail::TypeInfo& type, EventTiming timing, detail::Callback<const void*> visit) const {
  if (core_->game) core_->game->feed.each(type, timing, visit);
}

Result<void> Client::set_paused(bool is_paused) { return request_pace(*core_, {.is_paused = is_paused}); }
Result<void> Client::set_speed(float speed) { return request_pace(*core_, {.speed = checked_speed(speed)}); }

Result<void> Client::record(const std::string& path, const RecordOptions& options) {
  game_of(*core_).schema.require_lockstep("a replay");
  if (state() == ClientState::closed) return failure(reason());
  return core_->record(path, options);
}

Result<void> Client::stop_recording() { return core_->stop_recording(); }

const DesyncReport* Client::desync_report() const { return core_->desync_report ? &*core_->desync_report : nullptr; }
const GamePace& Client::pace() const { return core_->pace; }
const std::optional<NetKey>& Client::reconnect_token() const { return core_->reconnect_token; }
ClientState Client::state() const { return core_->state; }
const std::string& Client::reason() const { return core_->reason; }
bool Client::was_lost() const { return core_->was_lost; }
const SaveNotes& Client::server_notes() const { return core_->notes; }
ClientId Client::id() const { return core_->id; }
Entity Client::find(std::uint64_t id) const {
  return core_->wire_ids() != nullptr ? core_->wire_ids()->find(id) : Entity();
}
float Client::tick_progress() const { return core_->tick_progress; }
ClientStats Client::stats() const { return core_->stats; }

}  // namespace throng
