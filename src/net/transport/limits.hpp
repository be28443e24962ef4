// The limits that protect a peer from floods and stalls. docs/network.md lists them for users.
#pragma once

#include <algorithm>
#include <cstddef>

namespace throng::detail::net {

/// No datagram is larger than this, and over UDP that includes the IP and UDP headers. It is within the minimum MTU of
/// IPv6, so nearly every path and tunnel carries it.
inline constexpr std::size_t max_packet_bytes = 1200;

/// A server tracks at most this many peers more than `ServerOptions::max_clients`.
inline constexpr std::size_t max_pending_peers = 32;

// The deadlines for finishing the handshake and for joining, in seconds from a peer's first datagram.
inline constexpr double handshake_timeout = 5;
inline constexpr double join_timeout = 60;

// A server drops a peer that sends more than this.
inline constexpr double max_packets_per_second = 2500;
inline constexpr double max_bytes_per_second = 500'000;

/// A server drops a client whose unacknowledged reliable data exceeds this, not counting its save.
inline constexpr std::size_t max_backlog_bytes = std::size_t{16} << 20U;

/// An update receives at most this many datagrams, so that a flood cannot keep it from returning.
inline constexpr std::size_t max_datagrams_per_update = 16'384;

/// An update advances time by at most this many seconds, so a pause of this process does not time its peers out.
inline constexpr double max_update_seconds = 0.25;

/// While a lockstep game is stopped, each side still sends a payload once in this many seconds.
inline constexpr double idle_payload_interval = 0.05;

/// Clamps the caller's time step. A negative step or NaN becomes 0.
inline double clamp_update_seconds(double seconds) { return seconds > 0 ? std::min(seconds, max_update_seconds) : 0; }

}  // namespace throng::detail::net
