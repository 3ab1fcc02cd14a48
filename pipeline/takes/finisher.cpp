#include "pipeline/takes/finisher.hpp"

#include <algorithm>

#include "host/base/stop.hpp"
#include "pipeline/takes/sample_spans.hpp"

namespace recto {
namespace {

const TrajectorySample* sample_of(SampleSpan frame, std::optional<std::uint32_t> marker) {
  if (!marker) return nullptr;
  const auto found = std::ranges::lower_bound(frame, *marker, {}, &TrajectorySample::marker);
  return found != frame.end() && found->marker == *marker ? &*found : nullptr;
}

}  // namespace

Finisher::Finisher(const Take& take, const TrajectoryHeader& header,
                   const std::filesystem::path& scratch_folder, std::size_t run_bytes, Sink sink)
    : settings_(take.settings.motion), sink_(std::move(sink)) {
  const double scale = take.settings.output.scale;
  for (const BodyTemplate& given : settings_.bodies) {
    Body& body = bodies_.emplace_back(Body{.tolerance = scale * given.tolerance});
    for (std::size_t marker = 0; marker < given.markers.size(); ++marker) {
      body.markers.emplace_back(scale * given.markers[marker]);
      const std::vector<std::string>& names = header.markers;
      auto name = std::ranges::find(names, given.label(marker));
      if (name == names.end()) name = std::ranges::find(names, given.marker_names[marker]);
      body.labels.emplace_back();
      if (name != names.end()) body.labels.back() = name - names.begin();
    }
  }
  tally_.bodies.resize(bodies_.size());
  if (!settings_.smooths()) return;
  smoother_.emplace(settings_, header.frames.first, scratch_folder, run_bytes,
                    [this](SampleSpan samples) { deliver(samples); });
}

std::optional<Finisher::BodyFit> Finisher::fit(const Body& body, SampleSpan frame,
                                               bool uses_filled) {
  BodyPoints points(body.markers.size());
  std::vector<bool> is_measured(points.size());
  double reach = body.tolerance;
  for (std::size_t marker = 0; marker < points.size(); ++marker) {
    const TrajectorySample* sample = sample_of(frame, body.labels[marker]);
    if (sample == nullptr) continue;
    is_measured[marker] = sample->filling == Filling::none;
    if (is_measured[marker] || uses_filled) points[marker].emplace(sample->position.data());
    if (!is_measured[marker]) continue;
    reach = std::max(reach, body.tolerance + 3 * Eigen::Vector3d(sample->sigma.data()).norm());
  }
  const std::optional<BodyPose> pose = fit_body_within(body.markers, points, reach);
  if (!pose) return std::nullopt;
  BodyFit found{*pose, pose->worst_residual > reach, 0};
  for (std::size_t marker = 0; marker < points.size(); ++marker) {
    found.measured_markers += points[marker] && is_measured[marker];
  }
  return found;
}

void Finisher::fill_from_bodies(Samples& frame) const {
  for (const Body& body : bodies_) {
    std::optional<BodyFit> found;
    for (std::size_t marker = 0; marker < body.markers.size(); ++marker) {
      const std::optional<std::uint32_t> label = body.labels[marker];
      if (!label || sample_of(frame, label) != nullptr) continue;
      if (!found) found = fit(body, frame, false);
      if (!found || found->is_strained) break;
      frame.insert(std::ranges::lower_bound(frame, *label, {}, &TrajectorySample::marker),
                   filled_sample(frame[0].frame, *label,
                                 transformed(found->pose.world_from_body, body.markers[marker]),
                                 Filling::body));
    }
  }
}

void Finisher::add(SampleSpan samples) {
  Samples filled;
  if (settings_.fills_from_bodies) {
    for_each_stretch(samples, share_frame, [&](SampleSpan measured) {
      Samples frame(measured.begin(), measured.end());
      fill_from_bodies(frame);
      filled.insert(filled.end(), frame.begin(), frame.end());
    });
    samples = filled;
  }
  smoother_ ? smoother_->add(samples) : deliver(samples);
}

void Finisher::finish() {
  if (smoother_) smoother_->finish();
}

void Finisher::deliver(SampleSpan samples) {
  std::vector<BodySample> poses;
  for_each_stretch(samples, share_frame, [&](SampleSpan frame) { pose_bodies(frame, poses); });
  for (const TrajectorySample& sample : samples) {
    tally_.filled.body += sample.filling == Filling::body;
    tally_.filled.spline += sample.filling == Filling::spline;
  }
  sink_(samples, poses);
}

void Finisher::pose_bodies(SampleSpan frame, std::vector<BodySample>& poses) {
  throw_if_stopped();
  for (std::size_t index = 0; index < bodies_.size(); ++index) {
    Body& body = bodies_[index];
    std::optional<BodyFit> found = fit(body, frame, false);
    if (!found && settings_.fills()) found = fit(body, frame, true);
    if (!found) continue;
    const BodyPose& pose = found->pose;
    const Eigen::Vector3d origin = pose.world_from_body.col(3);
    // Of a rotation's two quaternions, the one that does not jump.
    const Eigen::Vector4d turn = quaternion_of(pose.world_from_body);
    const double sign = turn.dot(body.last_quaternion) < 0 ? -1 : 1;
    const Eigen::Vector4d& q = body.last_quaternion = sign * turn;
    poses.push_back({frame[0].frame,
                     index,
                     {origin.x(), origin.y(), origin.z()},
                     {q[0], q[1], q[2], q[3]},
                     found->measured_markers,
                     pose.residual});
    BodyTally& tally = tally_.bodies[index];
    ++tally.frames, tally.strained_frames += found->is_strained;
    tally.squared_residuals += pose.residual * pose.residual;
  }
}

}  // namespace recto
