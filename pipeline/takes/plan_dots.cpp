#include "pipeline/takes/plan_dots.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/file.hpp"
#include "host/io/table/cell.hpp"
#include "pipeline/json/json.hpp"
#include "pipeline/takes/image_dots.hpp"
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
    Json fields{{"dots", 0}};
    std::uint64_t total = 0, read_images = 0;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
      context.set_progress(double(index) / double(cameras.size()));
      const std::string camera = csv_cell(cameras[index]);
      const SequenceFindings found =
          find_sequence_dots(sequences_, index, [&](std::int64_t frame, auto dots) {
            std::string rows;
            for (const FoundDot& dot : dots) {
              rows +=
                  fmt::format("{},{},{:.4f},{:.4f},{:.2f},{:.2f},{:.0f}\n", frame, camera, dot.x_px,
                              dot.y_px, dot.diameter_px, dot.roundness, dot.brightness);
            }
            write(rows);
          });
      fields["dots"] = total += found.dots;
      read_images += sequences_.folders[index].files.size() - found.unread_images;
      fields["sequences"].push_back({{"camera", cameras[index]},
                                     {"images", sequences_.folders[index].files.size()},
                                     {"unread_images", found.unread_images},
                                     {"dots", found.dots},
                                     {"wrong_size", found.wrong_size},
                                     {"not_round", found.not_round},
                                     {"cut_off", found.cut_off},
                                     {"masked_dots", found.masked_dots}});
      std::ranges::copy(found.warnings, std::back_inserter(findings.warnings));
    }
    findings.fields = to_text(fields);
    if (read_images == 0) {
      throw Error({sequences_.folders[0].path}, "none of the images can be read",
                  "Export them again.");
    }
    findings.summary = fmt::format("{} dots", total);
  }

  ImageSequences sequences_;
};

}  // namespace

void plan_dots(const Job& job, Plan& plan) {
  const JobTable table = job.root.table("dots");
  static_cast<void>(read_dot_limits(job));
  if (!table.has("images")) return;
  const ImageSequences sequences = read_image_sequences(table, job);
  std::vector<std::string> cameras = sequences.cameras();
  std::ranges::sort(cameras);
  if (const auto twice = std::ranges::adjacent_find(cameras); twice != cameras.end()) {
    throw Error(table.location("images"), fmt::format("two folders are called \"{}\"", *twice),
                "Name each folder after its camera, and give `images` one recording.");
  }
  std::ranges::move(sequences.files(), std::back_inserter(plan.inputs));
  PlannedItem item{.name = "dots", .outputs = {dots_file}};
  plan.claim_name(item.name, table.location());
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
