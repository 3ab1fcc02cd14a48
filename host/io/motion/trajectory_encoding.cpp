#include "host/io/motion/trajectory_encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/error.hpp"
#include "host/base/units.hpp"
#include "host/io/in_order.hpp"
#include "kernels/shared/scalar.hpp"

namespace recto {

void append_fixed(std::string& text, double value, int decimals) {
  static constexpr double powers[] = {1e0, 1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                      1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
  const double scaled = std::abs(value) * powers[decimals];
  if (!(scaled < 0x1p52)) {
    text += fmt::format("{:.{}f}", value, decimals);
    return;
  }
  auto digits = std::uint64_t(std::llrint(scaled));
  const bool has_sign = value < 0 && digits != 0;
  char letters[24];
  char* first = std::end(letters);
  for (int place = 0; place <= decimals || digits != 0; ++place, digits /= 10) {
    if (place == decimals && place > 0) *--first = '.';
    *--first = char('0' + digits % 10);
  }
  if (has_sign) *--first = '-';
  text.append(first, std::end(letters) - first);
}

int decimals_for(const std::string& units) {
  return 9 + int(std::lround(std::log10(metres_per_unit(units).value_or(1))));
}

void write_in_pieces(File& file, std::int64_t count, std::int64_t per_piece,
                     const EncodePiece& encode) {
  const auto encode_piece = [&](std::int64_t piece) {
    std::string bytes;
    encode(piece * per_piece, std::min((piece + 1) * per_piece, count), bytes);
    return bytes;
  };
  encode_in_order(parts_of(count, per_piece), encode_piece,
                  [&](const std::string& bytes) { file.write(bytes); });
}

FrameWriter::FrameWriter(const std::filesystem::path& path, TrajectoryHeader header)
    : header_(std::move(header)), file_(File::create(path)), next_frame_(header_.frames.first) {
  if (header_.rate_hz > 0) return;
  throw Error(fmt::format("{} must state a rate, and the take has none", header_.name),
              "Add `rate`, in frames a second.");
}

void FrameWriter::write(std::span<const TrajectorySample> samples) {
  survey(samples);
  if (!samples.empty()) write_up_to(samples.back().frame, samples);
}

void FrameWriter::finish() {
  write_up_to(header_.frames.last, {});
  write_ending();
  file_.close();
}

void FrameWriter::write_up_to(std::int64_t last_frame, std::span<const TrajectorySample> samples) {
  const auto encode_frames = [&](std::int64_t first, std::int64_t last, std::string& bytes) {
    auto sample =
        std::ranges::lower_bound(samples, next_frame_ + first, {}, &TrajectorySample::frame);
    std::vector<const TrajectorySample*> of_frame;
    for (std::int64_t frame = next_frame_ + first; frame < next_frame_ + last; ++frame) {
      of_frame.assign(header_.markers.size(), nullptr);
      for (; sample != samples.end() && sample->frame == frame; ++sample) {
        of_frame[sample->marker] = &*sample;
      }
      encode(frame, of_frame, bytes);
    }
  };
  const std::int64_t frames_per_piece = 1024 / std::ssize(header_.markers) + 1;
  write_in_pieces(file_, last_frame + 1 - next_frame_, frames_per_piece, encode_frames);
  next_frame_ = last_frame + 1;
}

}  // namespace recto
