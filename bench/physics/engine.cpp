// The work of one step of a scene, which is the same for every engine.
#include "engine.hpp"

#include <throng/core/trig.hpp>

#include <algorithm>

namespace bench::physics {
namespace {

using namespace throng;

/// Steers each character round a circle of radius 1 m, at 3 m/s.
void steer_characters(Engine& engine, const Scene& scene, std::uint32_t step) {
  for (std::uint32_t index = scene.first_target; index < scene.bodies.size(); ++index) {
    const trig::SinCos heading = trig::sin_cos(static_cast<float>(index) + 3 * step_seconds * static_cast<float>(step));
    engine.walk(index, 3.0F * Vec3(heading.cos, 0, heading.sin));
  }
}

template <class Ask>
void answer_queries(const Scene& scene, std::vector<float>& answers, const Ask& ask) {
  answers.resize(scene.queries.size());
  std::ranges::transform(scene.queries, answers.begin(), ask);
}

}  // namespace

void do_work(Engine& engine, const Scene& scene, std::uint32_t step, std::vector<float>& answers) {
  // A prime stride scatters the targets over the level, and visits each only once.
  const auto count = static_cast<std::uint32_t>(scene.bodies.size());
  const std::uint32_t target = scene.first_target + step * 7919 % (count - scene.first_target);
  SceneBody raised = scene.bodies[target];
  raised.pose.position.y += 2;
  switch (scene.work) {
    case Work::step: break;
    case Work::rollback: engine.save_and_restore(); break;
    case Work::replace_static:
      engine.remove_static(target);
      engine.add_static(target, raised);
      break;
    case Work::add_static: engine.add_static(count + step, raised); break;
    case Work::move_static: engine.move_static(target, raised.pose.position); break;
    case Work::remove_static: engine.remove_static(target); break;
    case Work::wake_sleeper: engine.wake(target); break;
    case Work::walk: steer_characters(engine, scene, step); break;
    case Work::rays: answer_queries(scene, answers, [&](const Ray& ray) { return engine.cast_ray(ray); }); break;
    case Work::sweeps: answer_queries(scene, answers, [&](const Ray& ray) { return engine.sweep_sphere(ray); }); break;
    case Work::overlaps:
      answer_queries(scene, answers,
                     [&](const Ray& ray) { return static_cast<float>(engine.count_overlaps(ray.origin)); });
      break;
  }
  if (!is_query(scene.work)) engine.step();
}

}  // namespace bench::physics
