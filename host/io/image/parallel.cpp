#include "host/io/image/parallel.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "host/base/stop.hpp"

namespace recto {

void encode_in_order(int count, const std::function<std::string(int)>& encode,
                     const std::function<void(const std::string&)>& store) {
  int next = 0;
  const auto number = [&](tbb::flow_control& control) {
    throw_if_stopped();
    if (next == count) control.stop();
    return next++;
  };
  const auto stages = tbb::make_filter<void, int>(tbb::filter_mode::serial_in_order, number) &
                      tbb::make_filter<int, std::string>(tbb::filter_mode::parallel, encode) &
                      tbb::make_filter<std::string, void>(tbb::filter_mode::serial_in_order, store);
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_pipeline(2 * tbb::this_task_arena::max_concurrency(), stages, context);
  });
}

}  // namespace recto
