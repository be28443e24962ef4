// Serialises, hashes and compares protocol manifests.
#include "net/protocol/manifest.hpp"

#include "jobs/internal/checksum.hpp"
#include "net/protocol/schema.hpp"
#include "net/transport/connection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace throng::detail::net {

void Manifest::write(BitWriter& out) const {
  out.write_varint(lines.size());
  for (const auto& [line, digest] : lines) {
    out.write_string(line);
    out.write_low_bits(digest, 64);
  }
}

Manifest Manifest::read(BitReader& in) {
  Manifest manifest;
  manifest.lines.resize(in.read_bounded(2 * Schema::max_types));
  for (auto& [line, digest] : manifest.lines) {
    line = in.read_string();
    digest = in.read_bits(64);
  }
  return manifest;
}

std::uint64_t Manifest::hash() const {
  BitWriter out;
  write(out);
  return checksum_of(out.bytes());
}

std::optional<std::string> Manifest::differences(const Manifest& theirs, const Manifest& own,
                                                 std::string_view their_name, std::string_view own_name) {
  if (theirs.lines == own.lines) return std::nullopt;
  std::map<std::string, std::uint64_t> unmatched(own.lines.begin(), own.lines.end());
  std::vector<std::string> found;
  for (const auto& [line, digest] : theirs.lines) {
    const auto match = unmatched.extract(line);
    if (match.empty()) found.push_back(fmt::format("only {} has {}", their_name, printable(line)));
    if (!match.empty() && match.mapped() != digest) found.push_back(line + " has other fields or steps");
  }
  for (const auto& [line, digest] : unmatched) found.push_back(fmt::format("only {} has {}", own_name, line));
  return fmt::format("the protocols differ: {}", fmt::join(found, "; "));
}

}  // namespace throng::detail::net
