#include "pipeline/takes/edits/kept_tracks.hpp"

#include <algorithm>

#include "pipeline/preview/preview.hpp"
#include "pipeline/takes/sample_spans.hpp"
#include "pipeline/takes/take_budget.hpp"

namespace recto {
namespace {

constexpr std::string_view kept_signature = "recto tracks, format 1";

// Its points are floats, which are measured from the first so that map coordinates lose no digits.
struct KeptFrame {
  std::int64_t frame;
  std::uint64_t points;
  std::array<double, 3> origin;
};

struct KeptPoint {
  std::uint32_t marker;
  std::array<float, 3> position;
  float rms_px;  // NaN if it has none, and `filled_rms_px` if it came filled in.
};

constexpr float filled_rms_px = -1;

struct KeptBytes {
  template <typename Plain>
  void operator()(const Plain& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void operator()(const std::string& text) {
    (*this)(std::uint64_t{text.size()});
    bytes += text;
  }

  std::string bytes;
};

struct KeptReader {
  void require(bool is_sound) const {
    if (is_sound) return;
    throw Error({file.path()}, "the take's tracks are damaged, or of another release",
                "Run the job again with --force.");
  }
  template <typename Plain>
  void fill(Plain* values, std::uint64_t count) {
    require(file.read_at(offset, values, count * sizeof(Plain)) == count * sizeof(Plain));
    offset += count * sizeof(Plain);
  }
  std::uint64_t length() {
    std::uint64_t count = 0;
    fill(&count, 1);
    require(count <= file.size());
    return count;
  }
  template <typename Plain>
  void operator()(Plain& value) {
    fill(&value, 1);
  }
  void operator()(std::string& text) {
    text.resize(length());
    fill(text.data(), text.size());
  }

  const File& file;
  std::uint64_t& offset;
};

// All but the markers, in the file's order.
void for_each_kept_field(auto& header, auto& visit) {
  auto& output = header.output;
  visit(output.units), visit(output.scale), visit(output.origin), visit(output.axes);
  visit(output.signs), visit(output.up);
  visit(header.rate_hz), visit(header.has_marker_set), visit(header.is_imported);
  visit(header.is_in_csv);
}

KeptHeader kept_header_of(const Take& take, const std::vector<std::string>& markers) {
  const TakeSettings& settings = take.settings;
  const bool has_csv = std::ranges::any_of(settings.formats, [](const TrajectoryFormat& format) {
    return format.open == open_trajectory_csv;
  });
  return {markers,
          settings.output,
          settings.rate_hz.value_or(0),
          settings.naming.label_from.has_value(),
          !settings.tracks.empty(),
          has_csv && !take.edits && !settings.motion.fills() && !settings.motion.smooths()};
}

class KeptWriter final : public TrajectoryWriter {
 public:
  KeptWriter(const std::filesystem::path& path, const KeptHeader& header)
      : file_(File::create(path)), is_in_csv_(header.is_in_csv) {
    KeptBytes put;
    put(std::string(kept_signature));
    for_each_kept_field(header, put);
    put(std::uint64_t{header.markers.size()});
    for (const std::string& marker : header.markers) put(marker);
    file_.write(put.bytes);
  }

  void write(std::span<const TrajectorySample> samples) override {
    if (!is_in_csv_) append_kept_frames(file_, samples);
  }

  void finish() override { file_.close(); }

 private:
  File file_;
  bool is_in_csv_;
};

}  // namespace

std::string kept_tracks_path(const std::string& take_name) {
  return std::filesystem::path(preview_path(preview_key(take_name))).replace_extension(".tracks");
}

std::unique_ptr<TrajectoryWriter> open_kept_tracks(const Take& take,
                                                   const std::vector<std::string>& markers,
                                                   WorkContext& context) {
  return std::make_unique<KeptWriter>(context.stage(kept_tracks_path(take.name)),
                                      kept_header_of(take, markers));
}

void keep_tracks(const Take& take, const Tracks& tracks, WorkContext& context) {
  const auto writer = open_kept_tracks(take, tracks.markers, context);
  for (const FrameRange& chunk : tracks.samples.cut_into_chunks(TakeBudget::chunk_length)) {
    writer->write(tracks.load(chunk));
  }
  writer->finish();
}

void append_kept_frames(File& file, std::span<const TrajectorySample> samples) {
  KeptBytes put;
  for_each_stretch(samples, share_frame, [&](SampleSpan frame) {
    const std::array<double, 3>& origin = frame[0].position;
    put(KeptFrame{frame[0].frame, frame.size(), origin});
    for (const TrajectorySample& sample : frame) {
      const auto along = [&](int axis) { return float(sample.position[axis] - origin[axis]); };
      float rms_px = sample.views > 0 ? float(sample.rms_px) : NAN;
      if (sample.filling != Filling::none) rms_px = filled_rms_px;
      put(KeptPoint{sample.marker, {along(0), along(1), along(2)}, rms_px});
    }
  });
  file.write(put.bytes);
}

KeptHeader read_kept_header(const File& file, std::uint64_t& offset) {
  KeptReader get{file, offset};
  std::string signature;
  get(signature);
  get.require(signature == kept_signature);
  KeptHeader header;
  for_each_kept_field(header, get);
  get.require(std::ranges::is_permutation(header.output.axes, std::array{0, 1, 2}));
  for (std::uint64_t left = get.length(); left > 0; --left) get(header.markers.emplace_back());
  return header;
}

std::vector<TrajectorySample> read_kept_frame(const File& file, std::uint64_t& offset,
                                              std::size_t markers) {
  KeptReader get{file, offset};
  KeptFrame head{};
  get(head);
  get.require(head.points > 0 && head.points <= markers);
  std::vector<KeptPoint> points(head.points);
  get.fill(points.data(), points.size());
  std::vector<TrajectorySample> samples;
  samples.reserve(points.size());
  for (const KeptPoint& point : points) {
    get.require(point.marker < markers);
    TrajectorySample sample{.frame = head.frame, .marker = point.marker, .rms_px = point.rms_px};
    if (point.rms_px == filled_rms_px) sample.rms_px = NAN, sample.filling = Filling::spline;
    for (int axis = 0; axis < 3; ++axis) {
      sample.position[axis] = head.origin[axis] + point.position[axis];
    }
    samples.push_back(sample);
  }
  return samples;
}

}  // namespace recto
