// An HTTP server for one user on this machine. Every path starts with a secret token.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "host/base/error.hpp"
#include "host/base/file.hpp"

namespace recto::studio {

// The request is sound, and may succeed once the file can be written.
inline constexpr int cannot_store = 507;

// Is answered with its status. DiskFull gives `cannot_store`, and any other Error 400.
class HttpError : public Error {
 public:
  HttpError(int code, const std::string& problem, const std::string& remedy)
      : Error(problem, remedy), status(code) {}
  HttpError(int code, const Error& cause) : Error(cause), status(code) {}

  int status;
};

struct Request {
  std::string method, path;  // The path follows the token and its slash.
  std::map<std::string, std::string> query;
  std::string body;

  // These throw where the query lacks the key.
  [[nodiscard]] const std::string& text(const std::string& key) const;
  [[nodiscard]] double number(const std::string& key) const;
};

// Returns false once the browser has gone.
using ByteSink = std::function<bool(std::string_view)>;

struct Reply {
  std::string type, body;
  std::shared_ptr<const File> file;  // In place of the body.
  bool never_changes = false;        // The browser may keep it.
  bool has_inline_scripts = false;
  std::function<bool(const ByteSink&)> stream;  // In place of the body, too.
};

// The length of a JSON header in four bytes, the header, padded to a multiple of four, then floats.
[[nodiscard]] Reply packed_reply(std::string header, std::span<const float> numbers);

class HttpServer {
 public:
  using Handler = std::function<Reply(const Request&)>;

  // Listens on 127.0.0.1, at any free port if `port` is 0. Handlers run on several threads.
  HttpServer(int port, Handler handler);
  ~HttpServer();

  [[nodiscard]] std::string url() const;

 private:
  struct Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace recto::studio
