#include <cmath>

#include "host/io/motion/trajectory_encoding.hpp"
#include "host/io/table/cell.hpp"

namespace recto {
namespace {

class CsvWriter final : public TrajectoryWriter {
 public:
  CsvWriter(const std::filesystem::path& path, const TrajectoryHeader& header)
      : file_(File::create(path)),
        decimals_(decimals_for(header.units)),
        has_filling_(header.has_filling) {
    for (const std::string& marker : header.markers) cells_.push_back(',' + csv_cell(marker));
    file_.write("frame,marker,X,Y,Z,views,rms_px,sigma_x,sigma_y,sigma_z");
    file_.write(has_filling_ ? ",filled\n" : "\n");
  }

  void write(std::span<const TrajectorySample> samples) override {
    write_in_pieces(file_, std::ssize(samples), 512,
                    [&](std::int64_t first, std::int64_t last, std::string& text) {
                      for (; first < last; ++first) append_row(text, samples[first]);
                    });
  }

  void finish() override { file_.close(); }

 private:
  void append_row(std::string& text, const TrajectorySample& sample) const {
    const auto append_cell = [&](double value, int decimals) {
      text += ',';
      if (!std::isnan(value)) append_fixed(text, value, decimals);
    };
    text += std::to_string(sample.frame);
    text += cells_[sample.marker];
    for (const double coordinate : sample.position) append_cell(coordinate, decimals_);
    append_cell(sample.views, 0);
    if (sample.filling == Filling::none) {
      append_cell(sample.rms_px, 5);
      for (const double sigma : sample.sigma) append_cell(sigma, decimals_);
      if (has_filling_) text += ",no";
    } else {
      text += sample.filling == Filling::spline ? ",,,,,spline" : ",,,,,body";
    }
    text += '\n';
  }

  File file_;
  int decimals_;
  bool has_filling_;
  std::vector<std::string> cells_;
};

}  // namespace

std::unique_ptr<TrajectoryWriter> open_trajectory_csv(const std::filesystem::path& path,
                                                      const TrajectoryHeader& header) {
  return std::make_unique<CsvWriter>(path, header);
}

}  // namespace recto
