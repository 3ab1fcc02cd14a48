#include "bench/workloads/benchmark.hpp"

#include <fmt/core.h>

#include "bench/workloads/workloads.hpp"
#include "examples/plain_jpeg.hpp"
#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/base/scratch_folder.hpp"
#include "host/io/image/photo_reader.hpp"
#include "pipeline/json/json.hpp"
#include "pipeline/json/results.hpp"

namespace recto {
namespace {

constexpr int bench_format = 1;

std::string rate_text(double rate) { return fmt::format("{:.{}f}", rate, rate < 100 ? 2 : 0); }

void print_row(const Measurement& row, std::string& last_kind) {
  if (std::exchange(last_kind, row.kind) != row.kind) {
    const char* heading = row.kind == "ceiling"  ? "Ceilings"
                          : row.kind == "kernel" ? "Kernels alone"
                                                 : "Whole processes, from files to files";
    fmt::print("\n{:48} {:>8} {:9} {:>6}{}\n", heading, "median", "", "spread",
               row.kind == "ceiling" ? "" : "  of ceiling");
  }
  const std::string share =
      row.ceiling.empty()
          ? ""
          : fmt::format("  {:5.{}f}% {}", 100 * row.share, row.share < 0.01 ? 2 : 0, row.ceiling);
  fmt::print("  {:46} {:>8} {:9} {:5.0f}%{}\n", row.name, rate_text(row.rate), row.unit,
             100 * row.spread, share);
}

void print_codecs(const Measurement& row) {
  if (!row.codecs) return;
  const CodecCounts& by = *row.codecs;
  fmt::print(
      "    {}decoded: {} by kernels, {} by hardware, {} by the CPU; encoded: {} by the GPU, {} by "
      "the CPU\n",
      row.fell_back ? "FELL BACK TO THE CPU, so this is no GPU figure\n    " : "",
      by.decoded_by_kernels, by.decoded_by_hardware, by.decoded_by_cpu, by.encoded_by_gpu,
      by.encoded_by_cpu);
}

StoredJson row_json(const Measurement& row, bool has_figures) {
  JsonObject entry;
  JSON_MEMBERS(entry, row, id, kind, name, unit);
  if (has_figures) entry.add("rate", row.rate).add("spread", row.spread);
  if (has_figures && !row.ceiling.empty())
    entry.add("ceiling", row.ceiling).add("share", row.share);
  entry.merge(row.codecs);
  if (row.fell_back) entry.add("fell_back_to_cpu", true);
  return {entry.text()};
}

struct BenchFile {
  std::string machine;
  std::vector<Measurement> rows;
};

BenchFile read_bench_file(const std::filesystem::path& path) {
  try {
    const Json record = read_json(path);
    if (record.at("format") == bench_format) {
      BenchFile file{fmt::format("{}, {} threads; {}", record.at("device").get<std::string>(),
                                 record.at("threads").get<int>(),
                                 record.at("machine").at("processor").get<std::string>())};
      for (const Json& row : record.at("measurements")) {
        if (!row.contains("rate")) continue;  // It was only rehearsed.
        file.rows.push_back({row.at("id"), row.at("kind"), row.at("name"), row.at("unit"),
                             row.at("rate"), row.at("spread")});
      }
      return file;
    }
  } catch (const Json::exception&) {
    // Whatever is amiss, the remedy is the same.
  }
  throw Error({path}, "this is not a file of this version's `recto bench --json`",
              "Write it again with that command.");
}

// To the standard output, where a file's text must not steer the terminal either.
void print_plainly(std::string line) {
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' '; }, '?');
  fmt::print("{}\n", line);
}

// In rows, and over again, until they fill the standard photo.
Image side_by_side(const std::vector<std::string>& files) {
  Image whole(standard_width, standard_height, {3, 1});
  std::size_t count = 0;
  for (int top = 0, row_height = 0; top < standard_height; top += row_height) {
    row_height = standard_height - top;
    for (int left = 0, width = 0; left < standard_width; left += width) {
      const std::string& file = files[count++ % files.size()];
      const auto photo = open_photo(file);
      if (photo->info().format != whole.view().format)
        throw Error({file}, "the photo is not 8-bit RGB", "Give `--real` ordinary colour photos.");
      width = std::min(photo->info().width, standard_width - left);
      row_height = std::min(photo->info().height, row_height);
      const Image part = photo->read({0, 0, width, row_height});
      for (int y = 0; y < row_height; ++y)
        std::copy_n(part.view().row(y), part.view().row_bytes(), whole.view().at(left, top + y));
    }
  }
  return whole;
}

}  // namespace

void compare_bench_files(const std::string& first_path, const std::string& second_path) {
  const BenchFile first = read_bench_file(first_path), second = read_bench_file(second_path);
  print_plainly(fmt::format("A: {}: {}", first_path, first.machine));
  print_plainly(fmt::format("B: {}: {}", second_path, second.machine));
  fmt::print("\n{:48} {:>8} {:>8} {:9} {:>7}\n", "", "A", "B", "", "B / A");
  for (const Measurement& a : first.rows) {
    const auto b = std::ranges::find(second.rows, a.id, &Measurement::id);
    if (b == second.rows.end()) continue;
    const bool is_noise =
        std::abs(a.rate - b->rate) <= (a.rate * a.spread + b->rate * b->spread) / 2;
    print_plainly(fmt::format("{:48} {:>8} {:>8} {:9} {:7.2f}{}", a.name, rate_text(a.rate),
                              rate_text(b->rate), a.unit, b->rate / a.rate,
                              is_noise ? "  within the spread" : ""));
  }
}

void run_benchmark(Devices& devices, const BenchOptions& options,
                   const std::vector<std::pair<std::string, std::string>>& machine) {
  JsonObject head(JsonStyle::key_per_line);
  head.add("format", bench_format)
      .add("device", devices.description())
      .add("threads", devices.threads)
      .add("machine", machine);
  for (const auto& [subject, fact] : machine) fmt::print("{:10} {}\n", subject, fact);
  fmt::print("{:10} {}, --threads {}\n", options.rehearse ? "rehearsing" : "measuring",
             devices.description(), devices.threads);
  std::fflush(stdout);

  const ScratchFolder scratch(std::filesystem::temp_directory_path());
  const std::filesystem::path jpeg = scratch.path() / "standard.jpg";
  write_plain_jpeg(jpeg,
                   (options.real.empty() ? standard_photo() : side_by_side(options.real)).view());
  const Image photo = open_photo(jpeg)->read({0, 0, standard_width, standard_height});
  // The ceilings are one card's, so the processes get only that one.
  BenchSetup setup{devices, {"--device=cpu"}, options.rehearse, scratch.path(), jpeg, photo.view()};
  if (const GpuBackend* gpu = setup.gpu()) {
    setup.device_options = {fmt::format("--device=cuda:{}", gpu->gpu().index),
                            "--gpu-decoder=" + options.gpu_decoder};
  }
  std::string last_kind;
  std::vector<StoredJson> rows;
  // The file is written after each row, so that a run which is cut short keeps what it has.
  Scoreboard board([&](const Measurement& row) {
    if (options.rehearse) {
      fmt::print("  {:46} rehearsed\n", row.name);
    } else {
      print_row(row, last_kind);
    }
    if (setup.gpu() != nullptr) print_codecs(row);
    std::fflush(stdout);
    rows.push_back(row_json(row, !options.rehearse));
    if (!options.json.empty())
      write_file(options.json, JsonObject(head).add("measurements", rows).text());
  });
  measure_ceilings(setup, board);
  measure_kernels(setup, board);
  measure_processes(setup, board);
}

}  // namespace recto
