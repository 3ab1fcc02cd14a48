#include "host/io/in_order.hpp"

#include <tbb/parallel_pipeline.h>

#include <exception>

#include "host/base/parallel.hpp"
#include "host/base/run_together.hpp"
#include "host/base/stop.hpp"

namespace recto {

void work_in_order(int most_alive, const std::function<PieceWork()>& next) {
  const auto start = [&](tbb::flow_control& flow) {
    throw_if_stopped();
    PieceWork work = next();
    if (!work) flow.stop();
    return work;
  };
  const auto run = [](const PieceWork& work) -> Delivery {
    try {
      return work();
    } catch (...) {
      return [failure = std::current_exception()] { std::rethrow_exception(failure); };
    }
  };
  const auto deliver = [](const Delivery& delivery) { delivery(); };
  using enum tbb::filter_mode;
  const auto stages = tbb::make_filter<void, PieceWork>(serial_in_order, start) &
                      tbb::make_filter<PieceWork, Delivery>(parallel, run) &
                      tbb::make_filter<Delivery, void>(serial_in_order, deliver);
  tbb::task_group_context context(tbb::task_group_context::isolated);
  run_isolated([&] { tbb::parallel_pipeline(most_alive, stages, context); });
}

void encode_in_order(std::int64_t count, const std::function<std::string(std::int64_t)>& encode,
                     const std::function<void(const std::string&)>& store) {
  std::int64_t next = 0;
  work_in_order(2 * available_threads(), [&]() -> PieceWork {
    if (next >= count) return {};
    return [&, index = next++]() -> Delivery {
      return [&store, bytes = encode(index)] { store(bytes); };
    };
  });
}

}  // namespace recto
