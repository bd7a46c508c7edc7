#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "base/error.h"
#include "base/event_loop.h"
#include "base/http/tls.h"
#include "base/units.h"

struct bufferevent;
struct evbuffer_cb_entry;
struct evhttp;
struct evhttp_request;

namespace sublet {

// Answers on the loop. Whatever clients do, it holds a bounded number of connections and of bytes.
class HttpServer {
 public:
  struct Page {
    int status = 200;
    std::string body;
    const char* content_type = "text/plain; charset=utf-8";
  };
  using Handler = std::function<Page(std::string_view path)>;
  // To be called once, then or later, and not after the server has gone.
  using Responder = std::function<void(const Page&)>;
  using PostHandler = std::function<void(std::string_view path, std::string_view body, Responder respond)>;
  // Why a request got no answer from a handler.
  enum class Loss {
    crowded,     // It made way for others.
    slow,        // It took too long.
    unreadable,  // Its handshake failed, it was too long or not HTTP, or it broke off.
    abandoned,   // Its client had gone by the time of the answer.
  };
  struct Query {
    std::string path;  // After the prefix.
    std::map<std::string, std::string> parameters;
    std::string key;  // From the header `kKeyHeader`.
  };
  using QueryHandler = std::function<void(const Query&, Responder respond)>;

  static constexpr const char* kKeyHeader = "X-Sublet-Key";

  // `address` is "HOST:PORT", "[HOST]:PORT", or ":PORT" for every address. With `tls` it speaks HTTPS.
  // It answers GET and HEAD.
  static Result<std::unique_ptr<HttpServer>> listen(EventLoop& loop, const std::string& address, Handler handler,
                                                    TlsIdentity tls = {});

  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // A longer body is refused with 413. Only after a POST can a connection be used again.
  void accept_posts(Bytes longest_body, int most_connections, PostHandler handler, std::function<void(Loss)> lost);
  // For each GET beneath `prefix`.
  void accept_queries(std::string prefix, QueryHandler handler);
  // For the connections that are yet to come.
  void change_identity(TlsIdentity tls) { tls_ = std::move(tls); }

 private:
  struct Connection {
    enum class Stage { opening, reading, answering, idle };

    HttpServer* server;
    bufferevent* stream;
    Instant opened;
    Instant since;  // The start of its request, or of its idleness.
    Stage stage = Stage::opening;
    bool is_reusable = false;
    Bytes held;  // At most this much is in its buffers.
    evbuffer_cb_entry* on_input = nullptr;
  };

  HttpServer(EventLoop& loop, Fd socket, Handler handler, TlsIdentity tls);
  bufferevent* admit(event_base* base);
  void receive(Connection& connection, Bytes more);
  void hold(Connection& connection, Bytes bytes);
  void sweep();
  void drop(Connection& connection, Loss loss);
  Connection* connection_of(evhttp_request* request);
  void answer(evhttp_request* request);
  void send(evhttp_request* request, const Page& page);

  Handler handler_;
  PostHandler post_handler_;
  std::function<void(Loss)> lost_;
  std::string query_prefix_;
  QueryHandler query_handler_;
  int most_connections_ = 64;
  TlsIdentity tls_;
  Fd socket_;
  evhttp* http_;
  std::map<bufferevent*, Connection> connections_;
  Bytes held_;  // By them all.
  Timer sweep_;
};

// The answer to /readyz: a line for each problem, or "ok".
HttpServer::Page readiness_page(bool is_ready, std::span<const std::string> problems);

}  // namespace sublet
