#include "host/io/motion/observations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/io/in_order.hpp"
#include "host/io/motion/observation_formats.hpp"
#include "host/io/motion/pandas_frame.hpp"

namespace recto {
namespace {

enum class Container { text, openpose, hdf5 };

Container container_of(const ObservationSource& source) {
  if (!source.files.empty()) return Container::openpose;
  std::string signature(4, ' ');
  File::open(source.path).read_at(0, signature.data(), signature.size());
  return signature == "\x89HDF" ? Container::hdf5 : Container::text;
}

using Hdf5Reader = void (*)(const Hdf5File&, const SourceReading&);

Hdf5Reader reader_for(const Hdf5File& file) {
  if (file.has_array("tracks") && file.has_array("node_names")) return read_sleap_hdf5;
  return PandasFrame::keys_in(file).empty() ? nullptr : read_deeplabcut_hdf5;
}

void read_hdf5(const SourceReading& reading) {
  const Hdf5File file(reading.source.path);
  if (const Hdf5Reader read = reader_for(file)) return read(file, reading);
  if (file.has_array("tracks_json")) {
    throw Error({reading.source.path}, "the file is a project of SLEAP",
                "In SLEAP, choose File > Export Analysis HDF5.");
  }
  throw Error({reading.source.path}, "the HDF5 file holds no tracks of DeepLabCut or SLEAP",
              "Name the files that hold each camera's 2D tracks.");
}

// A long table may have such headings too.
bool is_sleap_table(std::string_view head, const ColumnNames& columns) {
  return is_sleap_csv(head) && !is_long_table(head, columns, false);
}

void require_frames_in_range(const ObservationBlock& block, const std::filesystem::path& file) {
  constexpr FrameRange allowed{-largest_frame, largest_frame};
  for (const std::int64_t frame : {block.frames.first, block.frames.last}) {
    if (block.frames.empty() || allowed.contains(frame)) continue;
    const auto seen = std::ranges::find(block.observations, frame, &Observation::frame);
    throw Error({file, seen == block.observations.end() ? 0 : seen->line},
                fmt::format("the frame number {} is too large", frame),
                "Number the frames from 0 or 1.");
  }
}

void read_source(const SourceReading& reading) {
  const Container container = container_of(reading.source);
  if (container == Container::openpose) return read_openpose(reading);
  if (container == Container::hdf5) return read_hdf5(reading);
  const std::string head = read_head(reading.source.path);
  if (is_deeplabcut(head)) return read_deeplabcut_csv(head, reading);
  if (is_sleap_table(head, reading.options.columns)) return read_sleap_csv(head, reading);
  const int markers = reading.options.markers_without_header;
  if (is_dltdv(head) || cameras_without_header(head, reading.source.path, markers) > 0) {
    return read_dltdv(head, reading);
  }
  read_long_table(head, reading);
}

}  // namespace

void ObservationBlock::add(const Observation& observation) {
  frames.include(observation.frame);
  if (std::isfinite(observation.x_px + observation.y_px + observation.confidence) &&
      observation.confidence > 0) {
    observations.push_back(observation);
  }
}

std::uint16_t SourceReading::own_camera() const {
  if (source.camera) return *source.camera;
  throw Error({source.path}, "the file holds the tracks of one camera, and does not say which",
              "List one file for each camera: observations = [\"cam1.csv\", \"cam2.csv\"].");
}

void parse_in_parallel(const SourceReading& reading, const std::function<ParseJob()>& next_job) {
  work_in_order(reading.options.blocks_in_flight, [&]() -> PieceWork {
    ParseJob job = next_job();
    if (!job) return {};
    return [&reading, parse = std::move(job)]() -> Delivery {
      return [&reading, block = parse()]() mutable { reading.sink(block); };
    };
  });
}

void parse_table(const SourceReading& reading, const TableLayout& layout,
                 const std::function<ParseJob(TextBlock)>& job_for) {
  BlockReader blocks(layout.file, layout.body, reading.options.block_bytes);
  parse_in_parallel(reading, [&] {
    std::optional<TextBlock> block = blocks.next();
    return block ? job_for(std::move(*block)) : ParseJob();
  });
}

std::vector<ObservationSource> find_sources(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (std::filesystem::is_directory(path, unreadable)) return find_openpose(path);
  if (folded(path.extension().string()) == ".json") return {{path, {path}}};
  return {{path}};
}

bool holds_one_camera(const ObservationSource& source, const ColumnNames& columns) {
  if (container_of(source) != Container::text) return true;
  const std::string head = read_head(source.path);
  return is_deeplabcut(head) || is_sleap_table(head, columns) ||
         (is_long_table(head, columns, false) && !has_camera_column(head, columns));
}

std::vector<std::string> cameras_named_in(const ObservationSource& source,
                                          const ColumnNames& columns, int markers_without_header) {
  if (holds_one_camera(source, columns)) return {};
  const std::string head = read_head(source.path);
  const std::vector<std::string> names = dltdv_cameras(head, source.path, markers_without_header);
  return names.empty() ? long_table_cameras(head, source.path, columns) : names;
}

PixelConvention pixel_convention_of(const ObservationSource& source, int markers_without_header) {
  if (container_of(source) != Container::text) return {};
  const std::string head = read_head(source.path);
  if (is_deeplabcut(head)) return {};
  if (is_dltdv(head)) return dltdv_convention(head);
  const bool is_easywands = cameras_without_header(head, source.path, markers_without_header) > 0;
  return is_easywands ? PixelConvention{1, false} : PixelConvention();
}

bool looks_like_observations(const std::filesystem::path& file) {
  try {
    if (container_of({file}) == Container::hdf5) return reader_for(Hdf5File(file)) != nullptr;
    const std::string head = read_head(file);
    return is_deeplabcut(head) || is_dltdv(head) || is_sleap_csv(head) ||
           (is_long_table(head, {}, true) && !holds_trajectories(head));
  } catch (const Error&) {
    return false;
  }
}

void read_observations(std::span<const ObservationSource> sources,
                       const ObservationOptions& options, const BlockSink& sink) {
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const BlockSink with_source = [&](ObservationBlock& block) {
      require_frames_in_range(block, sources[index].path);
      block.source = index;
      for (Observation& seen : block.observations) {
        seen.source = index;
        seen.x_px -= sources[index].first_pixel, seen.y_px -= sources[index].first_pixel;
      }
      sink(block);
    };
    read_source({sources[index], options, with_source});
  }
}

}  // namespace recto
