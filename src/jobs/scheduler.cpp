#include <throng/jobs/scheduler.hpp>

#include "core/misuse.hpp"
#include "jobs/job_graph.hpp"
#include "jobs/platform.hpp"
#include "jobs/scope.hpp"
#include "jobs/worker_pool.hpp"

#include <algorithm>
#include <vector>

namespace throng {
namespace detail {

/// Joins the graph, which says when a job may run, to the pool, which runs it.
class SchedulerCore {
 public:
  SchedulerCore(std::size_t threads, Tracer* tracer) : graph_(*this, &finish), pool_(threads - 1, tracer) {}

  WorkerPool& pool() { return pool_; }

  JobHandle enqueue(const JobDescriptor& descriptor) {
    const JobGraph::Added added = graph_.add(descriptor);
    if (added.ready != nullptr) pool_.push(*added.ready);
    return added.handle;
  }

  void complete(JobHandle handle) {
    if (JobScope::current() != nullptr) graph_.check_wait_inside_job(handle);
    wait_and_retire(handle);
  }

  /// The jobs that are left may schedule more.
  void complete_all() {
    for (std::vector<JobHandle> left = graph_.live_jobs(); !left.empty(); left = graph_.live_jobs()) {
      for (const JobHandle handle : left) wait_and_retire(handle);
    }
  }

 private:
  void wait_and_retire(JobHandle handle) {
    pool_.work_until([handle] { return JobGraph::finished(handle); });
    graph_.retire(handle);
  }

  /// Starts the jobs that were waiting only for this one. One of them is returned, to run next on this thread.
  static Task* finish(Task& task) {
    auto& job = static_cast<Job&>(task);
    if (job.payload_type != nullptr) job.payload_type->destroy(job.context);

    // From the exchange on, the record may be retired and reused; so may a successor's, once it is counted down.
    WorkerPool& pool = job.scheduler->pool_;
    Job* next = nullptr;
    for (const Edge* edge = job.successors.exchange(job.finished_mark()); edge != nullptr;) {
      Job& later = *std::exchange(edge, edge->next_successor)->later;
      if (later.unfinished_dependencies.fetch_sub(1, std::memory_order_acq_rel) != 1) continue;
      if (next != nullptr) pool.push(*next);
      next = &later;
    }
    pool.wake_waiters();
    return next;
  }

  JobGraph graph_;
  WorkerPool pool_;
};

}  // namespace detail

namespace {

std::size_t thread_count(const SchedulerOptions& options) {
  if (options.threads > max_threads) {
    detail::misuse("a scheduler cannot have {} threads. Ask for at most {}, or 0 for one on each CPU.", options.threads,
                   max_threads);
  }
  return options.threads != 0 ? options.threads : std::min(detail::usable_cpus(), max_threads);
}

}  // namespace

Scheduler::Scheduler(const SchedulerOptions& options)
    : core_(std::make_unique<detail::SchedulerCore>(thread_count(options), options.tracer)) {}

Scheduler::~Scheduler() { core_->complete_all(); }

std::size_t Scheduler::threads() const { return core_->pool().workers() + 1; }

Tracer* Scheduler::tracer() const { return core_->pool().tracer(); }

JobHandle Scheduler::combine(const Dependencies& jobs) {
  return enqueue({.name = "combine", .count = 0, .after = jobs.handles()});
}

JobHandle Scheduler::enqueue(const detail::JobDescriptor& job) { return core_->enqueue(job); }

void Scheduler::run_loop(const LoopOptions& options, detail::RunBatch run, void* context) {
  if (options.count == 0) return;
  detail::Task loop;
  loop.run = run;
  loop.context = context;
  loop.name = options.name;
  loop.divide(options.count, options.batch);
  core_->pool().run_loop(loop);
}

void JobHandle::complete() const {
  if (detail::SchedulerCore* scheduler = detail::JobGraph::scheduler_of(*this)) scheduler->complete(*this);
}

bool JobHandle::is_complete() const {
  detail::SchedulerCore* scheduler = detail::JobGraph::scheduler_of(*this);
  if (scheduler == nullptr) return true;
  if (scheduler->pool().workers() == 0) scheduler->pool().run_ready();
  return detail::JobGraph::finished(*this);
}

}  // namespace throng
