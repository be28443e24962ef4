// A parallel job fills a list, a sort follows, and a third job runs over however many elements there turned out to be.
// Nothing waits in between, and the result is the same on any number of threads.
#include <throng/jobs.hpp>

#include <cstdio>
#include <span>

using namespace throng;

int main() {
  Scheduler scheduler;
  List<int> scores({.name = "scores"});
  Cell<int> weighted_total;

  const JobHandle found = scheduler.parallel_for(
      {.name = "find", .count = 1000},
      [](std::size_t index, Appender<int>& out) {
        if (index % 100 == 0) out.push(1000 - static_cast<int>(index));
      },
      appends(scores));

  const JobHandle sorted = schedule_sort(scheduler, {.name = "sort", .after = {found}}, scores);

  const JobHandle summed = scheduler.parallel_for(
      {.name = "sum", .count = length_of(scores), .after = {sorted}},
      [](std::size_t rank, std::span<const int> in, int& total) { total += static_cast<int>(rank) * in[rank]; },
      reads(scores), reduces(weighted_total, 0, [](int a, int b) { return a + b; }));

  summed.complete();
  std::printf("%zu %d %d\n", scores.size(), scores.front(), *weighted_total);  // prints: 10 100 33000
}
