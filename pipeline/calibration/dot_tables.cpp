#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/geometry/lens_terms.hpp"
#include "host/io/motion/marker_register.hpp"
#include "pipeline/calibration/dot_source.hpp"
#include "pipeline/takes/take_cameras.hpp"
#include "pipeline/takes/take_sources.hpp"

namespace recto::calibration {
namespace {

constexpr int not_of_the_target = -2;

struct DotTables {
  std::vector<ObservationSource> sources;
  std::vector<Observation> observations;
  std::vector<std::string> labels;  // That Observation::marker refers to.
  std::set<std::string> owners;

  Location place_of(const Observation& seen) const {
    return {sources[seen.source].path, seen.line};
  }
};

// Only the markers that are seen get a label.
void label_observations(const MarkerList& list, DotTables& tables) {
  std::erase_if(tables.observations, [&](const Observation& seen) {
    return list.ranks[seen.marker] == MarkerList::left_out;
  });
  std::map<std::uint32_t, std::uint32_t> numbers;
  for (Observation& seen : tables.observations) {
    const auto [entry, is_new] = numbers.try_emplace(list.ranks[seen.marker], numbers.size());
    seen.marker = entry->second;
    if (!is_new) continue;
    const MarkerName& name = list.names[entry->first];
    tables.labels.push_back(name.text());
    tables.owners.insert(name.owner);
  }
}

DotTables read_tables(const DotSource& source, std::span<const Camera> cameras,
                      std::vector<std::string>& warnings) {
  const ObservationOptions options{.cameras = names_of(cameras),
                                   .columns = source.columns,
                                   .allows_unlabelled = true,
                                   .markers_without_header = source.wand_markers()};
  MatchedSources matched = match_sources({"", source.tables}, source.columns, options.cameras);
  warnings.insert(warnings.end(), matched.notes.begin(), matched.notes.end());
  DotTables tables{std::move(matched.sources)};
  for (ObservationSource& table : tables.sources) {
    table.first_pixel =
        source.first_pixel.value_or(pixel_convention_of(table, source.wand_markers()).first_pixel);
  }
  MarkerRegister markers(tables.sources);
  read_observations(tables.sources, options, [&](ObservationBlock& block) {
    markers.renumber(block);
    for (const Observation& seen : block.observations) {
      if (seen.confidence >= TakeSettings().min_confidence) tables.observations.push_back(seen);
    }
    warnings.insert(warnings.end(), block.warnings.begin(), block.warnings.end());
  });
  label_observations(markers.list(warnings), tables);
  if (tables.observations.empty()) {
    throw Error({source.tables[0]}, "there is no observation in the file",
                "Export the dots again.");
  }
  return tables;
}

// 2 for "2", "2.0", "pt2" and "individual1:pt2".
std::optional<int> number_in(std::string_view label) {
  const std::size_t start = label.find_first_of("-0123456789", label.rfind(':') + 1);
  int number = 0;
  if (start == label.npos ||
      std::from_chars(&label[start], label.data() + label.size(), number).ec != std::errc()) {
    return std::nullopt;
  }
  return number;
}

// The marker that each label stands for. Numbers count from 0, or from 1 where they reach the
// number of markers. The two ends of a plain wand may be called anything.
std::vector<int> markers_by_number(const DotTables& tables, const Target& target) {
  if (tables.owners.size() > 1) {
    throw Error({tables.sources[0].path},
                fmt::format("the dots are of several objects: {}",
                            list_in_words(std::vector(tables.owners.begin(), tables.owners.end()))),
                fmt::format("Keep only those of the {}.", target.noun()));
  }
  const int count = int(target.markers.size());
  const auto is_used = [&](int number) {
    return std::ranges::find(tables.labels, number, number_in) != tables.labels.end();
  };
  const int first = is_used(count) && !is_used(0) ? 1 : 0;
  std::vector<int> markers;
  for (const std::string& label : tables.labels) {
    const int marker = number_in(label).value_or(-1) - first;
    if (label.empty() || (marker >= 0 && marker < count)) {
      markers.push_back(label.empty() ? unlabelled : marker);
      continue;
    }
    if (count == 2 && tables.labels.size() == 2) return {0, 1};
    const Observation& seen =
        *std::ranges::find(tables.observations, markers.size(), &Observation::marker);
    throw Error(tables.place_of(seen),
                fmt::format("marker \"{}\" is not one of the {}'s, which are 0 to {}", label,
                            target.noun(), count - 1),
                target.shape == Target::Shape::wand
                    ? "Check `positions`, or name the markers in the same order with `labels`."
                    : "Check `squares`: it counts the squares, not the corners between them.");
  }
  return markers;
}

std::vector<int> markers_by_label(const DotTables& tables, const std::vector<std::string>& labels) {
  std::vector<int> markers;
  for (const std::string& label : tables.labels) {
    const auto found = std::ranges::find(labels, folded(label), folded);
    markers.push_back(label.empty()           ? unlabelled
                      : found == labels.end() ? not_of_the_target
                                              : int(found - labels.begin()));
  }
  if (std::ranges::count(markers, not_of_the_target) < std::ssize(markers)) return markers;
  throw Error({tables.sources[0].path},
              fmt::format("none of the markers {} is in the file", list_in_words(labels)),
              fmt::format("It has {}. Use those names in the job.", list_in_words(tables.labels)));
}

// Of loose points, whose names say only which dots belong together.
std::vector<int> markers_as_they_come(const DotTables& tables) {
  std::vector<int> markers;
  for (const std::string& label : tables.labels)
    markers.push_back(label.empty() ? unlabelled : int(markers.size()));
  return markers;
}

bool is_near_image(const Camera& camera, const Eigen::Vector2d& px, double margin_in_diagonals) {
  const double margin_px = margin_in_diagonals * diagonal_px(camera);
  return camera.width_px == 0 ||
         (px.minCoeff() > -margin_px && px.x() < camera.width_px + margin_px &&
          px.y() < camera.height_px + margin_px);
}

// A few dots beyond the edge are wrong detections, but many mean that the size is wrong.
void require_image_sizes(const DotTables& tables, std::span<const Camera> cameras) {
  std::vector<std::size_t> all(cameras.size()), outside(cameras.size());
  for (const Observation& seen : tables.observations) ++all[seen.camera];
  for (const Observation& seen : tables.observations) {
    const Camera& camera = cameras[seen.camera];
    if (is_near_image(camera, {seen.x_px, seen.y_px}, 0.05)) continue;
    if (++outside[seen.camera] < 5 + all[seen.camera] / 10) continue;
    throw Error(
        tables.place_of(seen),
        fmt::format("many dots of camera \"{}\", such as ({}, {}), lie outside its image "
                    "of {} x {} pixels",
                    camera.name, seen.x_px, seen.y_px, camera.width_px, camera.height_px),
        "Check the image size, which is [width, height], and that x and y are not swapped.");
  }
}

void refuse_repeat(const Frame& frame, const Dot& dot, const Location& where,
                   const std::string& label) {
  const View* view = frame.view_of(dot.camera);
  if (!view || (dot.marker == unlabelled && !view->is_labelled())) return;
  if (dot.marker != unlabelled && view->is_labelled() &&
      std::ranges::count(view->dots, dot.marker, &Dot::marker) == 0) {
    return;
  }
  throw Error(where,
              fmt::format("this camera already has marker \"{}\" in frame {}", label, frame.number),
              "Remove one of the two rows. For unlabelled dots, leave the marker column out.");
}

}  // namespace

Recording read_dot_tables(const DotSource& source, std::span<const Camera> cameras,
                          std::vector<std::string>& warnings) {
  const Target& target = source.target;
  DotTables tables = read_tables(source, cameras, warnings);
  require_image_sizes(tables, cameras);
  const std::vector<int> markers = target.markers.empty() ? markers_as_they_come(tables)
                                   : source.labels.empty()
                                       ? markers_by_number(tables, target)
                                       : markers_by_label(tables, source.labels);
  if (target.shape == Target::Shape::scene && std::ranges::count(markers, unlabelled) > 0) {
    throw Error({source.tables[0]}, "the scene's points have no names",
                "Add a column `marker` with the ids of `points`.");
  }
  if (target.shape == Target::Shape::board && std::ranges::count(markers, unlabelled) > 0) {
    throw Error({source.tables[0]}, "the board's corners have no numbers",
                "Add a column `marker` that numbers them row by row from 0.");
  }
  std::ranges::stable_sort(tables.observations, {}, &Observation::frame);
  Recording recording{target};
  for (const Observation& seen : tables.observations) {
    throw_if_stopped();
    Dot dot{seen.camera, markers[seen.marker], {seen.x_px, seen.y_px}};
    if (dot.marker == not_of_the_target || !is_near_image(cameras[dot.camera], dot.px, 1)) continue;
    if (source.y_from_bottom == true) dot.px.y() = cameras[dot.camera].height_px - 1 - dot.px.y();
    if (recording.frames.empty() || recording.frames.back().number != seen.frame) {
      recording.frames.push_back({seen.frame});
    }
    refuse_repeat(recording.frames.back(), dot, tables.place_of(seen), tables.labels[seen.marker]);
    recording.frames.back().add(dot);
  }
  return recording;
}

}  // namespace recto::calibration
