#include "pipeline/run/flight.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <utility>

#include "host/base/stop.hpp"
#include "pipeline/plan/version.hpp"
#include "pipeline/preview/preview.hpp"

namespace recto {

Flight::Flight(std::size_t index, PlannedItem item, Resources resources)
    : index_(index),
      item_(std::move(item)),
      resources_(std::move(resources)),
      findings_(item_.findings),
      record_{
          .item = item_.name, .fingerprint = item_.fingerprint.value(), .program = source_hash()} {}

void Flight::step(const std::function<void(Work&)>& action) {
  if (status_ != Status::done) return;
  try {
    throw_if_stopped();
    if (!work_) work_ = item_.start();
    action(*work_);
  } catch (const Stopped&) {
    status_ = Status::pending;
  } catch (const DiskFull&) {
    status_ = Status::pending;
    disk_full_ = std::current_exception();
    stop_this_run();
  } catch (const std::bad_alloc&) {
    status_ = Status::failed;
    reason_ = "the machine ran out of memory\n  Run again with a lower --memory.";
  } catch (const std::exception& error) {
    status_ = Status::failed;
    reason_ = error.what();
  }
}

void Flight::read(InputHashes& inputs) {
  step([&](Work& work) {
    record_.inputs = inputs.describe(item_.fingerprint.files());
    work.read(*this);
  });
}

void Flight::produce_with_retries(Backend& cpu) {
  step([&](Work& work) {
    Findings before = findings_;
    const CodecCounts prepared = codecs_;
    for (const char* next_try : {"in smaller tiles", "on the CPU"}) {
      try {
        return work.produce(*this, *card()->backend);
      } catch (const DeviceError& error) {
        before.warnings.push_back(fmt::format("{}; tried again {}", error.what(), next_try));
        findings_ = before;
        codecs_ = prepared;
        ++failed_tries_;
      }
    }
    work.produce(*this, cpu);
  });
}

CardCodecs* Flight::card_codecs() const {
  return card() != nullptr && failed_tries_ == 0 ? card()->codecs.get() : nullptr;
}

void Flight::land() {
  work_.reset();
  resources_.lease.reset();
  if (status_ != Status::pending) set_progress(1);
  if (status_ == Status::done) return;
  for (const OutputRecord& output : record_.outputs) {
    std::error_code ignored;
    std::filesystem::remove(resources_.staging / output.staged_as, ignored);
  }
  record_.outputs.clear();
}

Outcome Flight::outcome() const {
  Outcome outcome{status_, reason_};
  for (const OutputRecord& output : record_.outputs) {
    if (!is_preview(output.path)) outcome.outputs.push_back(output.path);
  }
  if (findings_ != item_.findings) outcome.findings = findings_;
  if (status_ == Status::done) outcome.codecs = codecs_;
  return outcome;
}

std::filesystem::path Flight::stage(const std::string& output) {
  auto found = std::ranges::find(record_.outputs, output, &OutputRecord::path);
  if (found == record_.outputs.end()) {
    const std::string name = fmt::format("{}-{}.part", index_, record_.outputs.size());
    found = record_.outputs.insert(found, {.path = output, .staged_as = name});
  }
  return resources_.staging / found->staged_as;
}

void Flight::set_progress(double share) {
  if (resources_.seconds_done == nullptr) return;
  *resources_.seconds_done += (share - share_done_.exchange(share)) * item_.cost.core_seconds;
}

}  // namespace recto
