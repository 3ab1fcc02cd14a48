#include "tests/simulator/card_process.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include "tests/simulator/simulator.hpp"

namespace recto::simulator {
namespace {

struct Pages {
  void* first;
  std::size_t bytes;

  void protect(int access) const { mprotect(first, bytes, access); }
};

struct Command {
  Pages pages;  // To protect, or none for a launch.
  int access;
  Grid grid;
};

void require_of_system(bool has_worked) {
  if (has_worked) return;
  std::perror("the simulated device cannot start");
  std::abort();
}

std::uint8_t* map_arena(int access) {
  void* arena =
      mmap(nullptr, arena_bytes, access, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require_of_system(arena != MAP_FAILED);
  madvise(arena, arena_bytes, MADV_DONTDUMP);
  return static_cast<std::uint8_t*>(arena);
}

// These belong to a card's process.
int to_host = -1;
Pages host_heap, host_stack;
sigjmp_buf after_fault;

[[noreturn]] void serve_host() {
  static Command command;
  for (const Pages& pages : {host_heap, host_stack}) pages.protect(PROT_NONE);
  while (recv(to_host, &command, sizeof command, MSG_WAITALL) == sizeof command) {
    cudaError_t status = cudaSuccess;
    if (command.pages.first != nullptr) {
      command.pages.protect(command.access);
    } else if (const int signal = sigsetjmp(after_fault, 1); signal != 0) {
      // Kernels are compiled to trap at a misaligned access.
      status = signal == SIGILL ? cudaErrorMisalignedAddress : cudaErrorIllegalAddress;
    } else {
      status = run_grid(command.grid);
    }
    send(to_host, &status, sizeof status, MSG_NOSIGNAL);
  }
  for (const Pages& pages : {host_heap, host_stack}) pages.protect(PROT_READ | PROT_WRITE);
#ifdef __SANITIZE_ADDRESS__
  _exit(0);
#else
  std::exit(0);  // It writes the counts of coverage.
#endif
}

[[noreturn]] void become_card(int socket) {
  to_host = socket;
  {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
      void *first = nullptr, *last = nullptr;
      std::sscanf(line.c_str(), "%p-%p", &first, &last);
      const Pages pages{first, std::size_t(static_cast<char*>(last) - static_cast<char*>(first))};
      if (line.ends_with("[heap]")) host_heap = pages;
      if (line.ends_with("[stack]")) host_stack = pages;
    }
  }
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL}) {
    std::signal(signal, [](int caught) { siglongjmp(after_fault, caught); });
  }
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
  leave_the_stack(serve_host);
}

struct CardProcesses {
  CardProcesses() {
    for (int card = 0; card < most_cards; ++card) {
      int ends[2] = {};
      require_of_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
      sockets[card] = ends[0];
      ids[card] = fork();
      require_of_system(ids[card] >= 0);
      if (ids[card] == 0) {
        for (int other = 0; other <= card; ++other) close(sockets[other]);
        become_card(ends[1]);
      }
      close(ends[1]);
    }
    for (int card = 0; card < most_cards; ++card) {
      // A size of 0 asks for a second mapping of the same pages.
      void* again = mremap(arenas[card], 0, arena_bytes, MREMAP_MAYMOVE);
      require_of_system(again != MAP_FAILED);
      mprotect(again, arena_bytes, PROT_READ | PROT_WRITE);
      back_doors[card] = static_cast<std::uint8_t*>(again);
    }
  }
  CardProcesses(const CardProcesses&) = delete;
  CardProcesses& operator=(const CardProcesses&) = delete;

  ~CardProcesses() {
    for (const int socket : sockets) close(socket);
    for (const pid_t id : ids) waitpid(id, nullptr, 0);
  }

  cudaError_t ask(int card, const Command& command) const {
    cudaError_t status = cudaErrorUnknown;
    send(sockets[card], &command, sizeof command, MSG_NOSIGNAL);
    TEMP_FAILURE_RETRY(recv(sockets[card], &status, sizeof status, MSG_WAITALL));
    return status;
  }

  std::uint8_t* pinned = map_arena(PROT_READ | PROT_WRITE);
  std::uint8_t* arenas[most_cards] = {map_arena(PROT_NONE), map_arena(PROT_NONE)};
  std::uint8_t* back_doors[most_cards] = {};
  int sockets[most_cards] = {};
  pid_t ids[most_cards] = {};
};

// Before any other object, so that the cards inherit next to nothing.
[[gnu::init_priority(101)]] const CardProcesses card_processes;

}  // namespace

std::uint8_t* card_arena(int card) { return card_processes.arenas[card]; }
std::uint8_t* pinned_arena() { return card_processes.pinned; }
std::uint8_t* back_door(int card) { return card_processes.back_doors[card]; }

void set_access_of_kernels(int card, void* pages, std::size_t bytes, bool is_allowed) {
  card_processes.ask(card, {{pages, bytes}, is_allowed ? PROT_READ | PROT_WRITE : PROT_NONE});
}

cudaError_t run_on_card(int card, const Grid& grid) {
  return card_processes.ask(card, {.grid = grid});
}

}  // namespace recto::simulator
