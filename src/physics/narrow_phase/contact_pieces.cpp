// Looks for pieces at the middle of the contact. Where several pairs of them meet there, it collides each pair again.
#include "physics/narrow_phase/contact_pieces.hpp"

#include "physics/narrow_phase/seam_geometry.hpp"
#include "physics/narrow_phase/surface_manifolds.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Returns how much a contact differs from the most similar manifold of two pieces.
float mismatch_of(const ContactPair& pair, const ContactPieces& pieces, const Contact& contact, Scratch& scratch) {
  const float margin = contact_margin + pair.speculative_distance();
  scratch.probed.clear();
  if (pair.a().proxy.shape.is_surface()) {
    collide_surface(pair.a().proxy.shape.at_origin(), pieces.b, margin, scratch, scratch.probed);
  } else if (Manifold manifold; manifold.collide(pieces.a, pieces.b, margin)) {
    scratch.probed.push_back(ReducedManifold::of(manifold.normal, manifold.points()));
  }
  float least = infinity;
  for (const ReducedManifold& each : scratch.probed) {
    float error = length(each.normal - contact.normal);
    for (const ContactPoint& point : contact.used_points()) {
      const auto distance_to = [&](const ContactPoint& other) { return length(other.position - point.position); };
      error += distance_to(std::ranges::min(std::span(each.points).first(each.count), {}, distance_to));
    }
    least = std::min(least, error);
  }
  return least;
}

}  // namespace

std::optional<ContactPieces> find_contact_pieces(const ContactPair& pair, const RigidTransform& pose_of_b,
                                                 const Contact& contact, Scratch& scratch) {
  const TransformedShape a = pair.a().proxy.shape.at_origin();
  TransformedShape b = pair.b().proxy.shape;
  b.pose = pose_of_b;

  // The point of a contact between two edges that are still apart may lie beyond the end of its edge.
  const Vec3 reach(flush_tolerance + (contact.count == 1 ? std::max(contact.points[0].gap, 0.0F) : 0));
  const Box on_a = Box::around(middle_of(contact, true), reach);
  const Box on_b = Box::around(middle_of(contact, false), reach);
  const auto for_each_pair = [&](const auto& visit) {
    b.for_pieces_in(on_b, scratch.indices, [&](std::uint32_t /*index*/, const ConvexShape& of_b) {
      if (a.is_surface()) return visit(ContactPieces{{}, of_b});
      a.for_pieces_in(on_a, scratch.indices,
                      [&](std::uint32_t /*index*/, const ConvexShape& of_a) { visit(ContactPieces{of_a, of_b}); });
    });
  };
  std::optional<ContactPieces> best;
  std::size_t count = 0;
  for_each_pair([&](const ContactPieces& pieces) {
    best = pieces;
    ++count;
  });
  if (count <= 1) return best;

  best.reset();
  float least = infinity;
  for_each_pair([&](const ContactPieces& pieces) {
    const float error = mismatch_of(pair, pieces, contact, scratch);
    if (error < least) best = pieces;
    least = std::min(least, error);
  });
  return best;
}

}  // namespace throng::detail::physics
