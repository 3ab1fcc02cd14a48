#include <glog/logging.h>

#include <cstdio>
#include <cstdlib>

#include "cli/command_line.hpp"
#include "cli/commands.hpp"

int main(int argc, char** argv) {
  // Ceres reports a rejected step through glog, whatever its own options say.
  FLAGS_minloglevel = google::GLOG_FATAL;
  const int status = recto::run_command_line(argc, argv);
  if (status != int(recto::Exit::interrupted)) return status;
  // A search that the stop left behind may still use the libraries' static objects.
  std::fflush(nullptr);
  std::quick_exit(status);
}
