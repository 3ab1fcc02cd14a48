#include <algorithm>

#include "bench/workloads/benchmark.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/machine.hpp"
#include "host/base/error.hpp"
#include "host/base/file.hpp"

namespace recto {

Exit bench_command(const BenchArguments& arguments) {
  if (!arguments.compare.empty()) {
    compare_bench_files(arguments.compare[0], arguments.compare[1]);
    return Exit::all_done;
  }
  if (gpus_are_simulated() && !arguments.rehearse) {
    throw Error("this program's GPU is simulated, so it gives no benchmark",
                "Measure with `recto bench`, or add --rehearse.");
  }
  // A path that cannot be written should not cost the minute.
  if (!arguments.json.empty()) File::append(arguments.json).close();
  Devices devices =
      open_devices(parse_device(arguments.device, arguments.gpu_decoder), arguments.threads);
  if (devices.choice.kind == DeviceChoice::Kind::automatic) open_gpus(devices);
  run_benchmark(devices,
                {arguments.json, arguments.real, arguments.gpu_decoder, arguments.rehearse},
                describe_machine());
  std::ranges::for_each(devices.warnings, say_warning);
  return Exit::all_done;
}

}  // namespace recto
