#include "pipeline/run/flow_graph.hpp"

#include <tbb/flow_graph.h>

#include <algorithm>
#include <map>
#include <thread>

#include "host/base/run_state.hpp"
#include "host/base/stop.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/run/blocking_threads.hpp"
#include "pipeline/run/gpu_use.hpp"

namespace recto {
namespace {

namespace flow = tbb::flow;

using Message = std::shared_ptr<Flight>;
using HandOff = flow::async_node<Message, Message>;

// A node whose body runs on one of the threads that `threads_for` names.
HandOff hand_off(flow::graph& graph, std::function<BlockingThreads&(const Flight&)> threads_for,
                 std::function<void(Flight&)> body) {
  return {graph, flow::unlimited,
          [threads_for = std::move(threads_for), body = std::move(body)](
              const Message& flight, HandOff::gateway_type& gateway) {
            // Without the reservation the graph would look idle, and return early.
            gateway.reserve_wait();
            threads_for(*flight).post([&gateway, body, flight] {
              body(*flight);
              gateway.try_put(flight);
              gateway.release_wait();
            });
          }};
}

void admit_all(const GraphSetup& setup, std::span<const std::size_t> items, Admission& admission,
               HandOff& first_node) try {
  for (const std::size_t index : items) {
    const PlannedItem item = setup.plan.items[index];
    const std::uint64_t bytes = std::min(item.cost.peak_bytes, setup.memory_bytes);
    Admission::Lease lease = admission.admit(bytes);
    if (is_stopped()) return;
    first_node.try_put(std::make_shared<Flight>(
        index, item,
        Flight::Resources{setup.output, setup.staging, bytes, std::move(lease), &setup.seconds_done,
                          card_for(setup.devices, item)}));
  }
} catch (const Stopped&) {
  // The run ends once those in flight have landed.
}

void run_step(Flight& flight, const char* name, const std::function<void(Work&)>& action) {
  const TraceSpan span(name, flight.name());
  flight.step(action);
}

}  // namespace

void run_flow_graph(const GraphSetup& setup, std::span<const std::size_t> items) {
  Devices& devices = setup.devices;
  flow::graph graph;
  // One item for each thread that computes, and as many again being read or finished.
  int most_items = 2 * devices.threads;
  std::uint64_t memory_bytes = setup.memory_bytes;
  for (const Card& card : devices.cards) {
    most_items += card.threads;
    memory_bytes -= std::min(card.host_bytes, memory_bytes);
  }
  for (const std::size_t index : items) {
    memory_bytes =
        std::clamp(setup.plan.items.brief(index).cost.peak_bytes, memory_bytes, setup.memory_bytes);
  }
  Admission admission(memory_bytes, most_items);
  BlockingThreads disk_threads(std::clamp(devices.threads, 2, 8));
  std::map<const Card*, BlockingThreads> device_threads;
  for (const Card& card : devices.cards) device_threads.try_emplace(&card, card.threads);
  const auto on_disk = [&](const Flight&) -> BlockingThreads& { return disk_threads; };
  const auto on_card = [&](const Flight& flight) -> BlockingThreads& {
    return device_threads.at(flight.card());
  };

  HandOff read = hand_off(graph, on_disk, [&](Flight& flight) {
    const TraceSpan span("read", flight.name());
    flight.read(setup.inputs);
  });
  const auto prepare = [](const Message& flight) {
    run_step(*flight, "prepare", [&](Work& work) { work.prepare(*flight); });
    return flight;
  };
  // In one node, so that what was decoded is used before another photo is.
  flow::function_node<Message, Message> make_on_cpu(
      graph, flow::unlimited, [&](const Message& flight) {
        prepare(flight);
        run_step(*flight, "produce", [&](Work& work) { work.produce(*flight, *devices.cpu); });
        return flight;
      });
  flow::function_node<Message, Message> prepare_for_gpu(graph, flow::unlimited, prepare);
  HandOff produce_on_gpu = hand_off(graph, on_card, [&](Flight& flight) {
    const TraceSpan span("produce", flight.name());
    flight.produce_with_retries(*devices.cpu);
  });
  HandOff finish = hand_off(graph, on_disk, [&](Flight& flight) {
    const TraceSpan span("finish", flight.name());
    setup.finish(flight);
  });

  flow::function_node<Message, flow::continue_msg, flow::lightweight> route(
      graph, flow::unlimited, [&](const Message& flight) {
        (flight->card() == nullptr ? make_on_cpu : prepare_for_gpu).try_put(flight);
      });

  flow::make_edge(read, route);
  flow::make_edge(make_on_cpu, finish);
  flow::make_edge(prepare_for_gpu, produce_on_gpu);
  flow::make_edge(produce_on_gpu, finish);

  // Admission blocks, so it has its own thread, and this one works in the graph.
  graph.reserve_wait();
  const std::jthread admitter = start_thread([&](const std::stop_token&) {
    admit_all(setup, items, admission, read);
    graph.release_wait();
  });
  graph.wait_for_all();
}

}  // namespace recto
