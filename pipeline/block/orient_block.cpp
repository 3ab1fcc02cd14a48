#include "pipeline/block/orient_block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/memory_limit.hpp"
#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/geometry/statistics.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "host/surface/mesh.hpp"
#include "pipeline/block/block_state.hpp"
#include "pipeline/block/find_ties.hpp"
#include "pipeline/plan/trace.hpp"

namespace recto {
namespace {

// A total station's 3 mm, or less for a small object.
double usual_point_sigma(const Survey& survey) {
  const double of_object = survey.object_size > 0 ? survey.object_size / 3000 : INFINITY;
  const std::optional<double> metres = metres_per_unit(survey.units);
  return metres || std::isinf(of_object) ? std::min(0.003 / metres.value_or(1), of_object)
                                         : of_object;
}

std::map<int, Eigen::Vector3d> positions_of(const std::map<int, ControlPoint>& control) {
  std::map<int, Eigen::Vector3d> positions;
  for (const auto& [mark, point] : control) positions[mark] = point.position;
  return positions;
}

// The given cameras, with the marks placed by those alone.
Network with_marks(const Network& start, const Network& marked) {
  Network network{start.lenses, start.photos, marked.tracks};
  network.place_all();
  return network;
}

// Of the marks of the control, as a share of their photos' diagonals.
double median_miss(const Network& network, const std::map<int, ControlPoint>& control) {
  std::vector<double> misses;
  for (const Track& track : network.tracks) {
    for (const TrackView& view : track.views) {
      if (!control.contains(track.mark) || !network.photos[view.photo].is_oriented) continue;
      misses.push_back(network.residual_px(view, control.at(track.mark).position).norm() /
                       diagonal_px(network.camera(view.photo)));
    }
  }
  return quantile_of(misses, 0.5);
}

constexpr double gross_miss_share = 0.01;

// A similarity alone. Cameras that have too few marks for it stay, if those marks fit them.
void move_given_cameras(BlockState& state, const Network& start) {
  Network& network = *state.network = with_marks(start, state.marked);
  const FrameFit fit = fit_frame(network, positions_of(state.marked.control));
  if (fit.outcome == FrameFit::Outcome::fitted) {
    network.move(fit.known_from_network);
  } else if (median_miss(network, state.marked.control) > gross_miss_share) {
    state.loose = {{network.oriented_photos(), fit}};
    network.photos = state.marked.photos;
    return;
  }
  network.control = state.marked.control, network.control_reach = state.marked.control_reach;
  state.settlement = judge_marks(network);
}

void solve(BlockState& state, const Network& start) {
  const TraceSpan span("adjust");
  std::vector<Network> groups = std::move(state.found.groups);
  if (groups.empty() && !start.oriented_photos().empty()) groups.push_back(start);
  AssembledBlock assembled = assemble(state.marked, std::move(groups));
  state.loose = std::move(assembled.loose);
  Network& network = *state.network = std::move(assembled.network);
  // A survey that no mark names cannot place what the photos have solved.
  if (state.frame == BlockFrame::survey && state.marked.control.empty() &&
      !network.oriented_photos().empty()) {
    state.loose.insert(state.loose.begin(), {network.oriented_photos(), {}});
    network.photos = state.marked.photos;
  }
  if (network.oriented_photos().empty()) return;
  constexpr std::uint64_t bytes_a_view = 220;  // Of the adjustment, as measured.
  std::uint64_t views = 0;
  for (const Track& track : network.tracks) views += track.views.size();
  require_memory(bytes_a_view * views, "adjusting " + counted(state.photos.size(), "photo"));
  state.settlement = settle(network, !state.settings.mark_sigma_px);
}

BlockFrame frame_of(const BlockState& state, const Network& start) {
  if (state.settings.tape) return BlockFrame::tape;
  const bool has_cameras = !start.oriented_photos().empty();
  if (has_cameras && state.marked.control.size() < 3) return BlockFrame::cameras;
  return state.survey.file.empty() ? BlockFrame::none : BlockFrame::survey;
}

// Its id is most likely mistyped.
void warn_of_lone_ties(BlockState& state) {
  std::vector<int> lone;
  std::vector<std::string> others;
  for (const Track& track : state.marked.tracks) {
    if (track.views.size() == 1 && !state.survey.has_position(track.mark))
      lone.push_back(track.mark);
  }
  if (lone.empty()) return;
  for (int point = 0; point < std::ssize(state.survey.ids); ++point) {
    if (!std::ranges::binary_search(lone, point)) others.push_back(state.survey.ids[point]);
  }
  const std::optional<std::string> meant = nearest_name(state.survey.ids[lone[0]], others);
  state.warnings.push_back(fmt::format(
      "the marks of {} are not used: a point without coordinates must be marked in two photos.{}",
      state.survey.names(lone),
      meant ? fmt::format(" The nearest other name is \"{}\".", *meant) : ""));
}

void forget_unplaced_points(Survey& survey, std::span<Photo> photos) {
  survey.forget_points_without_position();
  for (Photo& photo : photos)
    std::erase_if(photo.marks,
                  [&](const PhotoMark& mark) { return !survey.has_position(mark.point); });
}

void hand_over_points(const BlockState& state) {
  Survey& survey = state.survey;
  const Network& network = *state.network;
  for (const BlockBlunder& blunder : state.settlement.blunders) {
    for (int photo = 0; photo < std::ssize(state.photos); ++photo) {
      if (blunder.kind == BlockBlunder::Kind::mark && photo != blunder.photo) continue;
      std::erase_if(state.photos[photo].marks,
                    [&](const PhotoMark& mark) { return mark.point == blunder.mark; });
    }
    if (blunder.kind == BlockBlunder::Kind::coordinates)
      survey.positions[blunder.mark].setConstant(NAN);
  }
  const bool is_surveyed = !survey.file.empty();
  Bounds bounds;
  for (const Track& track : network.tracks) {
    if (track.mark < 0 || track.used_views() == 0 || survey.has_position(track.mark)) continue;
    survey.positions[track.mark] = track.position;
    if (!is_surveyed) survey.roles[track.mark] = PointRole::control;
  }
  forget_unplaced_points(survey, state.photos);
  for (const auto& [point, role] : survey.all_points()) bounds.add({&survey.positions[point], 1});
  if (!survey.roles.empty()) survey.object_size = bounds.diagonal();
}

void hand_over_ties(const Network& network, Survey& survey) {
  for (const Track& track : network.tracks) {
    if (track.mark >= 0 || track.used_views() < 2) continue;
    Eigen::Vector3d to_eyes = Eigen::Vector3d::Zero();
    for (const TrackView& view : track.views) {
      if (view.is_used) to_eyes += (network.centre(view.photo) - track.position).normalized();
    }
    survey.ties.push_back({track.position, to_eyes.normalized()});
  }
}

void hand_over_cameras(const BlockState& state, const std::optional<Error>& refusal) {
  const bool has_surfaces = !state.job.photos.value().surfaces.empty();
  for (int i = 0; i < std::ssize(state.photos); ++i) {
    Photo& photo = state.photos[i];
    photo.camera.reset();
    if (state.network->photos[i].is_oriented) {
      (photo.camera = state.network->camera(i))->name = photo.name;
      const CameraQuality& own = state.settlement.quality.cameras[i];
      // The check points show what the sigmas cannot: an error of the model, or of the survey.
      const double px =
          std::fmax(std::isnan(own.error_px) ? state.result.control_rms_px : own.error_px,
                    state.result.check_rms_px);
      photo.block_error = {
          px, std::fmax(own.error, px * own.distance / state.network->lens_of(i).lens.fx)};
    } else if (!photo.failure) {
      const bool is_own_fault = !refusal || state.settlement.quality.cameras.empty();
      const Error error = is_own_fault
                              ? why_not_oriented(state, i)
                              : Error({photo.file}, "it is not oriented: the block is refused",
                                      "The item \"block\" says why.");
      if (!has_surfaces || photo.marks.size() < 4) {
        photo.untied = error.what();
      } else {
        photo.warnings.push_back(
            fmt::format("{}. It is placed by its own marks.", error.problem()));
      }
    }
  }
}

}  // namespace

std::optional<PlannedItem> orient_block(const Job& job, std::span<Photo> photos, Survey& survey,
                                        const KnownLenses* lenses, Plan& plan) {
  const PhotoSettings& settings = job.photos.value();
  BlockState state{job, settings.block.value(), photos, survey};
  plan.claim_name("block", state.settings.place.location());
  if (photos.size() > most_block_photos) {
    throw Error(state.settings.place.location(),
                fmt::format("a block holds at most {} photos, and this one has {}",
                            most_block_photos, photos.size()),
                "Make a job for each part, with control points in common.");
  }
  if (survey.sigma_fault) throw Error(*survey.sigma_fault);
  const Network start = start_network(photos, settings.lens, lenses);
  const bool holds_cameras = !state.settings.adjusts_cameras && !start.oriented_photos().empty();
  if (state.settings.finds_ties && !holds_cameras) {
    std::optional<FoundTies> found = find_ties(job, photos, start, plan);
    if (!found) {
      forget_unplaced_points(survey, photos);
      return std::nullopt;
    }
    state.found = std::move(*found);
    for (std::size_t i = 0; i < photos.size(); ++i) {
      if (!state.found.failures[i].empty())
        photos[i].failure = plan.unreadable[photos[i].name] = state.found.failures[i];
    }
  }
  state.found.troubles.resize(photos.size());
  state.point_sigma = state.settings.point_sigma.value_or(usual_point_sigma(survey));
  state.marked = start;
  for (NetworkPhoto& photo : state.marked.photos) photo.is_oriented = false;
  add_marks(survey, photos, state.settings.mark_sigma_px, state.point_sigma, state.marked);
  state.frame = frame_of(state, start);
  if (state.frame == BlockFrame::cameras) state.marked.control.clear();
  warn_of_lone_ties(state);

  holds_cameras ? move_given_cameras(state, start) : solve(state, start);
  std::optional<Error> refusal = why_refused(state);
  try {
    if (!refusal && (state.frame == BlockFrame::tape || state.frame == BlockFrame::none))
      move_to_local_frame(state);
  } catch (const Error& error) {
    refusal = error;
  }
  if (refusal) {
    *state.network = {state.marked.lenses, state.marked.photos};
    state.settlement.blunders.clear();
  }
  report_block(state);
  if (!refusal) {
    warn_of_blunders(state);
    warn_of_doubts(state);
    if (state.frame == BlockFrame::survey) warn_if_upside_down(state);
  }
  PlannedItem item = block_item(state);
  if (refusal) item.failure = refusal->what();
  hand_over_points(state);
  const auto has_relief = [](const SurfaceSettings& surface) { return surface.relief.has_value(); };
  if (std::ranges::any_of(settings.surfaces, has_relief)) hand_over_ties(*state.network, survey);
  hand_over_cameras(state, refusal);
  return item;
}

Job in_block_units(Job job) {
  if (!job.photos || !job.photos->block) return job;
  const std::optional<ShapeSettings>& tape = job.photos->block->tape;
  ControlSettings control = job.photos->control;
  find_usual_tables(control);
  if (tape ? !tape->distances.empty() : !control.points.empty()) return job;
  const auto& cameras = job.photos->archive.cameras;
  if (!cameras.empty() && !read_cameras(cameras).is_unscaled) return job;
  const auto image = std::make_shared<ImageSettings>(*job.image);
  job.units = image->units = "units";
  job.image = image;
  return job;
}

void move_cameras_onto_control(std::span<Photo> photos, const Survey& survey, Plan& plan) {
  const auto is_bare = [](const Photo& photo) { return photo.camera && !photo.camera->has_lens; };
  if (survey.roles.empty() || std::ranges::any_of(photos, is_bare)) return;
  Network marked = start_network(photos, {}, nullptr);
  add_marks(survey, photos, {}, 1, marked);
  if (median_miss(marked, marked.control) <= gross_miss_share) return;
  Network network = with_marks(marked, marked);
  const FrameFit fit = fit_frame(network, positions_of(marked.control));
  network.move(fit.known_from_network);
  if (fit.outcome != FrameFit::Outcome::fitted ||
      median_miss(network, marked.control) > gross_miss_share / 5)
    return;
  for (Photo& photo : photos) {
    if (photo.camera)
      photo.camera->camera_from_world =
          fit.known_from_network.of_camera(photo.camera->camera_from_world);
  }
  plan.notes.push_back(
      fmt::format("The cameras were in another frame, and are moved onto {} with a scale of "
                  "{:.6g}. [block] would adjust them too.",
                  counted(fit.marked.size() - fit.misfits.size(), "control point"),
                  fit.known_from_network.scale));
}

}  // namespace recto
