#include "host/markers/misfit/reading_search.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace recto {
namespace {

std::vector<VideoLayout> other_layouts(const VideoLayout& given, const Camera& camera,
                                       bool is_labelled) {
  std::vector<VideoLayout> layouts = turned_layouts(given);
  std::vector<double> scales{0.25, 1 / 3.0, 0.5, 1, 2, 3, 4};
  // A mild scale looks much like a crop, and labelled views are better asked for the best of each.
  if (!is_labelled) scales.insert(scales.end(), {2 / 3.0, 0.75, 0.8, 1.25, 4 / 3.0, 1.5});
  for (const double scale : scales) {
    if (scale != given.pixel_scale) layouts.emplace_back(given).pixel_scale = scale;
  }
  if (camera.width_px == 0 && given.crop_size_px[0] == 0) {
    std::erase_if(layouts, [](const VideoLayout& layout) { return layout.needs_size(); });
  }
  return layouts;
}

bool lies_in_first_pixels(const CameraViews& views) {
  for (std::size_t anchor = 0; anchor < views.footage().anchors.size(); ++anchor) {
    for (const ViewRay& ray : views.at_anchor(anchor)) {
      if (std::max(ray.x_px, ray.y_px) > 2) return false;
    }
  }
  return true;
}

// A few anchors of the finding half, with few enough dots to try every reading on.
Footage thinned_footage(const Footage& footage) {
  constexpr double wanted_dots = 120, fewest_anchors = 6, most_anchors = 40;
  std::map<std::pair<int, std::int64_t>, std::vector<MarkedDot>> kept;
  double dots = 1;
  const std::int64_t middle = footage.anchors[footage.anchors.size() / 2];
  for (int camera = 0; camera < std::ssize(footage.cameras); ++camera) {
    dots = std::max(dots, double(footage.dots_at(camera, middle).size()));
  }
  const double wanted = std::clamp(wanted_dots / dots, fewest_anchors, most_anchors);
  const std::size_t stride = 2 * std::size_t(double(footage.anchors.size()) / (2 * wanted) + 1);
  Footage thinned = footage;
  thinned.anchors.clear();
  for (std::size_t anchor = 0; anchor < footage.anchors.size(); anchor += stride) {
    const std::int64_t frame = thinned.anchors.emplace_back(footage.anchors[anchor]);
    for (int camera = 0; camera < std::ssize(footage.cameras); ++camera) {
      kept[{camera, frame}] = footage.dots_at(camera, frame);
    }
  }
  thinned.dots_at = [dots_of = std::move(kept)](int camera, std::int64_t frame) {
    return dots_of.at({camera, frame});
  };
  return thinned;
}

// Starts from the readings that suit one pair best, and adds one camera after another.
class ReadingSearch {
 public:
  ReadingSearch(const Footage& footage, const Rig& rig, const CameraPairs& pairs,
                std::span<const int> suspects)
      : footage_(thinned_footage(footage)), pairs_(pairs), options_(footage.cameras.size()) {
    for (int camera = 0; camera < std::ssize(options_); ++camera) {
      const VideoLayout& given = footage.layouts[camera];
      const auto offer = [&](int as, const VideoLayout& layout) {
        options_[camera].emplace_back(footage_, rig, camera, CameraReading{as, layout});
      };
      offer(camera, given);
      const auto holds_camera = [&](auto pair) {
        return pair.first == camera || pair.second == camera;
      };
      if (std::ranges::none_of(pairs, holds_camera)) continue;
      active_.push_back(camera);
      if (footage.cameras[camera].width_px > 0 && lies_in_first_pixels(options_[camera][0])) {
        VideoLayout fractions = given;
        fractions.in_fractions = true;
        offer(camera, fractions);
        continue;
      }
      if (std::ranges::count(suspects, camera) == 0) continue;
      for (const VideoLayout& layout :
           other_layouts(given, footage.cameras[camera], footage.is_labelled)) {
        offer(camera, layout);
      }
      for (const int other : suspects.first(std::min<std::size_t>(suspects.size(), 16))) {
        if (other != camera) offer(other, given);
      }
    }
  }

  std::vector<CameraReading> best() {
    constexpr std::size_t seed_pairs = 6, seeds_per_pair = 3;
    Choice best(options_.size(), 0);
    double least = cost_of(best);
    for (std::size_t at = 0; at < pairs_.size(); at += pairs_.size() / (seed_pairs + 1) + 1) {
      for (Choice& choice : seeds(pairs_[at], seeds_per_pair)) {
        complete(choice);
        if (const double cost = cost_of(choice); cost < least) least = cost, best = choice;
      }
    }
    std::vector<CameraReading> readings;
    for (std::size_t camera = 0; camera < options_.size(); ++camera) {
      readings.push_back(options_[camera][std::max(best[camera], 0)].reading());
    }
    return readings;
  }

 private:
  using Choice = std::vector<int>;  // An option for each camera, or -1.
  static constexpr double change_cost = 0.1, clash_cost = 100;

  // A pair that fits no better than by chance costs the same however badly it fits.
  double pair_cost(int one, int option, int other, int other_option) {
    const auto [entry, is_new] = costs_.try_emplace({one, option, other, other_option}, clash_cost);
    const CameraViews &first = options_[one][option], &second = options_[other][other_option];
    if (is_new && first.reading().camera != second.reading().camera) {
      const ViewPair pair(first, second);
      entry->second =
          std::log(std::fmin(typical_px(pair.log_residuals()), 2 * pair.plausible_px()));
    }
    return entry->second;
  }

  // Of all chosen cameras, or of one against those.
  double cost_of(const Choice& choice, std::optional<int> only = std::nullopt) {
    double cost = 0;
    for (const auto& [one, other] : pairs_) {
      if (choice[one] < 0 || choice[other] < 0 || (only && one != only && other != only)) continue;
      cost += pair_cost(one, choice[one], other, choice[other]) +
              change_cost * ((choice[one] > 0) + (choice[other] > 0));
    }
    return cost;
  }

  std::vector<Choice> seeds(std::pair<int, int> pair, std::size_t count) {
    std::multimap<double, Choice> ranked;
    Choice choice(options_.size(), -1);
    auto &one = choice[pair.first], &other = choice[pair.second];
    for (one = 0; one < std::ssize(options_[pair.first]); ++one) {
      for (other = 0; other < std::ssize(options_[pair.second]); ++other) {
        ranked.emplace(cost_of(choice), choice);
        if (ranked.size() > count) ranked.erase(std::prev(ranked.end()));
      }
    }
    std::vector<Choice> choices;
    for (auto& [cost, seed] : ranked) choices.push_back(std::move(seed));
    return choices;
  }

  // The second round lets each camera choose again against all the others.
  void complete(Choice& choice) {
    for (int round = 0; round < 2; ++round) {
      for (const int camera : active_) {
        if (round == 0 && choice[camera] >= 0) continue;
        int best = 0;
        double least = HUGE_VAL;
        for (int& option = choice[camera] = 0; option < std::ssize(options_[camera]); ++option) {
          if (const double cost = cost_of(choice, camera); cost < least)
            least = cost, best = option;
        }
        choice[camera] = best;
      }
    }
  }

  Footage footage_;
  const CameraPairs& pairs_;
  std::vector<std::vector<CameraViews>> options_;  // The first of each is as given.
  std::vector<int> active_;
  std::map<std::array<int, 4>, double> costs_;
};

}  // namespace

std::vector<VideoLayout> turned_layouts(const VideoLayout& given) {
  std::vector<VideoLayout> layouts;
  for (int way = 0; way < 8; ++way) {
    VideoLayout layout = given;
    layout.quarter_turns = way % 4, layout.is_mirrored = way >= 4;
    if (layout != given) layouts.push_back(layout);
  }
  return layouts;
}

std::vector<CameraReading> find_readings(const Footage& footage, const Rig& rig,
                                         const CameraPairs& pairs, std::span<const int> suspects) {
  return ReadingSearch(footage, rig, pairs, suspects).best();
}

}  // namespace recto
