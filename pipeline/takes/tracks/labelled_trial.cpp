#include "pipeline/takes/tracks/labelled_trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/io/trajectories/marker_labels.hpp"
#include "host/io/trajectories/trajectory_reader.hpp"
#include "pipeline/takes/sample_spans.hpp"

namespace recto {
namespace {

constexpr std::size_t fewest_labels = 3, most_labels = 500;

// Between a half and all of `most` frames, at even steps.
class EvenFrames {
 public:
  void add(SampleSpan frame) {
    if (seen_++ % step_ != 0) return;
    kept_.emplace_back(frame.begin(), frame.end());
    if (kept_.size() <= most) return;
    for (std::size_t at = 1; 2 * at < kept_.size(); ++at) kept_[at] = std::move(kept_[2 * at]);
    kept_.resize(most / 2 + 1);
    step_ *= 2;
  }

  const std::vector<std::vector<TrajectorySample>>& kept() const { return kept_; }

 private:
  static constexpr std::size_t most = 256;
  std::vector<std::vector<TrajectorySample>> kept_;
  std::uint64_t seen_ = 0, step_ = 1;
};

// A model may copy a marker under another name, and no track could then be given to either.
bool repeats_another(std::span<const labels::Posture> postures, std::size_t marker) {
  for (std::size_t other = 0; other < marker; ++other) {
    const auto is_same = [&](const labels::Posture& spots) {
      return !labels::is_seen(spots[marker]) || spots[marker].isApprox(spots[other], 1e-4F);
    };
    if (std::ranges::all_of(postures, is_same)) return true;
  }
  return false;
}

}  // namespace

labels::MarkerSet LabelledTrial::marker_set(double scale) const {
  std::vector<labels::Posture> scaled = postures;
  for (labels::Posture& posture : scaled) {
    for (labels::Spot& spot : posture) spot *= float(scale);
  }
  std::map<std::string, int> numbers;
  std::vector<int> owners;
  for (const std::string& name : names) {
    owners.push_back(
        numbers.emplace(name.substr(0, name.find(':') + 1), numbers.size()).first->second);
  }
  return {scaled, std::move(owners)};
}

LabelledTrial read_labelled_trial(const std::filesystem::path& file,
                                  std::vector<std::string>& warnings) {
  EvenFrames frames;
  const TrajectoryHeader header = read_trajectories(
      file,
      [&](SampleSpan samples) {
        for_each_stretch(samples, share_frame, [&](SampleSpan frame) { frames.add(frame); });
      },
      warnings);

  std::map<std::uint32_t, std::size_t> places;
  for (const auto& frame : frames.kept()) {
    for (const TrajectorySample& sample : frame) places.emplace(sample.marker, 0);
  }
  // A set may well be called M001, M002 and so on throughout, but never *1 or track1.
  const auto is_made_up = [&](const auto& entry) {
    return is_placeholder_label(header.markers[entry.first]);
  };
  const bool is_numbered = std::ranges::all_of(places, is_made_up);
  std::erase_if(places, [&](const auto& entry) {
    const std::string name = folded(header.markers[entry.first]);
    return is_made_up(entry) && (!is_numbered || name.starts_with('*') || name.starts_with("un") ||
                                 name.starts_with("track"));
  });
  if (places.size() < fewest_labels || places.size() > most_labels) {
    throw Error({file}, fmt::format("the trial has {}", counted(places.size(), "labelled marker")),
                fmt::format("Give `label_from` a trial in which {} to {} markers have their names.",
                            fewest_labels, most_labels));
  }
  LabelledTrial trial{.file = file, .units = header.units};
  for (auto& [marker, place] : places) {
    place = trial.names.size();
    trial.names.push_back(header.markers[marker]);
  }
  for (const auto& frame : frames.kept()) {
    labels::Posture& posture = trial.postures.emplace_back(places.size(), labels::unseen());
    for (const TrajectorySample& sample : frame) {
      if (!places.contains(sample.marker)) continue;
      posture[places[sample.marker]] = spot_of(sample, frame[0]);
    }
  }
  for (std::size_t marker = trial.names.size() - 1; marker > 0; --marker) {
    if (!repeats_another(trial.postures, marker)) continue;
    trial.names.erase(trial.names.begin() + std::ptrdiff_t(marker));
    for (labels::Posture& posture : trial.postures)
      posture.erase(posture.begin() + std::ptrdiff_t(marker));
  }
  return trial;
}

}  // namespace recto
