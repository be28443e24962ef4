#include "physics/solver.hpp"

#include <algorithm>
#include <bit>

namespace throng::detail::physics {
namespace {

/// Contacts beyond the colours, of a body with very many, get a block each.
constexpr std::size_t colour_count = 64;

/// Two cache lines of motions, between those that different threads write.
constexpr std::uint32_t seats_apart = 4;

constexpr float contact_damping = 10;

}  // namespace

void Solver::solve(Scheduler& scheduler, const StepRules& rules, const Constraints& constraints) {
  tree_.divide(scheduler, constraints.movers);
  seat_movers(constraints.movers);
  share_out(constraints);

  // Stiffer springs than these would outrun the substeps.
  const float substep = rules.substep();
  const float hertz = 0.125F / substep;
  const ContactScene scene{constraints.contacts.data(),
                           constraints.links.data(),
                           inertias_.data(),
                           motions_.data(),
                           travels_.data(),
                           first_motions_.data(),
                           substep,
                           rules.max_push_speed,
                           rules.min_bounce_speed,
                           Softness::of(hertz, contact_damping, substep),
                           Softness::of(2 * hertz, contact_damping, substep)};
  const auto in_each_region = [&](std::string_view name, const auto& work) {
    tree_.upward(scheduler, name, [&](std::uint32_t index) { work(regions_[index]); });
  };

  load_movers(regions_[0], constraints.movers, substep);
  in_each_region("prepare constraints", [&](Region& region) {
    load_movers(region, constraints.movers, substep);
    fill_blocks(region, constraints.links);
    prepare_contacts(scene, region.blocks());
    add_joints(region, constraints, substep);
  });
  for (std::uint32_t done = 0; done < rules.substeps; ++done) {
    in_each_region("push", [&](Region& region) {
      if (done != 0) accelerate(region);
      for (JointRows& joint : region.joints) joint.warm_start();
      for (JointRows& joint : region.joints) joint.solve(Pass::push);
      solve_contacts(scene, region.blocks(), Pass::push);
    });
    advance(regions_[0], substep);
    in_each_region("relax", [&](Region& region) {
      advance(region, substep);
      for (JointRows& joint : region.joints) {
        joint.aim();
        joint.solve(Pass::relax);
      }
      solve_contacts(scene, region.blocks(), Pass::relax);
    });
  }
  in_each_region("finish constraints", [&](Region& region) {
    for (const JointRows& joint : region.joints) joint.finish();
    finish_contacts(scene, region.blocks());
  });
}

void Solver::seat_movers(std::span<const Mover> movers) {
  const std::size_t region_count = 2 * std::size_t{tree_.leaves()};
  if (regions_.size() < region_count) regions_.resize(region_count);
  for (Region& region : regions_) {
    region.movers.clear();
    region.contacts.clear();
    region.joint_links.clear();
  }
  places_.resize(movers.size());
  for (std::uint32_t mover = 0; mover < movers.size(); ++mover)
    regions_[movers[mover].spin_weight != 0 ? tree_.leaf_of(mover) : 0].movers.push_back(mover);

  std::uint32_t seat = 1;
  for (std::uint32_t index = 0; index < region_count; ++index) {
    Region& region = regions_[index];
    region.first_seat = seat;
    for (const std::uint32_t mover : region.movers) places_[mover] = {seat++, index};
    region.spare_seat = seat;
    seat += 1 + seats_apart;
  }
  inertias_.resize(seat);
  drives_.resize(seat);
  colours_in_use_.resize(seat);
  for (std::vector<Motion>* motions : {&motions_, &first_motions_, &travels_, &baselines_}) motions->resize(seat);
}

void Solver::share_out(const Constraints& constraints) {
  const auto region_of = [&](std::uint32_t one, std::uint32_t other) -> Region& {
    return regions_[Regions::common_region(place_of(one).leaf, place_of(other).leaf)];
  };
  for (std::uint32_t i = 0; i < constraints.links.size(); ++i)
    region_of(constraints.links[i].a, constraints.links[i].b).contacts.push_back(i);
  for (std::uint32_t i = 0; i < constraints.joints.size(); ++i)
    region_of(constraints.joints[i].body, constraints.joints[i].other).joint_links.push_back(i);
}

void Solver::load_movers(const Region& region, std::span<const Mover> movers, float substep) {
  for (std::uint32_t seat = region.first_seat; const std::uint32_t index : region.movers) {
    const Mover& mover = movers[index];
    inertias_[seat] = {mover.centre,      mover.inverse_mass, mover.basis.x,
                       mover.spin_weight, {mover.basis.y, 0}, {mover.basis.z, 0}};
    drives_[seat] = {mover.acceleration * substep, 1 / (1 + substep * mover.linear_damping),
                     mover.spin_acceleration * substep, 1 / (1 + substep * mover.angular_damping)};
    motions_[seat] = baselines_[seat] = first_motions_[seat] = {.linear = mover.velocity, .angular = mover.spin};
    travels_[seat++] = {};
  }
  accelerate(region);
}

/// Contacts of one colour share no body. Within a colour they go by their number of points, so that few lanes idle.
void Solver::fill_blocks(Region& region, std::span<const ContactLink> links) {
  const auto written_seat = [&](Place place) { return place.leaf != 0 ? place.seat : region.spare_seat; };
  std::array<std::array<std::uint32_t, max_patch_points + 1>, colour_count + 1> places{};
  region.colours.resize(region.contacts.size());
  for (std::size_t i = 0; i < region.contacts.size(); ++i) {
    const ContactLink& link = links[region.contacts[i]];
    std::uint64_t& of_a = colours_in_use_[written_seat(place_of(link.a))];
    std::uint64_t& of_b = colours_in_use_[written_seat(place_of(link.b))];
    const std::uint64_t taken = of_a | of_b;
    of_a |= ~taken & (taken + 1);
    of_b |= ~taken & (taken + 1);
    colours_in_use_[region.spare_seat] = 0;
    region.colours[i] = static_cast<std::uint8_t>(std::countr_one(taken));
    ++places[region.colours[i]][link.count];
  }

  std::uint32_t next = 0;
  const auto stride_of = [](std::size_t colour) -> std::uint32_t { return colour < colour_count ? 1 : block_lanes; };
  for (std::size_t colour = 0; colour < places.size(); ++colour) {
    for (std::uint32_t& place : places[colour]) next += std::exchange(place, next) * stride_of(colour);
    next = static_cast<std::uint32_t>((next + block_lanes - 1) / block_lanes * block_lanes);
  }
  region.block_count = next / block_lanes;
  if (region.room.size() < region.block_count) region.room.resize(region.block_count);
  for (ContactBlock& block : region.blocks()) {
    block.contacts.fill(no_index);
    block.read_a = block.read_b = {};
    block.write_a.fill(region.spare_seat);
    block.write_b.fill(region.spare_seat);
    block.point_count = 1;
    block.bounces = false;
  }

  for (std::size_t i = 0; i < region.contacts.size(); ++i) {
    const ContactLink& link = links[region.contacts[i]];
    std::uint32_t& place = places[region.colours[i]][link.count];
    ContactBlock& block = region.room[place / block_lanes];
    const std::size_t lane = place % block_lanes;
    place += stride_of(region.colours[i]);
    block.contacts[lane] = region.contacts[i];
    block.read_a[lane] = place_of(link.a).seat;
    block.read_b[lane] = place_of(link.b).seat;
    block.write_a[lane] = written_seat(place_of(link.a));
    block.write_b[lane] = written_seat(place_of(link.b));
    block.point_count = std::max<std::size_t>(block.point_count, link.count);
    block.bounces = block.bounces || link.restitution > 0;
    colours_in_use_[block.write_a[lane]] = colours_in_use_[block.write_b[lane]] = 0;
  }
}

void Solver::add_joints(Region& region, const Constraints& constraints, float substep) {
  const auto end_of = [&](std::uint32_t mover, const RigidTransform& pose) {
    const std::uint32_t seat = place_of(mover).seat;
    return JointEnd{mover != no_index ? constraints.movers[mover] : Mover{.centre = pose.position}, pose,
                    &motions_[seat], &travels_[seat], &baselines_[seat]};
  };
  region.joints.clear();
  for (const std::uint32_t index : region.joint_links) {
    const JointLink& link = constraints.joints[index];
    region.joints
        .emplace_back(*link.joint, end_of(link.other, link.other_pose), end_of(link.body, link.body_pose), substep)
        .aim();
  }
}

/// What the contacts added to a motion in the last substep is just what their impulses would add again. So they are
/// warm-started here, body by body, and need no pass of their own.
void Solver::accelerate(const Region& region) {
  for (std::size_t seat = region.first_seat; seat < region.spare_seat; ++seat) {
    const Drive& drive = drives_[seat];
    Motion& motion = motions_[seat];
    const Motion free{.linear = (motion.linear + drive.linear) * drive.linear_share,
                      .angular = (motion.angular + drive.angular) * drive.angular_share};
    motion = {.linear = free.linear + (motion.linear - baselines_[seat].linear),
              .angular = free.angular + (motion.angular - baselines_[seat].angular)};
    baselines_[seat] = free;
  }
}

void Solver::advance(const Region& region, float substep) {
  for (std::size_t seat = region.first_seat; seat < region.spare_seat; ++seat) {
    travels_[seat].linear += motions_[seat].linear * substep;
    travels_[seat].angular += motions_[seat].angular * substep;
  }
}

}  // namespace throng::detail::physics
