// Jobs from files to files, each timed as a process of its own, from its start to its exit.
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/workloads/workloads.hpp"
#include "examples/examples.hpp"
#include "examples/plain_jpeg.hpp"
#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/base/scratch_folder.hpp"
#include "host/base/stop.hpp"
#include "host/io/image/image_writer.hpp"
#include "pipeline/json/json.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

void run_as_process(const BenchSetup& setup, const fs::path& folder) {
  std::vector<std::string> words{fs::read_symlink("/proc/self/exe"), "run", folder / "job.toml",
                                 "--quiet", fmt::format("--threads={}", setup.devices.threads)};
  words.insert(words.end(), setup.device_options.begin(), setup.device_options.end());
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t process = 0;
  int status = -1;
  if (posix_spawn(&process, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0) {
    waitpid(process, &status, 0);
  }
  throw_if_stopped();
  if (status != 0) throw Error("a benchmark's job failed", "Its messages are above.");
}

Json report_of(const fs::path& folder) { return read_json(folder / "out/report.json"); }

// What a GPU should do of a job, beside its kernels.
struct GpuCodecs {
  bool decodes, encodes;
};

void note_codecs(const Json& report, GpuCodecs meant, Measurement& row) {
  const Json &decoded = report["decoded_by"], &encoded = report["encoded_by"];
  const CodecCounts counts{decoded["cpu"], decoded["gpu_kernels"], decoded["gpu_hardware"],
                           encoded["cpu"], encoded["gpu"]};
  if (!row.fell_back) row.codecs = counts;
  row.fell_back |=
      (meant.decodes && counts.decoded_by_cpu > 0) || (meant.encodes && counts.encoded_by_cpu > 0);
  for (const Json& item : report["items"]) {
    row.fell_back |= to_text(item["warnings"]).find("tried again on the CPU") != std::string::npos;
  }
}

// A figure that the CPU helped with gets another id, so that no table takes it for the GPU's.
Measurement measure_job(const BenchSetup& setup, const fs::path& folder, const Measurement& named,
                        double amount, GpuCodecs meant) {
  Measurement noted;
  Measurement row = measure(named, amount, setup.times(3), [&] {
    fs::remove_all(folder / "out");
    const double seconds = by_the_clock([&] { run_as_process(setup, folder); })();
    note_codecs(report_of(folder), setup.gpu() != nullptr ? meant : GpuCodecs{}, noted);
    return seconds;
  });
  row.codecs = noted.codecs;
  row.fell_back = noted.fell_back;
  if (row.fell_back) row.id += "_on_cpu";
  return row;
}

const char* codec_ceiling(const Scoreboard& board, const Measurement& row) {
  return board.has("gpu_codec") && !row.fell_back ? "gpu_codec" : "codec";
}

struct BenchPhoto {
  fs::path file;
  ImageView pixels;
};

struct PhotoWorkload {
  std::string id, name;
  BenchPhoto photo;
  SpeedJob job;
  int count;
  bool writes_jpeg = true;
};

void measure_photos(const BenchSetup& setup, Scoreboard& board, const PhotoWorkload& workload) {
  const ScratchFolder folder(setup.folder);
  const auto& [file, photo] = workload.photo;
  const SpeedJob job = photo.width == small_width ? for_small_photo(workload.job) : workload.job;
  const int count = setup.times(workload.count);
  const bool is_jpeg = file.extension() == ".jpg";
  write_speed_job(folder.path(), file, count, job, workload.writes_jpeg);
  const Measurement row =
      measure_job(setup, folder.path(), {workload.id, "process", workload.name, "photos/s"}, count,
                  {is_jpeg, workload.writes_jpeg});

  const Json items = report_of(folder.path())["items"];
  require_right(std::ssize(items) == count, row);
  for (const Json& item : {items.front(), items.back()}) {
    const auto result = open_photo(folder.path() / "out" / item["outputs"][0].get<std::string>());
    require_right(
        result->info().width == job.width && result->info().height == job.height &&
            shows_photo(result->read({0, 0, job.width, job.height}).view(), photo, job.corners),
        row);
  }
  const double pixels = double(photo.width) * photo.height + double(job.width) * job.height;
  if (workload.writes_jpeg) {
    board.add(row, codec_ceiling(board, row), 1e-6 * pixels / 2);  // Its pixel is read and written.
  } else {
    board.add(row, "memory_copy", 1e-9 * pixels * photo.format.pixel_bytes());
  }
}

// The low bytes are noise, as a scanner's are.
Image deepened(ImageView photo) {
  Image deep(photo.width, photo.height, {3, 2});
  for (int y = 0; y < photo.height; ++y) {
    auto* samples = reinterpret_cast<std::uint16_t*>(deep.view().row(y));
    for (unsigned i = 0; i < photo.row_bytes(); ++i) {
      samples[i] = photo.row(y)[i] << 8 | (i + 7919 * y) * (i + 31) * 2654435761U >> 24;
    }
  }
  return deep;
}

void measure_mesh(const BenchSetup& setup, Scoreboard& board) {
  const ScratchFolder folder(setup.folder);
  write_mesh_example(folder.path());
  double count = 0, megapixels = 0;
  for (const auto& entry : fs::directory_iterator(folder.path() / "photos")) {
    const PhotoInfo info = open_photo(entry.path())->info();
    megapixels += 1e-6 * info.width * info.height;
    ++count;
  }
  const Measurement row = measure_job(
      setup, folder.path(), {"job_mesh", "process", "Mesh texturing: the mesh example", "photos/s"},
      count, {.decodes = true});
  int checked = 0;
  const Json report = report_of(folder.path());
  for (const Json& item : report["items"]) {
    if (item.value("kind", "") != "mesh" || !item.value("check_rms_px", Json()).is_number())
      continue;
    require_right(item["check_rms_px"] < 1 && item["coverage"] > 0.5, row);
    ++checked;
  }
  require_right(checked > 0, row);
  board.add(row, "codec", megapixels / count);
}

}  // namespace

void measure_processes(const BenchSetup& setup, Scoreboard& board) {
  const int threads = setup.devices.threads;
  // A GPU's start-up is spread over more photos.
  const int few = setup.gpu() != nullptr ? 150 : 2 * threads;
  const BenchPhoto standard{setup.jpeg, setup.photo};
  const BenchPhoto small{setup.folder / "small.jpg",
                         setup.photo.crop({0, 0, small_width, small_height})};
  write_plain_jpeg(small.file, small.pixels);
  const BenchPhoto& photo = setup.rehearses ? small : standard;
  const auto measure_one = [&](const PhotoWorkload& workload) {
    measure_photos(setup, board, workload);
  };

  measure_one({"job_standard", "The standard photo job", standard, standard_job,
               std::max(standard_photos, 3 * few)});
  measure_one({"job_one_photo", "The same, one photo alone", photo, standard_job, 1});
  measure_one({"job_small", "Many photos of 2 MP", small, standard_job, 60 * few});
  measure_one({"job_turn", "Turned 45 degrees", photo, turned_job, few});
  measure_one({"job_scale", "Shrunk to 0.7", photo, scaled_job, 2 * few});
  measure_one({"job_shrink", "Shrunk to 0.3", photo, shrunk_job, 2 * few});
  measure_one({"job_oblique", "Oblique", photo, oblique_job, 2 * few});
  // The CPU deflates, on any device.
  const int tiffs = std::min(2 * threads, 16);
  measure_one({"job_to_tiff", "JPEG to TIFF", photo, standard_job, tiffs, false});
  measure_one(
      {"job_to_tiff_scale", "JPEG to TIFF, shrunk to 0.7", photo, scaled_job, tiffs, false});
  measure_one(
      {"job_to_tiff_shrink", "JPEG to TIFF, shrunk to 0.3", photo, shrunk_job, tiffs, false});
  measure_one({"job_to_tiff_oblique", "JPEG to TIFF, oblique", photo, oblique_job, tiffs, false});
  {
    const Image pixels = deepened(photo.pixels);
    const BenchPhoto deep{setup.folder / "deep.tif", pixels.view()};
    write_image(deep.file, deep.pixels, {.compress = false});
    measure_one({"job_tiff", "16-bit TIFF, in and out", deep, standard_job, tiffs / 2, false});
    measure_one(
        {"job_tiff_scale", "16-bit TIFF, shrunk to 0.7", deep, scaled_job, tiffs / 2, false});
    fs::remove(deep.file);
  }
  measure_mesh(setup, board);
}

}  // namespace recto
