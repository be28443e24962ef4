// A type's identity across files and shared libraries.
#include "types.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

namespace {

struct State {
  int value;
};

TEST(TypeIdentity, TypesInTheAnonymousNamespacesOfTwoFilesAreTwoTypes) {
  throng::Scheduler scheduler({.threads = 1});
  throng::World world(scheduler);
  const throng::Entity entity = world.spawn_many(3, State{7}).front();
  EXPECT_EQ(add_other_files_state(world, entity), 1U);
  EXPECT_EQ(world.get<State>(entity).value, 7);
}

TEST(TypeIdentity, AHostAndAPluginWithHiddenVisibilitySeeTheSameData) {
  throng::Scheduler scheduler({.threads = 1});
  throng::World world(scheduler);
  const throng::Entity entity = world.spawn(Armour{1}, Bounty{2}, State{3});

  void* plugin = dlopen(PLUGIN_PATH, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(plugin, nullptr) << dlerror();
  const auto plugin_main = reinterpret_cast<int (*)(throng::World&, throng::Entity)>(dlsym(plugin, "plugin_main"));
  EXPECT_EQ(plugin_main(world, entity), 0);
  EXPECT_EQ(world.get<Armour>(entity).value, 101);
  EXPECT_EQ(world.get<Bounty>(entity).value, 12);
}

}  // namespace
