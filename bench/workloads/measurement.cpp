#include "bench/workloads/measurement.hpp"

#include <algorithm>
#include <chrono>

#include "host/base/error.hpp"
#include "host/base/stop.hpp"

namespace recto {

Timed by_the_clock(std::function<void()> work) {
  return [work = std::move(work)] {
    const auto started = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  };
}

Measurement measure(Measurement row, double amount, int runs, const Timed& run) {
  std::vector<double> rates(runs);
  for (double& rate : rates) {
    throw_if_stopped();
    rate = amount / run();
  }
  std::ranges::sort(rates);
  row.rate = rates[rates.size() / 2];
  row.spread = (rates.back() - rates.front()) / row.rate;
  return row;
}

void Scoreboard::add(Measurement row, const std::string& ceiling, double ceiling_units) {
  if (const auto bound = std::ranges::find(rows_, ceiling, &Measurement::id);
      bound != rows_.end()) {
    row.ceiling = ceiling;
    row.share = row.rate * ceiling_units / bound->rate;
  }
  show_(rows_.emplace_back(std::move(row)));
}

bool Scoreboard::has(const std::string& id) const {
  return std::ranges::count(rows_, id, &Measurement::id) > 0;
}

void require_right(bool is_right, const Measurement& row) {
  if (is_right) return;
  throw Error("\"" + row.name + "\" gave a wrong result", "Run `recto doctor`.");
}

}  // namespace recto
