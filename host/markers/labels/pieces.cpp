#include "host/markers/labels/pieces.hpp"

#include <algorithm>

namespace recto::labels {
namespace {

struct Step {
  int from, to;
  float leap;  // How far it differs from the steps beside it, beyond what they differ themselves.
};

std::vector<Step> steps_of(const Piece& piece) {
  std::vector<Step> steps;
  std::vector<Spot> velocities;
  steps.reserve(piece.length()), velocities.reserve(piece.length());
  for (int from = piece.first, to = from + 1; to <= piece.last(); ++to) {
    if (!is_seen(piece.at(to))) continue;
    steps.push_back({from, to, 0});
    velocities.emplace_back((piece.at(to) - piece.at(from)) / float(to - from));
    from = to;
  }
  if (steps.size() == 1) steps[0].leap = velocities[0].norm();
  for (std::size_t at = 0; at < steps.size() && steps.size() > 1; ++at) {
    const Spot& before = velocities[at > 0 ? at - 1 : 1];
    const Spot& after = velocities[at + 1 < steps.size() ? at + 1 : at - 1];
    const float change = (velocities[at] - (before + after) / 2).norm();
    steps[at].leap = float(steps[at].to - steps[at].from) * change - (after - before).norm() / 2;
  }
  return steps;
}

// Near the end at `frame`, from which the piece lies in `direction`. Zero if it is too short.
Spot velocity_near(const Piece& piece, int frame, int direction) {
  for (int span = 4; span > 0; --span) {
    const Spot other = piece.at(frame + direction * span);
    if (is_seen(other)) return (other - piece.at(frame)) / float(direction * span);
  }
  return Spot::Zero();
}

}  // namespace

std::vector<int> Piece::sample(int count, int from, int to) const {
  from = std::max(from, first), to = std::min(to, last());
  std::vector<int> frames;
  for (int at = 0; at < count; ++at) {
    int frame = from + (2 * at + 1) * (to - from + 1) / (2 * count);
    while (!is_seen(path[frame - first])) ++frame;
    if (frames.empty() || frame > frames.back()) frames.push_back(frame);
  }
  return frames;
}

Piece Piece::part(int from, int to) const {
  while (from <= to && !is_seen(at(from))) ++from;
  while (from <= to && !is_seen(at(to))) --to;
  return {track, from, path.subspan(from - first, to - from + 1), label, is_disputed};
}

void cut_at_breaks(const Piece& track, float leap, std::vector<Piece>& pieces) {
  constexpr int longest_step = 4;
  int start = track.first;
  for (const Step& step : steps_of(track)) {
    if (step.to - step.from <= longest_step && step.leap <= leap) continue;
    pieces.push_back(track.part(start, step.from));
    start = step.to;
  }
  pieces.push_back(track.part(start, track.last()));
}

std::array<Piece, 2> halves_of(const Piece& piece) {
  const std::vector<Step> steps = steps_of(piece);
  const std::size_t margin = steps.size() / 6;
  const Step cut = std::ranges::max(std::span(steps).subspan(margin, steps.size() - 2 * margin), {},
                                    &Step::leap);
  return {piece.part(piece.first, cut.from), piece.part(cut.to, piece.last())};
}

std::vector<float> weigh_frames(std::span<const Piece> pieces, int frames,
                                const std::function<float(const Piece&)>& weight_of) {
  std::vector<float> weights(frames);
  for (const Piece& piece : pieces) {
    const float weight = weight_of(piece);
    for (int at = 0; weight > 0 && at < piece.length(); ++at) {
      if (is_seen(piece.path[at])) weights[piece.first + at] += weight;
    }
  }
  return weights;
}

float continuity_evidence(const Piece& earlier, const Piece& later, float spacing) {
  const auto gap = float(later.first - earlier.last());
  Spot leaving = velocity_near(earlier, earlier.last(), -1);
  Spot arriving = velocity_near(later, later.first, 1);
  if (earlier.length() < 3) leaving = arriving;
  if (later.length() < 3) arriving = leaving;
  const Spot miss = later.path.front() - earlier.path.back() - gap * (leaving + arriving) / 2;
  const float sigma = spacing * (0.05F + 0.004F * gap) +
                      gap * (0.15F * (leaving - arriving).norm() + 0.1F * leaving.norm());
  const float range = 0.6F * spacing + sigma;
  const float evidence =
      3 * std::log(range / sigma) - 3 * std::log1p(miss.squaredNorm() / (3 * sigma * sigma));
  return std::max(evidence, -3.0F);
}

const Piece* Roster::first_holder(int label, int from, int to) const {
  const int step = to < from ? -1 : 1;
  for (int frame = from; frame != to + step && frame >= 0 && frame < frames_; frame += step) {
    if (const Piece* piece = holder(label, frame)) return piece;
  }
  return nullptr;
}

bool Roster::enter(Piece& piece, int label) {
  if (first_holder(label, piece.first, piece.last())) return false;
  std::fill_n(&holders_[place(label, piece.first)], piece.length(), &piece);
  piece.label = label;
  return true;
}

}  // namespace recto::labels
