#include "pipeline/plan/trace.hpp"

#include <unistd.h>

#include <mutex>
#include <utility>
#include <vector>

#include "host/base/run_state.hpp"
#include "pipeline/json/writer.hpp"

namespace recto {
namespace {

constexpr std::string_view trace_opening = R"({"otherData":{"format":1},"traceEvents":[)";

}  // namespace

struct Timeline {
  struct Event {
    const char* step;
    std::string subject;
    pid_t thread;
    std::chrono::duration<double, std::micro> start, length;
  };

  std::mutex mutex;
  std::chrono::steady_clock::time_point origin = std::chrono::steady_clock::now();
  std::vector<Event> events;
};

void start_trace() { current_run()->timeline = std::make_shared<Timeline>(); }

std::string finish_trace() {
  const std::shared_ptr<Timeline> timeline = std::move(current_run()->timeline);
  std::string text(trace_opening);
  text += '\n';
  text += R"({"name":"process_name","ph":"M","pid":1,"args":{"name":"recto"}})";
  for (const Timeline::Event& event : timeline->events) {
    JsonObject entry;
    entry.add("name", event.step).add("ph", "X").add("pid", 1).add("tid", event.thread);
    entry.add("ts", event.start.count()).add("dur", event.length.count());
    if (!event.subject.empty()) entry.add("args", std::array{std::pair("item", event.subject)});
    text += ",\n" + entry.text();
  }
  return text + "\n]}\n";
}

bool is_trace_or_empty(const File& file) {
  std::string opening(trace_opening.size(), '\0');
  return file.read_at(0, opening.data(), opening.size()) == 0 || opening == trace_opening;
}

TraceSpan::TraceSpan(const char* step, std::string_view subject)
    : range_(step), step_(step), subject_(subject) {}

TraceSpan::~TraceSpan() {
  if (current_run() == nullptr || !current_run()->timeline) return;
  Timeline& timeline = *current_run()->timeline;
  const auto length = std::chrono::steady_clock::now() - started_;
  const std::lock_guard lock(timeline.mutex);
  timeline.events.push_back(
      {step_, std::string(subject_), gettid(), started_ - timeline.origin, length});
}

}  // namespace recto
