// Multiplayer: a server that is in charge, and clients that predict. docs/network.md is the manual.
#pragma once

#include <throng/net/client.hpp>
#include <throng/net/components.hpp>
#include <throng/net/hindsight.hpp>
#include <throng/net/key.hpp>
#include <throng/net/protocol.hpp>
#include <throng/net/server.hpp>
#include <throng/net/simulated_link.hpp>
#include <throng/net/transport.hpp>
#include <throng/save.hpp>
