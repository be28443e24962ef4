// The fuzz target for everything that a peer can send. Both libFuzzer and the unit tests run it.
#pragma once

#include "net/fuzz_sessions.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace throng::test {

/// What an input is sent to.
enum class FuzzTarget : std::uint8_t {
  /// The records are mutations of the datagrams between a listener and a connector.
  handshake,

  /// Each record is the plaintext of a packet to a connection.
  packets,

  // The records are messages and payloads, for one update of a running game.
  replicated_server,
  lockstep_server,
  replicated_client,
  lockstep_client
};

/// Builds an input: a byte for the target and the opening, a byte that only changes the input's hash, and the records.
[[nodiscard]] std::string fuzz_input(FuzzTarget target, const FuzzRecords& records, bool is_screened = true,
                                     FuzzOpening opening = FuzzOpening::joined);

/// Feeds arbitrary bytes to the code that faces the network.
///
/// Starting a game costs as much as dozens of updates, so each game goes on for 128 inputs, or until it closes its
/// connection. As any malformed record would do that, inputs are *screened*: every record goes to the decoders first,
/// and the game gets those that they accept. One input in 64, chosen by its hash, is not screened.
///
/// A failure may therefore depend on the inputs before it. Running again with the same seed and corpus repeats those.
class NetFuzzer {
 public:
  void run(std::string_view input);

  /// The present game of a target, which starts if there is none.
  [[nodiscard]] FuzzedServer& server(NetMode mode);
  [[nodiscard]] FuzzedClient& client(NetMode mode);

 private:
  struct Mode {
    explicit Mode(NetMode mode) : game(mode) {}

    FuzzedGame game;
    std::optional<FuzzedServer> server;
    std::optional<FuzzedClient> client;
  };

  [[nodiscard]] Mode& of(NetMode mode) { return mode == NetMode::replicated ? replicated_ : lockstep_; }

  Mode replicated_{NetMode::replicated};
  Mode lockstep_{NetMode::inputs_only};
};

}  // namespace throng::test
