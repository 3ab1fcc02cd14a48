#include <fmt/core.h>

#include <algorithm>

#include "host/base/file.hpp"
#include "host/io/table/cell.hpp"
#include "pipeline/takes/image_dots.hpp"
#include "pipeline/takes/plan_takes.hpp"
#include "pipeline/takes/take_work.hpp"

namespace recto {
namespace {

constexpr const char* dots_file = "dots.csv";

class DotsWork final : public Work {
 public:
  explicit DotsWork(ImageSequences sequences) : sequences_(std::move(sequences)) {}

  void produce(WorkContext& context, Backend&) override {
    File table = File::create(context.stage(dots_file));
    table.write("frame,camera,x,y,diameter_px,roundness,brightness\n");
    find_all(context, [&](std::string_view rows) { table.write(rows); });
    table.close();
  }

  void check(WorkContext& context, Backend&) override {
    find_all(context, [](std::string_view) {});
  }

 private:
  void find_all(WorkContext& context, const std::function<void(std::string_view)>& write) const {
    const std::vector<std::string> cameras = sequences_.cameras();
    Findings& findings = context.findings();
    DotsResult result;
    std::uint64_t read_images = 0;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
      context.set_progress(double(index) / double(cameras.size()));
      const std::string camera = csv_cell(cameras[index]);
      const SequenceResult found = find_sequence_dots(
          sequences_, index, findings.warnings, [&](std::int64_t frame, auto dots) {
            std::string rows;
            for (const FoundDot& dot : dots) {
              rows +=
                  fmt::format("{},{},{:.4f},{:.4f},{:.2f},{:.2f},{:.0f}\n", frame, camera, dot.x_px,
                              dot.y_px, dot.diameter_px, dot.roundness, dot.brightness);
            }
            write(rows);
          });
      result.dots += found.dots;
      read_images += found.images - found.unread_images;
      result.sequences.push_back(found);
    }
    findings.result.edit<DotsResult>() = result;
    if (read_images == 0) {
      throw Error({sequences_.folders[0].path}, "none of the images can be read",
                  "Export them again.");
    }
    findings.summary = fmt::format("{} dots", result.dots);
  }

  ImageSequences sequences_;
};

}  // namespace

void plan_dots(const Job& job, Plan& plan) {
  const DotSettings& dots = job.takes->dots;
  if (dots.images.empty()) return;
  const ImageSequences sequences = find_image_sequences(dots.images, dots);
  std::vector<std::string> cameras = sequences.cameras();
  std::ranges::sort(cameras);
  if (const auto twice = std::ranges::adjacent_find(cameras); twice != cameras.end()) {
    throw Error(dots.images[0].where,
                fmt::format("two folders or videos are called \"{}\"", *twice),
                "Name each after its camera, and give `images` one recording.");
  }
  std::ranges::move(sequences.files(), std::back_inserter(plan.inputs));
  PlannedItem item{.name = "dots", .outputs = {dots_file}};
  plan.claim_name(item.name, dots.where);
  try {
    sequences.add_to(item.fingerprint);
    item.cost = sequences.cost(take_threads());
  } catch (const Error& error) {
    item.failure = error.what();
  }
  item.start = [sequences] { return std::make_unique<DotsWork>(sequences); };
  plan.items.push_back(std::move(item));
}

}  // namespace recto
