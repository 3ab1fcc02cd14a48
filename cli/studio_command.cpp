#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/job_setup.hpp"
#include "pipeline/job/job_table.hpp"
#include "studio/routes.hpp"

namespace recto {

Exit studio_command(const JobArguments& arguments, int port) {
  // Blocked before any thread starts, so that only the wait below gets them.
  sigset_t endings;
  sigemptyset(&endings);
  for (const int ending : {SIGINT, SIGTERM}) sigaddset(&endings, ending);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_IGN);

  const auto thread_limit = limit_threads(arguments.threads);
  studio::Routes routes(read_job_header(JobTable::read(arguments.job)).file,
                        parse_device(arguments.device, arguments.gpu_decoder), arguments.threads);
  const studio::HttpServer server(
      port, [&](const studio::Request& request) { return routes.answer(request); });
  say(fmt::format(
      "Open this address in a browser on this machine. Ctrl-C ends the studio.\n\n  {}\n",
      server.url()));
  if (isatty(STDOUT_FILENO) == 0) {
    fmt::print("{}\n", server.url());
    std::fflush(stdout);
  }

  int received = 0;
  sigwait(&endings, &received);
  // A second signal ends the process without waiting for a run to stop.
  pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
  return Exit::all_done;
}

}  // namespace recto
