// The limits that protect a peer from floods and stalls. docs/network.md lists them for users.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace throng::detail::net {

/// No datagram is larger than this, and over UDP that includes the IP and UDP headers. It is within the minimum MTU of
/// IPv6, so nearly every path and tunnel carries it.
inline constexpr std::size_t max_packet_bytes = 1200;

/// At most this many peers wait to join, beyond the free places. A newcomer displaces the one that has waited longest.
inline constexpr std::size_t max_pending_peers = 32;

/// At most this many peers have been welcomed and have not answered yet. A newcomer displaces the oldest.
inline constexpr std::size_t max_half_open_peers = 1024;

/// A server does at most this many key exchanges a second, and a quarter of them at once. Other hellos are repeated.
inline constexpr double max_key_exchanges_per_second = 512;

/// A cookie is accepted for this many seconds.
inline constexpr std::uint32_t cookie_lifetime = 5;

// The deadlines for the first sealed packet and for joining, in seconds from the server's welcome.
inline constexpr double handshake_timeout = 5;
inline constexpr double join_timeout = 60;

// A server drops a peer whose authentic packets exceed this. Others do not count, since anyone can forge its address.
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
