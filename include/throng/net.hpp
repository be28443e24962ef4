// Multiplayer with an authoritative server. docs/network.md is the manual.
//
// A Server runs a world at a fixed tick rate, and each Client runs the same schedule on its own world, slightly ahead.
// A Protocol names the components, the input and the messages that are sent, and chooses one of two modes. With
// replication, the server sends delta-compressed snapshots; clients predict their own entities and interpolate the
// rest. With lockstep, it sends only inputs and orders; clients simulate everything, and roll back when they predicted
// wrongly. Both modes run over an encrypted connection, on UDP or on any other Transport.
#pragma once

#include <throng/net/client.hpp>
#include <throng/net/components.hpp>
#include <throng/net/desync.hpp>
#include <throng/net/hindsight.hpp>
#include <throng/net/key.hpp>
#include <throng/net/orders.hpp>
#include <throng/net/pace.hpp>
#include <throng/net/protocol.hpp>
#include <throng/net/replay.hpp>
#include <throng/net/server.hpp>
#include <throng/net/simulated_link.hpp>
#include <throng/net/transport.hpp>
#include <throng/save.hpp>
