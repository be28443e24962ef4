// What a system can take, besides queries, `Commands&` and `Scheduler&`.
#pragma once

namespace throng {

/// A resource of the world: written as `Res<T>`, or only read as `Res<const T>`. A missing one is misuse.
template <class Resource>
class Res {
 public:
  explicit Res(Resource& resource) : resource_(&resource) {}

  Resource& operator*() const { return *resource_; }
  Resource* operator->() const { return resource_; }

 private:
  Resource* resource_;
};

/// A system's private state, value-initialised on its first run. It lives in the world, under the system's name.
template <class State>
class Local {
 public:
  explicit Local(State& state) : state_(&state) {}

  State& operator*() const { return *state_; }
  State* operator->() const { return state_; }

 private:
  State* state_;
};

}  // namespace throng
