// What a run prints: a progress bar on a terminal, plain lines in a log, and a closing summary.
#pragma once

#include <chrono>

#include "pipeline/run/run_plan.hpp"

namespace recto {

class RunDisplay final : public RunObserver {
 public:
  // Past a screenful of errors or warnings, the rest can be left to the report.
  enum class Messages { a_screenful, all };

  RunDisplay(bool quiet, Messages messages) : quiet_(quiet), messages_(messages) {}

  void planning(const std::string& doing) override;
  void devices_chosen(const Plan& plan, const Devices& devices) override;

  void item_finished(const PlannedItem& item, const Outcome& outcome) override;
  void progress(const Progress& progress) override;

  void show_worst(const Plan& plan, const Outcomes& outcomes) const;
  void show_not_used(const Plan& plan) const;
  std::size_t hidden_messages() const { return hidden_; }

 private:
  using Clock = std::chrono::steady_clock;

  void show_now_and_then(const std::string& line);
  bool has_room(std::size_t& shown, std::size_t most);

  bool quiet_;
  Messages messages_;
  Clock::time_point started_ = Clock::now();
  double next_line_seconds_ = 0;
  std::size_t errors_ = 0, warnings_ = 0, hidden_ = 0;
};

}  // namespace recto
