// Parses a fuzzer's input, and sends it to a handshake, a connection, a server or a client.
#include "net/fuzz_target.hpp"

#include <algorithm>

namespace throng::test {
namespace {

constexpr unsigned fuzz_target_count = 6;

bool is_screened_input(std::string_view input) {
  unsigned hash = 0;
  for (const char each : input) hash = 31 * hash + static_cast<unsigned char>(each);
  return hash % 64 != 0;
}

/// A record is its kind as a byte, its size as two, and its bytes.
FuzzRecords read_fuzz_records(detail::ByteReader& in) {
  FuzzRecords records;
  while (in.left() > 0 && records.size() < 8) {
    const auto kind = static_cast<FuzzRecord::Kind>(in.read<std::uint8_t>() % 3);
    const std::size_t size = in.read<std::uint16_t>();
    const detail::Bytes bytes = in.take(std::min(size, in.left()));
    records.push_back({kind, {bytes.begin(), bytes.end()}});
  }
  return records;
}

/// A mutation is the number of a datagram, an offset, and bytes to XOR there. With no bytes, it truncates the datagram.
void mutate_datagram(ByteVector& datagram, unsigned number, const FuzzRecords& mutations) {
  for (const FuzzRecord& mutation : mutations) {
    detail::ByteReader in(mutation.bytes);
    if (in.read<std::uint8_t>() % 4U != number) continue;
    std::size_t offset = in.read<std::uint8_t>() % (datagram.size() + 1);
    datagram.resize(in.left() == 0 ? offset : std::max(datagram.size(), offset + in.left()));
    while (in.left() > 0) datagram[offset++] ^= in.read<std::byte>();
  }
}

void fuzz_handshake(const FuzzRecords& mutations) {
  SimulatedLink link;
  detail::net::Listener listener(link.server_end(), {}, {});
  auto end = std::make_unique<InterceptingTransport>(link.client_end());
  end->filter = [&mutations, count = 0U](Direction /*direction*/, ByteVector& bytes) mutable {
    mutate_datagram(bytes, count++, mutations);
    return true;
  };
  detail::net::Connector connector(std::move(end), std::nullopt, 10);
  for (int update = 0; update < 3; ++update) {
    connector.advance(0);
    while (connector.receive()) {
    }
    connector.flush();
    listener.advance(0);
    while (listener.receive()) {
    }
  }
  std::ignore = listener.remove_disconnected();
}

void fuzz_connection(const FuzzRecords& packets) {
  SimulatedLink link;
  const std::unique_ptr<Transport> end = link.server_end();
  const detail::net::PacketCipher cipher({}, {});
  detail::net::Connection connection(*end, 1, cipher, detail::net::Side::server, 1e6);
  connection.stream().push(ByteVector(3000));
  ByteVector datagram;
  std::uint32_t sequence = 0;
  for (const FuzzRecord& packet : packets) {
    connection.advance(0.1);
    connection.send(ByteVector(1));
    connection.flush();
    cipher.seal(sequence += 1 + 40 * static_cast<unsigned>(packet.kind), packet.bytes, datagram);
    if (connection.receive(datagram)) connection.acknowledge(sequence);
    while (connection.next_message(max_message_bytes)) {
    }
  }
  connection.flush();
}

template <class Session>
void fuzz_session(FuzzedGame& game, std::optional<Session>& session, FuzzRecords records, bool is_screened,
                  FuzzOpening opening) {
  if (!is_screened && opening != FuzzOpening::joined) return Session(game, opening, records).update(records);
  if (is_screened) std::erase_if(records, [&](const FuzzRecord& each) { return !game.decodes(Session::side, each); });
  if (records.empty()) return;
  if (!session) session.emplace(game);
  session->update(records);
  if (session->is_closed() || session->updates() >= inputs_per_game) session.reset();
}

}  // namespace

std::string fuzz_input(FuzzTarget target, const FuzzRecords& records, bool is_screened, FuzzOpening opening) {
  std::string input{
      static_cast<char>(static_cast<unsigned>(target) + fuzz_target_count * static_cast<unsigned>(opening)), '\0'};
  for (const FuzzRecord& record : records) {
    const std::size_t size = record.bytes.size();
    input += {static_cast<char>(record.kind), static_cast<char>(size & 0xFFU), static_cast<char>(size >> 8U)};
    input += detail::as_text(record.bytes);
  }
  while (is_screened_input(input) != is_screened) ++input[1];
  return input;
}

void NetFuzzer::run(std::string_view input) {
  detail::ByteReader in(std::as_bytes(std::span(input)));
  const unsigned first = in.read<std::uint16_t>() & 0xFFU;
  const auto target = static_cast<FuzzTarget>(first % fuzz_target_count);
  const auto opening = static_cast<FuzzOpening>(first / fuzz_target_count % 3);
  FuzzRecords records = read_fuzz_records(in);
  if (target == FuzzTarget::handshake) return fuzz_handshake(records);
  if (target == FuzzTarget::packets) return fuzz_connection(records);

  Mode& mode =
      target == FuzzTarget::replicated_server || target == FuzzTarget::replicated_client ? replicated_ : lockstep_;
  if (target < FuzzTarget::replicated_client)
    return fuzz_session(mode.game, mode.server, std::move(records), is_screened_input(input), opening);
  fuzz_session(mode.game, mode.client, std::move(records), is_screened_input(input), opening);
}

FuzzedServer& NetFuzzer::server(NetMode mode) {
  return of(mode).server ? *of(mode).server : of(mode).server.emplace(of(mode).game);
}

FuzzedClient& NetFuzzer::client(NetMode mode) {
  return of(mode).client ? *of(mode).client : of(mode).client.emplace(of(mode).game);
}

}  // namespace throng::test

#ifdef THRONG_FUZZ_TARGET
/// libFuzzer scans the whole heap after an input that keeps memory, as a game that goes on does. This turns that off.
/// Leaks are still found at exit.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  static std::string flag = "-detect_leaks=0";
  static std::vector<char*> arguments(*argv, *argv + *argc + 1);
  arguments.insert(arguments.begin() + 1, flag.data());
  *argv = arguments.data();
  ++*argc;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static throng::test::NetFuzzer fuzzer;
  fuzzer.run({data, size});
  return 0;
}
#endif
