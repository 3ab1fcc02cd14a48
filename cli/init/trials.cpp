#include <Eigen/Geometry>
#include <algorithm>

#include "cli/init/motion_tables.hpp"
#include "host/io/trajectories/marker_labels.hpp"
#include "host/io/trajectories/trajectory_reader.hpp"

namespace recto {
namespace {

// A labelled trial may hold many stray tracks, but they are short.
FoundTrial look_at_trial(const std::filesystem::path& folder, const std::filesystem::path& name) {
  std::vector<std::size_t> counts;
  Eigen::AlignedBox3d box;
  const auto count = [&](std::span<const TrajectorySample> samples) {
    for (const TrajectorySample& sample : samples) {
      if (sample.marker >= counts.size()) counts.resize(sample.marker + 1UL);
      ++counts[sample.marker];
      box.extend(Eigen::Vector3d(sample.position.data()));
    }
  };
  std::vector<std::string> warnings;
  const TrajectoryHeader header = read_trajectories(folder / name, count, warnings);
  std::size_t named = 0, unnamed = 0;
  for (std::size_t marker = 0; marker < counts.size(); ++marker) {
    (is_placeholder_label(header.markers[marker]) ? unnamed : named) += counts[marker];
  }
  return {name, named > unnamed, header.rate_hz > 0, header.units,
          box.isEmpty() ? 0 : box.sizes().maxCoeff()};
}

}  // namespace

std::vector<FoundTrial> find_trials(const FolderContents& contents, JobText& job) {
  std::vector<FoundTrial> trials;
  for (const std::filesystem::path& name : contents.trials) {
    try {
      trials.push_back(look_at_trial(contents.folder, name));
    } catch (const Error& error) {
      job.to_confirm.push_back(name.string() + ", which is left out: " + error.problem());
    }
  }
  return trials;
}

std::vector<std::filesystem::path> models_for(const std::filesystem::path& take,
                                              std::span<const FoundTrial> trials) {
  std::vector<std::filesystem::path> models;
  for (const FoundTrial& trial : trials) {
    if (trial.is_labelled) models.push_back(trial.file);
  }
  // A range of motion shows how far each distance varies, which a static trial cannot.
  std::ranges::stable_sort(models, std::greater(), [&](const std::filesystem::path& file) {
    const std::string words = '_' + file.stem().string();
    return std::tuple(nearness(file, take), mentions(words, {"_rom", "-rom", " rom", "range"}),
                      mentions(words, {"static", "cal", "pose"}));
  });
  return models;
}

}  // namespace recto
