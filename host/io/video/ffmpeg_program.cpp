#include "host/io/video/ffmpeg_program.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/stop.hpp"

namespace recto {
namespace {

[[noreturn]] void throw_unstarted(const std::string& program, int error_number) {
  if (error_number == ENOENT) {
    throw Error(fmt::format("videos are read by the program {}, which is not on the PATH", program),
                "Install FFmpeg, as with `sudo apt install ffmpeg`.");
  }
  throw Error(fmt::format("{} cannot be started: {}", program,
                          std::generic_category().message(error_number)),
              "Check the installation of FFmpeg, and the limits on processes and open files.");
}

void close_end(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

// Without the variables that colour the log or copy it into a file.
std::vector<char*> plain_environment() {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("AV_LOG_") && !text.starts_with("FFREPORT="))
      variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

pid_t spawn(const std::vector<std::string>& command, int output, int messages) {
  std::vector<char*> arguments;
  for (const std::string& argument : command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  const std::vector<char*> environment = plain_environment();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, messages, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  // In a group of its own, Ctrl-C does not end it as a damaged video would. If this process is
  // killed, the broken pipe ends it.
  sigset_t none, all;
  sigemptyset(&none), sigfillset(&all);
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  posix_spawnattr_setsigmask(&settings, &none);
  posix_spawnattr_setsigdefault(&settings, &all);
  posix_spawnattr_setflags(&settings,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t id = 0;
  const int failure =
      posix_spawnp(&id, arguments[0], &files, &settings, arguments.data(), environment.data());
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw_unstarted(command[0], failure);
  return id;
}

// Removes the finished lines from `text`.
void take_lines(std::string& text, const std::function<void(std::string_view)>& take) {
  std::size_t start = 0;
  for (std::size_t end = 0; (end = text.find('\n', start)) != text.npos; start = end + 1) {
    take(std::string_view(text).substr(start, end - start));
  }
  text.erase(0, start);
}

// "[h264 @ 0x5581] [error] text", with any number of sources.
FfmpegMessage message_of(std::string_view line) {
  FfmpegMessage message;
  while (message.level.empty() && line.starts_with('[') && line.find("] ") != line.npos) {
    const std::string_view tag = line.substr(1, line.find("] ") - 1);
    (tag.find(" @ ") == tag.npos ? message.level : message.source) = tag;
    line.remove_prefix(tag.size() + 3);
  }
  message.text = line;
  return message;
}

// A host program that ignores SIGCHLD leaves no status to collect, which counts as success.
int status_of(pid_t id) {
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

}  // namespace

std::vector<std::string> ffmpeg_input(const std::filesystem::path& file) {
  return {"-protocol_whitelist", "file", "-format_whitelist",
          "mov,avi,matroska",    "-i",   "file:" + std::filesystem::absolute(file).string()};
}

FfmpegProgram::Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_unstarted("ffmpeg", errno);
  ours = ends[0], theirs = ends[1];
  fcntl(ours, F_SETFL, O_NONBLOCK);
}

FfmpegProgram::Pipe::~Pipe() { close_end(ours), close_end(theirs); }

FfmpegProgram::FfmpegProgram(const std::vector<std::string>& command, Listener listener)
    : listener_(std::move(listener)) {
  fcntl(output_.ours, F_SETPIPE_SZ, 1 << 20);
  id_ = spawn(command, output_.theirs, messages_.theirs);
  close_end(output_.theirs), close_end(messages_.theirs);
}

FfmpegProgram::~FfmpegProgram() {
  if (id_ == 0) return;
  kill(-id_, SIGKILL);  // Its group, since it may be a script around the real program.
  status_of(id_);
}

void FfmpegProgram::hear_messages() {
  std::array<char, 8192> bytes;
  while (messages_.ours >= 0) {
    const ssize_t count = ::read(messages_.ours, bytes.data(), bytes.size());
    if (count == 0) close_end(messages_.ours);
    if (count <= 0) return;
    unfinished_message_.append(bytes.data(), std::size_t(count));
    take_lines(unfinished_message_, [&](std::string_view line) { listener_(message_of(line)); });
    throw_if_stopped();
  }
}

std::size_t FfmpegProgram::read(void* bytes, std::size_t count) {
  constexpr int patience_ms = 20;
  std::size_t done = 0;
  while (done < count && (output_.ours >= 0 || messages_.ours >= 0)) {
    throw_if_stopped();
    std::array<pollfd, 2> pipes{{{output_.ours, POLLIN, 0}, {messages_.ours, POLLIN, 0}}};
    poll(pipes.data(), pipes.size(), patience_ms);
    if (pipes[0].revents != 0) {
      const ssize_t more = ::read(output_.ours, static_cast<char*>(bytes) + done, count - done);
      if (more == 0) close_end(output_.ours);
      if (more > 0) done += std::size_t(more);
    }
    if (pipes[1].revents != 0 || done == count) hear_messages();
  }
  return done;
}

void FfmpegProgram::read_lines(const std::function<void(std::string_view)>& take) {
  std::string text, piece(1 << 16, '\0');
  while (const std::size_t count = read(piece.data(), piece.size())) {
    take_lines(text.append(piece, 0, count), take);
  }
}

bool FfmpegProgram::has_succeeded() { return status_of(std::exchange(id_, 0)) == 0; }

}  // namespace recto
