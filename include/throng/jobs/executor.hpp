#pragma once

namespace throng {

/// A request for one of an engine's threads. Calling it runs jobs until there are none, and then returns.
/// It is a C function with its argument, so it also fits task systems that take those.
struct WorkerVisit {
  /// The visit is `function(argument)`.
  void (*function)(void* argument);
  void* argument;

  /// Makes the visit.
  void operator()() const { function(argument); }
};

/// Lets a scheduler borrow an engine's threads instead of starting its own.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Must have `visit` called exactly once, soon, on one of the engine's threads. It may be called from any thread.
  /// No job's completion depends on a visit starting, but the scheduler's destructor waits for them all.
  virtual void submit(WorkerVisit visit) = 0;
};

}  // namespace throng
