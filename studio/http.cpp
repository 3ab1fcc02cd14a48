#include "studio/http.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <sys/random.h>

#include <thread>

#include "host/io/table/cell.hpp"
#include "pipeline/json/writer.hpp"

namespace recto::studio {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t most_request_bytes = 256 << 20;
constexpr int connection_threads = 24;  // A tab keeps six connections open, each on a thread.

std::string random_token() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw_file_error("random bytes", "read", errno);
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

// Takes the same time wherever the two differ.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

// A failure breaks the connection, so that the browser keeps no part for the whole.
void send_stream(const Reply& reply, httplib::Response& response) {
  response.set_chunked_content_provider(
      reply.type, [stream = reply.stream](std::size_t, httplib::DataSink& sink) {
        try {
          const auto write = [&](std::string_view part) {
            return sink.write(part.data(), part.size());
          };
          if (!stream(write)) return false;
        } catch (const Error&) {
          return false;
        }
        sink.done();
        return true;
      });
}

// Through a provider, since the library would spend seconds on compressing a plain body.
void send_reply(Reply reply, httplib::Response& response) {
  response.set_header("Cache-Control", reply.never_changes ? "private, max-age=3600" : "no-store");
  response.set_header(
      "Content-Security-Policy",
      fmt::format("default-src 'self' data: blob:; script-src 'self'{}; style-src 'self' "
                  "'unsafe-inline'; frame-ancestors '{}'; base-uri 'none'; form-action 'none'",
                  reply.has_inline_scripts ? " 'unsafe-inline'" : "",
                  reply.type == "application/pdf" ? "self" : "none"));
  if (reply.stream) return send_stream(reply, response);
  const std::size_t size = reply.file ? reply.file->size() : reply.body.size();
  if (size == 0) return;
  const auto held = std::make_shared<const Reply>(std::move(reply));
  response.set_content_provider(
      size, held->type, [held, size](std::size_t at, std::size_t count, httplib::DataSink& sink) {
        if (at >= size) return false;
        count = std::min({count, size - at, std::size_t{1} << 20});
        if (!held->file) return sink.write(held->body.data() + at, count);
        std::string piece(count, '\0');
        try {
          return held->file->read_at(at, piece.data(), count) == count &&
                 sink.write(piece.data(), count);
        } catch (const Error&) {
          return false;
        }
      });
}

void send_error(int status, const std::string& message, httplib::Response& response) {
  response.status = status;
  send_reply({"application/json", JsonObject().add("error", message).text()}, response);
}

}  // namespace

const std::string& Request::text(const std::string& key) const {
  const auto found = query.find(key);
  if (found == query.end()) throw Error("the request lacks \"" + key + '"', "Reload the page.");
  return found->second;
}

double Request::number(const std::string& key) const {
  const std::optional<double> value = parse_number(text(key));
  if (!value || std::abs(*value) > 1e9) {
    throw Error("the request's \"" + key + "\" is not a usable number", "Reload the page.");
  }
  return *value;
}

Reply packed_reply(std::string header, std::span<const float> numbers) {
  header.append(-header.size() % 4, ' ');
  const auto length = std::uint32_t(header.size());
  std::string body(reinterpret_cast<const char*>(&length), sizeof length);
  body += header;
  body.append(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
  return {"application/octet-stream", std::move(body)};
}

struct HttpServer::Listener {
  // Another site's page can send requests to this port, directly or by a name that it points here.
  std::optional<std::string> refusal(const httplib::Request& request) const {
    const std::string host = request.get_header_value("Host");
    const std::string suffix = port == 80 ? "" : fmt::format(":{}", port);
    if (host != loopback + suffix && host != "localhost" + suffix) {
      return "The studio answers only at the address that it printed.";
    }
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
      return "The studio answers only its own page.";
    }
    if (!starts_with_secret(request.path, prefix)) {
      return "Open the whole address that `recto studio` printed, with its token.";
    }
    return std::nullopt;
  }

  void answer(const httplib::Request& request, httplib::Response& response) const {
    try {
      send_reply(handler({request.method == "HEAD" ? "GET" : request.method,
                          request.path.substr(prefix.size()),
                          {request.params.begin(), request.params.end()},
                          request.body}),
                 response);
    } catch (const HttpError& error) {
      send_error(error.status, error.what(), response);
    } catch (const DiskFull& error) {
      send_error(cannot_store, error.what(), response);
    } catch (const std::exception& error) {
      send_error(400, error.what(), response);
    }
  }

  Handler handler;
  std::string prefix = "/" + random_token() + "/";
  int port = 0;
  httplib::Server server;
  std::thread thread;
};

HttpServer::HttpServer(int port, Handler handler) : listener_(std::make_unique<Listener>()) {
  Listener& listener = *listener_;
  httplib::Server& server = listener.server;
  listener.handler = std::move(handler);
  server.new_task_queue = [] { return new httplib::ThreadPool(connection_threads); };
  // The library's default would let a second program listen on the same port.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_tcp_nodelay(true).set_keep_alive_timeout(1).set_keep_alive_max_count(1000);
  server.set_payload_max_length(most_request_bytes);
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"Referrer-Policy", "same-origin"},
                              {"Cross-Origin-Resource-Policy", "same-origin"}});
  server.set_pre_routing_handler([&listener](const httplib::Request& request, auto& response) {
    const std::optional<std::string> reason = listener.refusal(request);
    if (!reason) return httplib::Server::HandlerResponse::Unhandled;
    send_error(403, *reason, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  const httplib::Server::Handler answer = [&listener](const auto& request, auto& response) {
    listener.answer(request, response);
  };
  server.Get("[^]*", answer).Post("[^]*", answer);

  listener.port = port == 0 ? server.bind_to_any_port(loopback)
                            : (server.bind_to_port(loopback, port) ? port : -1);
  if (listener.port < 0) {
    throw Error(fmt::format("cannot listen on port {} of {}", port, loopback),
                "Another program may have it. Leave out --port to get a free one.");
  }
  listener.thread = std::thread([&server] { server.listen_after_bind(); });
  // Until then stop() would do nothing.
  while (!server.is_running()) std::this_thread::yield();
}

HttpServer::~HttpServer() {
  listener_->server.stop();
  listener_->thread.join();
}

std::string HttpServer::url() const {
  return fmt::format("http://{}:{}{}", loopback, listener_->port, listener_->prefix);
}

}  // namespace recto::studio
