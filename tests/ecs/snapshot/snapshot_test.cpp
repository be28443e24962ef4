// Taking and restoring snapshots: chunk sharing, the lifetime of values, and misuse.
#include <throng/ecs.hpp>

#include "ecs/components.hpp"
#include "ecs/world_state.hpp"
#include "support/counted.hpp"
#include "support/misuse.hpp"

#include <array>
#include <memory>
#include <thread>

namespace throng::test {
namespace {

using SnapshotTest = WorldTest;

TEST_F(SnapshotTest, ATypeFirstSeenInTheUndonePastChangesNothing) {
  const auto begin = [](World& one) { return to_vector(one.spawn_many(300, Number{1})); };
  const auto go_on = [](World& one) {
    one.destroy(one.query<Number>().entities()[7]);
    one.spawn(Number{2}, Other{});
    one.spawn(Number{3}, Text{});
    one.spawn(Number{4}, Tag{});
  };
  World straight(scheduler);
  begin(straight);
  go_on(straight);

  const std::vector<Entity> first = begin(world);
  const Snapshot saved = world.snapshot();
  const Entity undone = world.spawn(Number{}, Tag{});
  world.spawn(Number{}, Text{});
  world.spawn(Number{}, Lamp{});
  world.destroy(std::span(first).subspan(100, 150));
  world.restore(saved);
  EXPECT_FALSE(world.alive(undone));
  go_on(world);

  EXPECT_EQ(world.query<Number>().entities(), straight.query<Number>().entities());
  EXPECT_EQ(world.hash(), straight.hash());
}

TEST_F(SnapshotTest, ChunksAreStillSharedAfterTheRestoredSnapshotIsDropped) {
  const std::vector<Entity> all = to_vector(world.spawn_many(10 * chunk_rows, Number{}));
  Snapshot older = world.snapshot();
  world.get<Number>(all[0]).value = 1;
  const Snapshot newer = world.snapshot();
  world.restore(older);
  older = {};
  const Snapshot again = world.snapshot();
  EXPECT_EQ(again.copied_bytes(), chunk_rows * sizeof(int));
  for (const auto& [snapshot, value] : {std::pair(newer, 1), {again, 0}}) {
    world.restore(snapshot);
    EXPECT_EQ(world.get<const Number>(all[0]).value, value);
  }
}

TEST_F(SnapshotTest, OnlyTheChunksThatChangedAreCopied) {
  const std::vector<Entity> all = to_vector(world.spawn_many(10 * chunk_rows, Number{}, Other{}));
  const Snapshot first = world.snapshot();
  EXPECT_EQ(first.copied_bytes(), all.size() * (sizeof(Entity) + 2 * sizeof(int)));

  world.query<const Number>().each([](const Number&) {});
  EXPECT_EQ(world.get<const Other>(all[0]).value, 0);
  const Snapshot second = world.snapshot();
  EXPECT_EQ(second.copied_bytes(), 0U);

  world.get<Number>(all[500]).value = 1;
  const Snapshot third = world.snapshot();
  EXPECT_EQ(third.copied_bytes(), chunk_rows * sizeof(int));

  // Two futures write the same chunk.
  world.restore(first);
  world.get<Number>(all[500]).value = 2;
  const Snapshot fourth = world.snapshot();
  EXPECT_EQ(fourth.copied_bytes(), chunk_rows * sizeof(int));
  for (const auto& [snapshot, value] : {std::pair(third, 1), {fourth, 2}, {second, 0}}) {
    world.restore(snapshot);
    EXPECT_EQ(world.get<const Number>(all[500]).value, value);
  }
}

TEST_F(SnapshotTest, ResourcesComeBackAtTheirAddresses) {
  const Text* address = &world.set_resource(Text{"before"});
  world.set_resource(Number{1});
  const Snapshot saved = world.snapshot();
  world.resource<Text>().value = std::string(100, 'x');
  world.remove_resource<Number>();
  world.set_resource(Other{});
  world.restore(saved);
  EXPECT_EQ(address->value, "before");
  EXPECT_EQ(world.resource<Number>().value, 1);
  EXPECT_EQ(world.try_resource<Other>(), nullptr);
}

TEST_F(SnapshotTest, ConstructionsAndDestructionsBalanceEvenAfterTheWorldIsGone) {
  std::atomic<int> live = 0;
  Snapshot late;
  {
    World own(scheduler);
    const std::vector<Entity> all = to_vector(own.spawn_many(300, Counted(live)));
    own.set_resource(Counted(live));
    own.send(Counted(live));
    Snapshot early = own.snapshot();
    EXPECT_EQ(live, 2 * 302);
    own.destroy(std::span(all).first(200));
    late = own.snapshot();
    own.restore(early);
    own.query<const Counted>().each([](const Counted& counted) { EXPECT_TRUE(counted.intact()); });
    const std::jthread elsewhere([dropped = std::move(early)]() mutable { dropped = {}; });
    own.restore(late);
    static_cast<void>(own.snapshot());
  }
  EXPECT_EQ(live, 102);
  late = {};
  EXPECT_EQ(live, 0);
}

TEST_F(SnapshotTest, AlignedAndLargeComponentsAreCopiedInAlignment) {
  struct alignas(256) Aligned {
    explicit Aligned(int number) : value(number) {}
    Aligned(const Aligned& other) : value(other.value) { EXPECT_EQ(reinterpret_cast<std::uintptr_t>(this) % 256, 0U); }
    int value;
  };
  using Large = std::array<char, 25'000>;
  const Entity entity = world.spawn_many(130, char{1}, Aligned(2), Large{3}).back();
  const Snapshot saved = world.snapshot();
  world.destroy(world.query<>());
  world.shrink_to_fit();
  world.restore(saved);
  EXPECT_EQ(world.get<char>(entity) + world.get<Aligned>(entity).value + world.get<Large>(entity)[0], 6);
}

TEST_F(SnapshotTest, ARetiredSlotComesBackAndGoesAgain) {
  detail::WorldState::of(world).storage.entities().start_generations_at(detail::last_generation);
  const Entity last = world.spawn(Number{1});
  const Snapshot living = world.snapshot();
  world.destroy(last);
  const Snapshot retired = world.snapshot();
  world.restore(living);
  EXPECT_TRUE(world.alive(last));
  world.restore(retired);
  EXPECT_FALSE(world.alive(last));
  EXPECT_EQ(world.entity_count(), 0U);
  EXPECT_NE(world.spawn().index(), last.index());
}

struct Rebuilt {
  std::unique_ptr<int> index;
};
THRONG_DESCRIBE_DERIVED(Rebuilt, "test.Rebuilt");

TEST_F(SnapshotTest, ADerivedResourceThatCannotBeCopiedComesBackEmpty) {
  world.set_resource(Rebuilt{std::make_unique<int>(1)});
  world.restore(world.snapshot());
  EXPECT_EQ(world.resource<Rebuilt>().index, nullptr);
}

struct Kept {
  void on_restore() const { ++*restores; }

  std::unique_ptr<int> restores = std::make_unique<int>(0);
};
THRONG_DESCRIBE_DERIVED(Kept, "test.Kept");

TEST_F(SnapshotTest, ADerivedResourceWithAHookSurvivesUnlessTheSnapshotLacksIt) {
  const Snapshot without = world.snapshot();
  world.set_resource(Kept{});
  const Snapshot with = world.snapshot();
  world.restore(with);
  world.restore(with);
  EXPECT_EQ(*world.resource<Kept>().restores, 2);
  world.restore(without);
  EXPECT_EQ(world.try_resource<Kept>(), nullptr);
  world.restore(with);
  EXPECT_EQ(*world.resource<Kept>().restores, 0);
}

struct Socket {
  std::unique_ptr<int> handle;
};

TEST_F(SnapshotTest, WhatCannotBeCopiedIsNamed) {
  const auto expect_refusal = [&](const std::function<void()>& add) {
    const Snapshot clean = world.snapshot();
    add();
    EXPECT_TRUE(reports([&] { static_cast<void>(world.snapshot()); }, {"throng::test::Socket", "copy constructor"}));
    world.restore(clean);
  };
  Schedule schedule;
  schedule.add("holder", [](Local<Socket>) {});
  expect_refusal([&] { world.spawn(Socket{}); });
  expect_refusal([&] { world.set_resource(Socket{}); });
  expect_refusal([&] { world.send(Socket{}); });
  expect_refusal([&] { schedule.run(world, 1); });
  EXPECT_TRUE(world.snapshot());
}

TEST_F(SnapshotTest, MisuseSaysHowToFixIt) {
  const Snapshot saved = world.snapshot();
  world.spawn(Number{});
  EXPECT_TRUE(reports([&] { world.restore({}); }, {"empty Snapshot", "World::snapshot()"}));
  EXPECT_TRUE(reports([&] { World(scheduler).restore(saved); }, {"another world", "the world that took it"}));
  EXPECT_TRUE(reports([&] { world.query<Number>().each([&](Number&) { world.restore(saved); }); },
                      {"cannot restore", "after the loop"}));
}

}  // namespace
}  // namespace throng::test
