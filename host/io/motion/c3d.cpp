// C3D (c3d.org) with Intel floats: a header block, the parameters, then four numbers for each point
// in each frame. The fourth is the residual in steps of POINT:SCALE, 0 for a sample that was filled
// in and -1 for a missing one. It has one byte, so the step is chosen once all residuals are known.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "host/base/error.hpp"
#include "host/base/stop.hpp"
#include "host/io/motion/trajectory_encoding.hpp"
#include "kernels/shared/scalar.hpp"

namespace recto {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t c3d_block_bytes = 512;
constexpr std::int64_t largest_word = 65535;
constexpr std::size_t most_per_dimension = 255, longest_label_bytes = 127;

template <typename Number>
void put(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

// Each parameter belongs to the group that was started last.
class ParameterSection {
 public:
  void group(std::string_view name) { add_record(-++group_, name, ""); }

  template <typename Number>
  void number(std::string_view name, Number value) {
    std::string data;
    put(data, value);
    add_parameter(name, sizeof value, {}, data);
  }

  void no_numbers(std::string_view name, int bytes_each) {
    add_parameter(name, bytes_each, {0}, "");
  }

  void two_words(std::string_view name, std::uint32_t value) {
    std::string data;
    put(data, value);
    add_parameter(name, 2, {2}, data);
  }

  void text(std::string_view name, const std::string& value) {
    add_parameter(name, -1, {value.size()}, value);
  }

  // Past 255 texts they continue in NAME2, NAME3 and so on.
  void texts(std::string_view name, std::span<const std::string> values) {
    for (int part = 1; part == 1 || !values.empty(); ++part) {
      const auto some = values.first(std::min(values.size(), most_per_dimension));
      values = values.subspan(some.size());
      std::size_t width = 1;
      for (const std::string& value : some) width = std::max(width, value.size());
      std::string data;
      for (const std::string& value : some) data.append(value).append(width - value.size(), ' ');
      add_parameter(part == 1 ? std::string(name) : fmt::format("{}{}", name, part), -1,
                    {width, some.size()}, data);
    }
  }

  // Whole blocks, with room for the empty record that ends the list.
  std::string blocks() const {
    constexpr char key = 80, intel = 84;
    const std::size_t count = parts_of(4 + records_.size() + 4, c3d_block_bytes);
    std::string bytes = std::string{1, key, char(count), intel} + records_;
    bytes.resize(count * c3d_block_bytes);
    return bytes;
  }

 private:
  void add_parameter(std::string_view name, int type, std::initializer_list<std::size_t> sizes,
                     const std::string& data) {
    std::string body{char(type), char(sizes.size())};
    for (const std::size_t size : sizes) body += char(size);
    add_record(group_, name, body + data);
  }

  void add_record(int id, std::string_view name, const std::string& body) {
    records_.append({char(name.size()), char(id)}).append(name);
    put(records_, std::uint16_t(2 + body.size() + 1));  // From here to the next record.
    records_.append(body).push_back(0);                 // No description.
  }

  std::string records_;
  int group_ = 0;
};

// The finest step that reaches the largest residual, unless the median would be left with too few.
class ResidualScale {
 public:
  static constexpr float most_steps = 255;

  void add(double residual) {
    if (!std::isnormal(residual)) return;
    largest_ = std::max(largest_, residual);
    ++counts_[int(std::floor(bins_per_octave * std::log2(residual)))], ++count_;
  }

  float step() const {
    constexpr double least_steps_of_median = 8;
    std::uint64_t below = 0;
    for (const auto& [bin, count] : counts_) {
      below += count;
      if (2 * below < count_) continue;
      const double median = std::exp2(bin / bins_per_octave);
      return float(std::min(largest_ / most_steps, median / least_steps_of_median));
    }
    return 1;
  }

 private:
  static constexpr double bins_per_octave = 4;

  std::map<int, std::uint64_t> counts_;
  std::uint64_t count_ = 0;
  double largest_ = 0;
};

double residual_of(const TrajectorySample& sample) {
  return std::hypot(sample.sigma[0], sample.sigma[1], sample.sigma[2]);
}

class C3dWriter final : public FrameWriter {
 public:
  C3dWriter(const std::filesystem::path& path, const TrajectoryHeader& header)
      : FrameWriter(path, header) {
    // Readers agree on a long take only if it starts at 1.
    const bool numbers_fit = header.frames.first >= 0 && header.frames.last + 1 < largest_word;
    first_frame_ = numbers_fit ? header.frames.first + 1 : 1;
    last_frame_ = first_frame_ + header.frames.count() - 1;
    const std::size_t parameter_blocks = parameters(0).size() / c3d_block_bytes;
    check_limits(parameter_blocks);
    data_start_ = std::uint16_t(2 + parameter_blocks);
    file().write(header_block(data_start_) + parameters(data_start_));
  }

 private:
  void check_limits(std::size_t parameter_blocks) const {
    for (const std::string& marker : header().markers) {
      if (marker.size() <= longest_label_bytes) continue;
      throw Error(fmt::format("the marker name \"{}\" is too long for C3D", marker),
                  "Shorten it to 127 bytes, or leave \"c3d\" out of `formats`.");
    }
    if (parameter_blocks > most_per_dimension || header().markers.size() > largest_word / 2) {
      throw Error(fmt::format("C3D has no room for {} markers", header().markers.size()),
                  "Leave \"c3d\" out of `formats`.");
    }
  }

  std::string header_block(std::uint16_t data_start) const {
    std::string bytes{2, 80};  // The parameters' block, and the format's key.
    put(bytes, std::uint16_t(header().markers.size()));
    put(bytes, std::uint16_t{0});  // Analogue values in a frame.
    put(bytes, std::uint16_t(first_frame_));
    put(bytes, std::uint16_t(std::min(last_frame_, largest_word)));
    put(bytes, std::uint16_t{0});  // The longest interpolated gap.
    put(bytes, -residual_step_);   // Negative for floats.
    put(bytes, data_start);
    put(bytes, std::uint16_t{0});  // Analogue samples in a frame.
    put(bytes, float(header().rate_hz));
    bytes.resize(c3d_block_bytes);
    return bytes;
  }

  std::string parameters(std::uint16_t data_start) const {
    const std::int64_t frames = header().frames.count();
    ParameterSection section;
    section.group("POINT");
    section.number("USED", std::uint16_t(header().markers.size()));
    section.number("SCALE", -residual_step_);
    section.number("RATE", float(header().rate_hz));
    section.number("DATA_START", data_start);
    // A long take's length is in LONG_FRAMES and in TRIAL, since software differs in where it
    // looks. The format also allows a float here, but ezc3d refuses one.
    section.number("FRAMES", std::uint16_t(std::min(frames, largest_word)));
    section.number("LONG_FRAMES", float(frames));
    section.text("UNITS", header().units);
    section.texts("LABELS", header().markers);
    section.texts("DESCRIPTIONS", std::vector<std::string>(header().markers.size()));
    section.group("ANALOG");
    section.number("USED", std::uint16_t{0});
    section.number("RATE", 0.0F);
    section.number("GEN_SCALE", 1.0F);
    section.no_numbers("SCALE", 4);
    section.no_numbers("OFFSET", 2);
    for (const char* name : {"LABELS", "DESCRIPTIONS", "UNITS"}) section.texts(name, {});
    section.group("FORCE_PLATFORM");
    section.number("USED", std::uint16_t{0});
    section.group("TRIAL");
    section.two_words("ACTUAL_START_FIELD", first_frame_);
    section.two_words("ACTUAL_END_FIELD", last_frame_);
    section.group("MANUFACTURER");
    section.text("SOFTWARE", "recto");
    return section.blocks();
  }

  void survey(std::span<const TrajectorySample> samples) override {
    for (const TrajectorySample& sample : samples) scale_.add(residual_of(sample));
  }

  // Until the ending, a residual is a length.
  void encode(std::int64_t, std::span<const TrajectorySample* const> samples,
              std::string& bytes) const override {
    for (const TrajectorySample* sample : samples) {
      std::array<float, 4> point{0, 0, 0, -1};
      if (sample != nullptr) {
        std::ranges::copy(sample->position, point.begin());
        point[3] = sample->filling == Filling::none
                       ? std::max(std::numeric_limits<float>::min(), float(residual_of(*sample)))
                       : 0;
      }
      put(bytes, point);
    }
  }

  void count_residuals_in_steps() {
    std::vector<std::array<float, 4>> points(4096);
    std::uint64_t offset = (data_start_ - 1) * c3d_block_bytes;
    while (const std::size_t bytes =
               file().read_at(offset, points.data(), std::span(points).size_bytes())) {
      throw_if_stopped();
      for (auto& [x, y, z, residual] : std::span(points).first(bytes / sizeof points[0])) {
        if (residual <= 0) continue;
        residual =
            std::clamp(std::round(residual / residual_step_), 1.0F, ResidualScale::most_steps);
      }
      file().write_at(offset, points.data(), bytes);
      offset += bytes;
    }
  }

  void write_ending() override {
    residual_step_ = scale_.step();
    count_residuals_in_steps();
    const std::string start = header_block(data_start_) + parameters(data_start_);
    file().write_at(0, start.data(), start.size());
    // Some readers take a long take's length from the file's, and would see padding as frames.
    if (last_frame_ >= largest_word) return;
    const std::size_t size = file().size();
    file().write(std::string(rounded_up(size, c3d_block_bytes) - size, '\0'));
  }

  ResidualScale scale_;
  float residual_step_ = 1;
  std::uint16_t data_start_ = 0;
  std::int64_t first_frame_, last_frame_;
};

}  // namespace

std::unique_ptr<TrajectoryWriter> open_c3d(const std::filesystem::path& path,
                                           const TrajectoryHeader& header) {
  return std::make_unique<C3dWriter>(path, header);
}

}  // namespace recto
