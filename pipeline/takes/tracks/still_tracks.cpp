#include "pipeline/takes/tracks/still_tracks.hpp"

#include <Eigen/Geometry>
#include <algorithm>

#include "pipeline/takes/sample_spans.hpp"

namespace recto {
namespace {

Eigen::Vector3d vector_of(const std::array<double, 3>& point) {
  return Eigen::Vector3d(point.data());
}

}  // namespace

StillTracks::Point StillTracks::Sums::middle() const {
  const Eigen::Vector3d at = vector_of(start) + vector_of(offsets) / double(count);
  return {at.x(), at.y(), at.z()};
}

double StillTracks::Sums::variance() const {
  return squared_offsets / double(count) - (vector_of(offsets) / double(count)).squaredNorm();
}

void StillTracks::add(std::span<const TrajectorySample> samples) {
  for (const TrajectorySample& sample : samples) {
    Sums& sums = tracks_[sample.marker];
    if (sums.count++ == 0) sums.start = sums.last = sample.position;
    const Eigen::Vector3d offset = vector_of(sample.position) - vector_of(sums.start);
    Eigen::Map<Eigen::Vector3d>(sums.offsets.data()) += offset;
    sums.squared_offsets += offset.squaredNorm();
    sums.squared_steps += (vector_of(sample.position) - vector_of(sums.last)).squaredNorm();
    sums.last = sample.position;
    sums.frames.include(sample.frame);
  }
}

std::vector<bool> StillTracks::find() const {
  constexpr std::uint64_t fewest_samples = 30;
  FrameRange take;
  Eigen::AlignedBox3d box;
  for (const Sums& sums : tracks_) {
    if (sums.count == 0) continue;
    take.include(sums.frames.first), take.include(sums.frames.last);
    if (sums.count >= fewest_samples) box.extend(vector_of(sums.middle()));
  }
  std::vector<bool> is_still(tracks_.size());
  if (box.isEmpty()) return is_still;
  // Noise alone has half the variance of its steps. A filtered track has no steps to go by.
  const double finest = 2e-4 * box.diagonal().norm(), coarsest = 25 * finest;
  std::vector<std::size_t> calm;
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    const Sums& sums = tracks_[track];
    if (sums.count == 0 || sums.variance() > coarsest * coarsest) continue;
    if (sums.variance() <= 2 * sums.squared_steps / double(sums.count) + finest * finest)
      calm.push_back(track);
  }
  // The longest tracks name the places, of which there are few.
  std::ranges::stable_sort(calm, std::greater(), [&](auto track) { return tracks_[track].count; });
  constexpr std::size_t most_places = 1000;
  for (const std::size_t leader : std::span(calm).first(std::min(calm.size(), most_places))) {
    if (is_still[leader]) continue;
    const Eigen::Vector3d place = vector_of(tracks_[leader].middle());
    const double reach = 4 * std::sqrt(std::max(tracks_[leader].variance(), 0.0)) + 2 * finest;
    std::vector<std::size_t> there;
    FrameRange frames;
    std::uint64_t samples = 0;
    for (const std::size_t track : calm) {
      const Sums& sums = tracks_[track];
      if ((vector_of(sums.middle()) - place).norm() > reach) continue;
      there.push_back(track), samples += sums.count;
      frames.include(sums.frames.first), frames.include(sums.frames.last);
    }
    if (samples < fewest_samples || frames.count() < take.count() * 3 / 4) continue;
    for (const std::size_t track : there) is_still[track] = true;
  }
  return is_still;
}

std::vector<bool> StillTracks::find_apart(const Tracks& tracks) const {
  std::vector<bool> is_still = find();
  std::uint64_t still = 0;
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    if (is_still[track]) still += tracks_[track].count;
  }
  if (still == 0 || 2 * still > tracks.samples.size()) return std::vector<bool>(tracks_.size());

  // The box of the moving points, a little wider, in a few frames.
  constexpr std::size_t looks = 40;
  std::vector<Eigen::AlignedBox3d> boxes;
  for (const FrameRange& chunk : tracks.samples.cut_into_chunks(tracks.samples.size() / looks)) {
    Eigen::AlignedBox3d box;
    for (const TrajectorySample& sample : tracks.samples.load({chunk.first, chunk.first})) {
      if (!is_still[sample.marker]) box.extend(vector_of(sample.position));
    }
    if (!box.isEmpty()) boxes.push_back(box);
  }
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    if (!is_still[track]) continue;
    const Eigen::Vector3d place = vector_of(tracks_[track].middle());
    const auto is_beside = [&](const Eigen::AlignedBox3d& box) {
      return box.exteriorDistance(place) <= box.diagonal().norm() / 3;
    };
    is_still[track] = 10 * std::ranges::count_if(boxes, is_beside) < 9 * std::ssize(boxes);
  }
  return is_still;
}

}  // namespace recto
