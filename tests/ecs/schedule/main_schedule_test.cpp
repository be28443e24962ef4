// What belongs to the simulation, in a world whose ticks are the runs of one schedule.
#include "ecs/internal/main_schedule.hpp"

#include <throng/ecs.hpp>

#include "ecs/components.hpp"
#include "ecs/internal/world_access.hpp"

#include <gmock/gmock.h>

namespace throng::test::main_schedule {

using MainScheduleTest = WorldTest;

TEST_F(MainScheduleTest, AListenerChangesNoHashEvenWithoutOne) {
  World unheard(scheduler);
  Schedule listening;
  listening.add("listen", [](Events<Number> /*numbers*/) {});
  listening.run(world, 1);
  Schedule().run(unheard, 1);
  for (World* each : {&world, &unheard}) each->send(Number{1});
  EXPECT_EQ(world.hash(), unheard.hash());
  world.send(Number{2});
  EXPECT_NE(world.hash(), unheard.hash());
}

TEST_F(MainScheduleTest, TheSimulationIsWhatCanChangeTheWorld) {
  const auto always = [] { return true; };
  Schedule game;
  game.add("commands", [](Commands& /*commands*/) {}).add("resource", [](Res<Other> /*other*/) {});
  game.add_group("steps", {.fixed_step = 1}).add_group("inner").add_each("walk", [](Number& /*number*/) {});
  game.add_group("stats", {.fixed_step = 1}).add("watch", [](Query<const Number> /*all*/, Local<int> /*count*/) {});
  game.run_if("steps", always).run_if("stats", always);
  {
    const detail::MainSchedule main(world, game);
    for (const char* name : {"commands", "resource", "steps", "inner", "walk", "steps (condition 1)"})
      EXPECT_TRUE(detail::is_simulation_system(world, name)) << name;
    for (const char* name : {"stats", "watch", "stats (condition 1)", "of another schedule"})
      EXPECT_FALSE(detail::is_simulation_system(world, name)) << name;
  }
  EXPECT_TRUE(detail::is_simulation_system(world, "watch"));
}

TEST_F(MainScheduleTest, AnotherSchedulesRunIsNoTick) {
  const Schedule game;
  std::vector<float> deltas;
  Schedule menu;
  menu.add("show", unchecked([&](Res<const Time> time) { deltas.push_back(time->delta); }));
  {
    const detail::MainSchedule main(world, game);
    game.run(world, 1);
    world.send(Number{1});
    const std::uint64_t hash = world.hash();
    for (int run = 0; run < 3; ++run) menu.run(world, 0.5F);
    EXPECT_EQ(world.hash(), hash);
    EXPECT_THAT(deltas, testing::ElementsAre(0.5F, 0.5F, 0.5F));
  }
  menu.run(world, 0.5F);
  EXPECT_EQ(world.resource<Time>().tick, 2U);
}

TEST_F(MainScheduleTest, ALoadKeepsNoEventsForASystemThatItLacks) {
  Schedule game;
  game.add("kept", [](Events<Number> /*numbers*/) {});
  const detail::MainSchedule main(world, game);
  detail::DetachedWorld loaded;
  for (const char* name : {"kept", "foreign"}) std::ignore = loaded.events.of(detail::type_of<Number>()).reader(name);

  const detail::WorldAccess access(world);
  access.replace_state(loaded, {[](const detail::TypeInfo& /*type*/) { return true; }});
  EXPECT_THAT(access.events().find(detail::type_of<Number>())->readers(), testing::ElementsAre(testing::Key("kept")));
}

}  // namespace throng::test::main_schedule
