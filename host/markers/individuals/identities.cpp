#include "host/markers/individuals/identities.hpp"

#include <algorithm>
#include <set>

#include "host/markers/individuals/handing_on.hpp"
#include "host/markers/individuals/stranded_cameras.hpp"

namespace recto::identity {
namespace {

// A few of a wrong camera's detections fit by chance. None fits unless two do.
std::vector<bool> cameras_that_fit(const Tracking& tracking) {
  constexpr double least_share = 0.35;
  std::vector<bool> fits;
  for (const double share : tracking.matched_shares) fits.push_back(share >= least_share);
  if (std::ranges::count(fits, true) < 2) fits.assign(fits.size(), false);
  return fits;
}

bool cameras_share_a_name(const Scene& scene, const Cast& named, std::span<const Piece> pieces) {
  std::vector<std::set<int>> cameras(scene.labels.size());
  for (const Piece& piece : pieces) cameras[piece.label].insert(piece.camera);
  return std::ranges::any_of(named.individuals,
                             [&](const Individual& own) { return cameras[own.label].size() > 1; });
}

// Of the cameras that fit, the one that shows the individuals most.
int best_witness(std::span<const Piece> pieces, const std::vector<bool>& fits) {
  std::vector<std::int64_t> frames(fits.size());
  for (const Piece& piece : pieces) {
    if (piece.is_proven) frames[piece.camera] += piece.frames;
  }
  return int(std::ranges::max_element(frames) - frames.begin());
}

// Two who touch, and whom no camera sees both of, look like one. So where the names hold, a brief
// piece loses its own only if the bearer of that name is found elsewhere at the time.
void keep_unrefuted_names(const Cast& cast, std::span<Piece> pieces) {
  const auto label_of_track = [&](const Piece& piece) {
    const int individual = piece.track == nobody ? nobody : cast.of_tracks[piece.track];
    return individual == nobody ? nobody : cast.individuals[individual].label;
  };
  std::map<int, TickSet> found;  // By label.
  for (const Individual& own : cast.individuals) found[own.label];
  for (const Piece& piece : pieces) {
    if (label_of_track(piece) != nobody) found[label_of_track(piece)].add(piece.ticks);
  }
  for (Piece& piece : pieces) {
    const auto bearer = found.find(piece.label);
    if (piece.frames >= solid_frames || bearer == found.end() || label_of_track(piece) == nobody)
      continue;
    if (bearer->second.count_in(piece.ticks) == 0) piece.track = nobody;
  }
}

void give_out_pieces(const Scene& scene, const Rig& rig, const std::vector<bool>& fits,
                     std::optional<int> count, Tracking& tracking, Cast& cast) {
  const std::vector<std::span<Piece>> tracklets = tracklets_of(tracking.pieces);
  Presence presence(cast);
  HandingOn handing_on(scene, tracking, cast, presence);
  for (Piece& piece : tracking.pieces) {
    if (!fits[piece.camera]) piece.track = nobody;
  }
  if (cast.is_by_labels) keep_unrefuted_names(cast, tracking.pieces);
  for (const std::span<Piece> tracklet : tracklets) handing_on.by_tracks(tracklet);
  if (cast.is_by_labels) return handing_on.by_labels(fits);

  const int witness = cast.individuals.empty()
                          ? seed_individuals(scene, count, tracklets, tracking, cast, presence)
                          : best_witness(tracking.pieces, fits);
  if (!fits[witness]) handing_on.by_neighbours(tracklets);
  for (int camera = 0; camera < std::ssize(fits); ++camera) {
    if (fits[camera] || camera == witness) continue;
    pair_by_free_geometry(scene, rig, camera, witness, tracklets, tracking, presence);
  }
  handing_on.by_labels(fits);
  handing_on.by_neighbours(tracklets);
  for (const std::span<Piece> tracklet : tracklets) {
    if (!fits[tracklet[0].camera]) handing_on.by_elimination(tracklet);
  }
}

std::int64_t count_unexplained(int camera, std::span<const Piece> pieces) {
  const auto is_stranger = [](const Piece& own) {
    return own.individual == nobody && own.track == nobody;
  };
  const auto is_own_stranger = [&](const Piece& own) {
    return own.camera == camera && is_stranger(own);
  };
  if (std::ranges::none_of(pieces, is_own_stranger)) return 0;
  TickSet explained, seen_by_others;
  for (const Piece& piece : pieces) {
    if (piece.camera == camera && !is_stranger(piece)) explained.add(piece.ticks);
    if (piece.camera != camera && (piece.individual != nobody || is_stranger(piece))) {
      seen_by_others.add(piece.ticks);
    }
  }
  std::int64_t frames = 0;
  for (const Piece& piece : pieces) {
    if (!is_own_stranger(piece)) continue;
    frames += std::min({piece.ticks.count() - explained.count_in(piece.ticks), piece.frames,
                        seen_by_others.count_in(piece.ticks)});
    explained.add(piece.ticks);
  }
  return frames;
}

}  // namespace

Identities identify(const Scene& scene, std::optional<int> count) {
  Rig rig = make_rig(scene.cameras);
  const Epipolars epipolars(scene, rig);
  const CameraSurvey survey = survey_cameras(scene, epipolars, rig);
  Identities found{survey.lags, track_groups(scene, rig, epipolars, survey)};
  const std::vector<bool> fits = cameras_that_fit(found.tracking);
  if (std::ranges::count(fits, true) > 0) {
    found.cast = find_cast(scene, found.tracking, fits, count);
  } else {
    found.cast = cast_of_labels(scene, found.tracking);
    if (!cameras_share_a_name(scene, found.cast, found.tracking.pieces)) {
      found.cast.individuals.clear();
      found.cast.is_by_labels = false;
    }
  }
  give_out_pieces(scene, rig, fits, count, found.tracking, found.cast);
  for (int camera = 0; camera < std::ssize(fits); ++camera) {
    found.unexplained_frames.push_back(count_unexplained(camera, found.tracking.pieces));
  }
  return found;
}

}  // namespace recto::identity
