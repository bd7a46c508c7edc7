#include "base/http/http_server.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <algorithm>
#include <new>
#include <ranges>
#include <utility>

#include "base/text.h"

namespace sublet {
namespace {

constexpr Duration kLongestGet = 5s;
constexpr Duration kLongestPost = 10s;  // As long as an API server waits for the webhook.
// Go's clients close theirs after 90 s. If we were first, a POST could cross the closing, and is not sent again.
constexpr Duration kLongestIdle = 2min;
// A busy client then connects anew, and so finds a new replica and leaves one that is about to stop.
constexpr Duration kReusedFor = 2s;
constexpr Duration kSweepPeriod = 1s;
constexpr Bytes kMostHeld = 64_MiB;
constexpr int kLongestHeaders = 8192;

Result<Fd> bind_to(const std::string& host, const std::string& port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int status = ::getaddrinfo(host.c_str(), port.c_str(), &hints, &found); status != 0) {
    return fail("{}", ::gai_strerror(status));
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, ::freeaddrinfo);
  Fd socket(::socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int yes = 1;
  const int no = 0;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no);
  if (::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    return std::unexpected(errno_error(errno));
  }
  return socket;
}

Result<Fd> open_listener(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const std::string port = address.substr(colon + 1);
  if (const auto number = parse_integer(port); colon == std::string::npos || number < 1 || number > 65535) {
    return fail(R"(write it like "127.0.0.1:9847" or ":9847")");
  }
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (!host.empty()) return bind_to(host, port);
  auto both = bind_to("::", port);
  return both ? std::move(both) : bind_to("0.0.0.0", port);
}

// libevent tells of no connection's end before its first request, but it clears the callbacks.
bool is_finished(bufferevent* stream) {
  bufferevent_event_cb on_event = nullptr;
  bufferevent_getcb(stream, nullptr, nullptr, &on_event, nullptr);
  return on_event == nullptr;
}

bool has_shaken_hands(bufferevent* stream) {
  const SSL* session = bufferevent_openssl_get_ssl(stream);
  char first = 0;
  // Unlike the session's state, this outlasts an abrupt close.
  return session != nullptr && SSL_get_peer_finished(session, &first, 1) > 0;
}

bool has_hung_up(bufferevent* stream) {
  pollfd peer{.fd = bufferevent_getfd(stream), .events = POLLRDHUP};
  return ::poll(&peer, 1, 0) > 0;
}

Bytes bytes_in(std::size_t size) { return {static_cast<std::int64_t>(size)}; }

HttpServer::Query query_of(evhttp_request* request, std::string path) {
  HttpServer::Query query{std::move(path)};
  const char* key = evhttp_find_header(evhttp_request_get_input_headers(request), HttpServer::kKeyHeader);
  if (key != nullptr) query.key = key;
  const char* text = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request));
  if (evkeyvalq pairs{}; text != nullptr && evhttp_parse_query_str(text, &pairs) == 0) {
    for (const evkeyval* pair = pairs.tqh_first; pair != nullptr; pair = pair->next.tqe_next) {
      query.parameters[pair->key] = pair->value;
    }
    evhttp_clear_headers(&pairs);
  }
  return query;
}

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::listen(EventLoop& loop, const std::string& address, Handler handler,
                                                       TlsIdentity tls) {
  auto socket = open_listener(address);
  if (!socket) return std::unexpected(socket.error().during("listening on {}", quote(address)));
  return std::unique_ptr<HttpServer>(new HttpServer(loop, std::move(*socket), std::move(handler), std::move(tls)));
}

HttpServer::HttpServer(EventLoop& loop, Fd socket, Handler handler, TlsIdentity tls)
    : handler_(std::move(handler)),
      tls_(std::move(tls)),
      socket_(std::move(socket)),
      http_(evhttp_new(loop.base_)),
      sweep_(loop, [this] { sweep(); }) {
  evconnlistener* listener = evconnlistener_new(loop.base_, nullptr, nullptr, LEV_OPT_CLOSE_ON_EXEC, 0, socket_.get());
  if (http_ == nullptr || listener == nullptr || evhttp_bind_listener(http_, listener) == nullptr) {
    throw std::bad_alloc();
  }
  evhttp_set_allowed_methods(http_, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
  evhttp_set_max_headers_size(http_, kLongestHeaders);
  evhttp_set_max_body_size(http_, 0);
  evhttp_set_bevcb(
      http_, [](event_base* base, void* server) { return static_cast<HttpServer*>(server)->admit(base); }, this);
  evhttp_set_gencb(
      http_, [](evhttp_request* request, void* server) { static_cast<HttpServer*>(server)->answer(request); }, this);
}

HttpServer::~HttpServer() {
  lost_ = nullptr;
  while (!connections_.empty()) drop(connections_.begin()->second, Loss::crowded);
  evhttp_free(http_);
}

// libevent bounds neither the number of connections nor their age. The one whose client has kept us waiting longest
// makes way, so idle and slow clients cannot keep a prompt one out.
bufferevent* HttpServer::admit(event_base* base) {
  bufferevent* stream = tls_ ? bufferevent_openssl_socket_new(base, -1, SSL_new(tls_.get()), BUFFEREVENT_SSL_ACCEPTING,
                                                              BEV_OPT_CLOSE_ON_FREE)
                             : bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
  if (stream == nullptr) return nullptr;
  sweep();
  if (std::ssize(connections_) >= most_connections_) {
    drop(*std::ranges::min_element(
             connections_ | std::views::values, {},
             [](const Connection& each) { return std::pair(each.stage == Connection::Stage::answering, each.since); }),
         Loss::crowded);
  }
  bufferevent_incref(stream);
  const Instant now = Clock::now();
  Connection& connection = connections_[stream] = {this, stream, now, now};
  const auto on_input = [](evbuffer*, const evbuffer_cb_info* change, void* own) {
    Connection& receiver = *static_cast<Connection*>(own);
    if (change->n_added > 0) receiver.server->receive(receiver, bytes_in(change->n_added));
  };
  connection.on_input = evbuffer_add_cb(bufferevent_get_input(stream), on_input, &connection);
  if (connection.on_input == nullptr) throw std::bad_alloc();
  sweep_.fire_within(kSweepPeriod);
  return stream;
}

void HttpServer::receive(Connection& connection, Bytes more) {
  using enum Connection::Stage;
  const bool is_next_request = connection.stage == idle && connection.is_reusable;
  if (is_next_request) connection.since = Clock::now();
  if (is_next_request || connection.stage == opening) connection.stage = reading;
  hold(connection, connection.held + more);
}

// It may drop that connection.
void HttpServer::hold(Connection& connection, Bytes bytes) {
  held_ += bytes - std::exchange(connection.held, bytes);
  while (held_ > kMostHeld) {
    drop(*std::ranges::max_element(connections_ | std::views::values, {}, &Connection::held), Loss::crowded);
  }
}

void HttpServer::sweep() {
  using enum Connection::Stage;
  const Instant now = Clock::now();
  const Duration longest_request = post_handler_ ? kLongestPost : kLongestGet;
  Duration pause = kSweepPeriod;
  for (auto next = connections_.begin(); next != connections_.end();) {
    Connection& connection = (next++)->second;
    // Go's clients open spare connections, and keep them for later.
    if (connection.stage == opening && post_handler_ && has_shaken_hands(connection.stream)) {
      connection.stage = idle;
      connection.is_reusable = true;
    }
    const Duration allowed = connection.stage == idle && connection.is_reusable ? kLongestIdle : longest_request;
    if (is_finished(connection.stream)) {
      drop(connection, connection.stage == answering ? Loss::abandoned : Loss::unreadable);
    } else if (now >= connection.since + allowed) {
      drop(connection, Loss::slow);
    } else {
      pause = std::min(pause, connection.since + allowed - now);
    }
  }
  if (!connections_.empty()) sweep_.fire_within(pause);
}

// Our reference keeps the descriptor open, so its number cannot have passed to anything else.
void HttpServer::drop(Connection& connection, Loss loss) {
  bufferevent* stream = connection.stream;
  if (connection.stage != Connection::Stage::idle && lost_) lost_(loss);
  held_ -= connection.held;
  evbuffer_remove_cb_entry(bufferevent_get_input(stream), connection.on_input);
  connections_.erase(stream);
  ::shutdown(bufferevent_getfd(stream), SHUT_RDWR);
  bufferevent_decref(stream);
}

// Null once it has been dropped.
HttpServer::Connection* HttpServer::connection_of(evhttp_request* request) {
  evhttp_connection* link = evhttp_request_get_connection(request);
  const auto found = connections_.find(link != nullptr ? evhttp_connection_get_bufferevent(link) : nullptr);
  return found != connections_.end() ? &found->second : nullptr;
}

void HttpServer::accept_posts(Bytes longest_body, int most_connections, PostHandler handler,
                              std::function<void(Loss)> lost) {
  post_handler_ = std::move(handler);
  lost_ = std::move(lost);
  most_connections_ = most_connections;
  evhttp_set_allowed_methods(http_, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST);
  evhttp_set_max_body_size(http_, longest_body.count);
  // Otherwise a client that is still sending sees a reset, and not the refusal.
  evhttp_set_flags(http_, EVHTTP_SERVER_LINGERING_CLOSE);
}

void HttpServer::accept_queries(std::string prefix, QueryHandler handler) {
  query_prefix_ = std::move(prefix);
  query_handler_ = std::move(handler);
}

// A request outlives its connection, until it is answered.
void HttpServer::answer(evhttp_request* request) {
  Connection* connection = connection_of(request);
  if (connection == nullptr) return send(request, {503});
  connection->stage = Connection::Stage::answering;
  const Responder respond = std::bind_front(&HttpServer::send, this, request);
  const char* given = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
  const std::string path = given != nullptr ? given : "";
  if (query_handler_ && path.starts_with(query_prefix_)) {
    return query_handler_(query_of(request, path.substr(query_prefix_.size())), respond);
  }
  if (evhttp_request_get_command(request) != EVHTTP_REQ_POST) return respond(handler_(path));
  evbuffer* input = evhttp_request_get_input_buffer(request);
  std::string body(evbuffer_get_length(input), '\0');
  evbuffer_remove(input, body.data(), body.size());
  post_handler_(path, body, respond);
}

void HttpServer::send(evhttp_request* request, const Page& page) {
  const evhttp_cmd_type method = evhttp_request_get_command(request);
  Connection* connection = connection_of(request);
  const Instant now = Clock::now();
  const bool is_reusable = connection != nullptr && method == EVHTTP_REQ_POST && now < connection->opened + kReusedFor;
  if (connection != nullptr) {
    if (lost_ && has_hung_up(connection->stream)) lost_(Loss::abandoned);
    connection->stage = Connection::Stage::idle;
    connection->is_reusable = is_reusable;
    if (method == EVHTTP_REQ_POST) connection->since = now;
    hold(*connection, bytes_in(evbuffer_get_length(bufferevent_get_input(connection->stream)) + page.body.size()));
  }
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Content-Type", page.content_type);
  if (!is_reusable) evhttp_add_header(headers, "Connection", "close");
  if (method != EVHTTP_REQ_HEAD) {
    evbuffer_add(evhttp_request_get_output_buffer(request), page.body.data(), page.body.size());
  }
  evhttp_send_reply(request, page.status, nullptr, nullptr);
}

HttpServer::Page readiness_page(bool is_ready, std::span<const std::string> problems) {
  return {is_ready ? 200 : 503, (problems.empty() ? "ok" : join(problems, "\n")) + '\n'};
}

}  // namespace sublet
