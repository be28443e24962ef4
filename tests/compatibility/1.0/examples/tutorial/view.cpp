#include <throng/gl.hpp>

#include "storm.hpp"

#include <cstdio>

int fail(const Error& error) {
  std::fprintf(stderr, "%s\n", error.message.c_str());
  return 1;
}

// In a window, or with a file's name, to that file after four seconds of the storm.
int main(int argc, char** argv) {
  Result<GlScreen> screen = argc > 1 ? GlScreen::headless() : GlScreen::window({.title = "Storm"});
  if (!screen) return fail(screen.error());

  Scheduler scheduler;
  World world(scheduler);
  start_storm(world);
  const Schedule tick = storm_schedule();

  Stage stage(world);
  stage.add<&Position::value, &Bullet::velocity>(
      {.model = {.size = {0.2F, 0.2F, 1}}, .material = {.colour = {255, 190, 70}, .unlit = true}});
  stage.add<&Position::value, With<Enemy>>(
      {.model = {.shape = BuiltInShape::capsule, .size = {1.5F, 4, 1.5F}}, .material = {.colour = {70, 220, 240}}});
  stage.set_lighting({.sky = {10, 12, 30}, .horizon = {36, 34, 60}});
  const Camera camera{.eye = {0, 90, 150}, .target = {0, 0, 20}};

  for (int count = 0; argc > 1 && count < 240; ++count) tick.run(world, 1.0F / 60);
  while (screen->stays_open()) {
    tick.run(world, 1.0F / 60);
    const Result<DrawStats> drawn = screen->draw(stage.gather(screen->fit(camera)));
    if (!drawn) return fail(drawn.error());
    if (argc > 1) return screen->picture().save_png(argv[1]) ? 0 : 1;
    screen->present();
  }
}
