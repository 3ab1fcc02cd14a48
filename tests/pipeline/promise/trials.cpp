#include "tests/pipeline/promise/trials.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "host/base/file.hpp"
#include "host/geometry/statistics.hpp"
#include "pipeline/json/json.hpp"
#include "tests/support/process.hpp"

namespace recto::test {
namespace {

namespace fs = std::filesystem;

constexpr double promised_factor = 3;

struct Counts {
  int failed = 0, warned = 0, kept = 0, broken = 0;
  std::vector<double> ratios;      // Of the true error to the stated one, in quiet jobs.
  std::vector<double> inflations;  // The stated error over the larger of the true and the marks'.
  std::string alarms;
};

std::string keep_folder(const TempFolder& folder, const std::string& name) {
  const fs::path kept = program_path("promise") / name;
  fs::remove_all(kept);
  fs::create_directories(kept);
  fs::copy(folder.path(), kept, fs::copy_options::recursive);
  return kept / "job.toml";
}

void run_trial(const Trial& trial, const TempFolder& folder, const std::string& name, Input input,
               Counts& counts) {
  const Ended ended = run_recto({"run", folder.write("job.toml", trial.job), "--device", "cpu"});
  ASSERT_LE(ended.status, 1) << keep_folder(folder, name) << '\n' << ended.messages;
  const Json report = Json::parse(read_file(folder / "out/report.json"));
  const Json& items = report.at("items");
  const auto item = std::find_if(items.begin(), items.end(),
                                 [&](const Json& one) { return one.at("name") == trial.item; });
  ASSERT_TRUE(item != items.end()) << keep_folder(folder, name) << '\n' << ended.messages;

  const bool has_failed = item->at("status") == "failed";
  const Json warnings = item->value("warnings", Json::array());
  if (has_failed || !warnings.empty()) {
    ++(has_failed ? counts.failed : counts.warned);
    if (input == Input::flawed) return;
    counts.alarms += fmt::format("{}: {}\n", keep_folder(folder, name),
                                 (has_failed ? item->at("reason") : warnings).dump());
    return;
  }
  const double error = trial.true_error(folder / "out"), stated = item->value("error_units", 0.0);
  if (stated > 0 && std::isfinite(error)) {
    counts.ratios.push_back(error / stated);
    counts.inflations.push_back(stated / std::max(error, trial.mark_noise));
  }
  const bool is_kept = error <= promised_factor * stated;
  ++(is_kept ? counts.kept : counts.broken);
  EXPECT_TRUE(is_kept) << fmt::format("{}: {} is {:.1f} mm off, states {:.1f} mm and does not warn",
                                      keep_folder(folder, name), trial.item, 1e3 * error,
                                      1e3 * stated);
}

}  // namespace

double Dice::between(double low, double high) {
  return std::lerp(low, high, double(engine_() >> 11) * 0x1p-53);
}

int Dice::whole(int lowest, int highest) { return lowest + int(between(0, highest - lowest + 1)); }

double Dice::either_sign(double low, double high) {
  const double size = between(low, high);
  return toss() ? size : -size;
}

double Dice::normal(double sigma) {
  const double radius = sigma * std::sqrt(-2 * std::log(1 - between(0, 1)));
  return radius * std::cos(between(0, 2 * std::numbers::pi));
}

void try_promise(Input input, int count,
                 const std::function<Trial(Dice&, const TempFolder&)>& draw) {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const std::string kind = fmt::format("{}.{}", test.test_suite_name(), test.name());
  // --gtest_random_seed draws other jobs.
  std::seed_seq name_seed(kind.begin(), kind.end());
  const std::uint64_t first_seed =
      std::mt19937_64(name_seed)() + 1000ULL * GTEST_FLAG_GET(random_seed);
  Counts counts;
  for (int index = 0; index < count; ++index) {
    Dice dice(first_seed + index);
    const TempFolder folder;
    run_trial(draw(dice, folder), folder, fmt::format("{}-{}", kind, index), input, counts);
  }
  const double median = counts.ratios.empty() ? NAN : lower_median(counts.ratios);
  fmt::print(
      "{:<48} {:2} failed {:2} warned {:2} kept {:2} broken   true/stated: median {:.2f}, "
      "largest {:.2f}\n",
      kind, counts.failed, counts.warned, counts.kept, counts.broken, median,
      counts.ratios.empty() ? NAN : std::ranges::max(counts.ratios));
  if (input == Input::flawed) return;
  EXPECT_LE(10 * (counts.failed + counts.warned), count) << counts.alarms;
  ASSERT_FALSE(counts.inflations.empty());
  EXPECT_LT(lower_median(counts.inflations), 2);
}

}  // namespace recto::test
