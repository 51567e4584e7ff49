#include "base/http_server.h"

#include <httplib.h>
#include <netdb.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

namespace calllog {
namespace {

constexpr size_t kMostRequestBytes = size_t{16} << 10;
constexpr Millis kRequestTime(10'000);
constexpr Millis kReadPatience(2000);
constexpr Millis kWritePatience(30'000);
constexpr ptrdiff_t kMostWaiting = 512;

int MakeBell() {
  const int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (bell < 0) throw Error("cannot start the HTTP server: too many files are open");
  return bell;
}

}  // namespace

// A client's socket, which gives out one request of limited size and never waits for it. The
// library's own stream reads lines of any length, and any number of them.
class HttpServer::ClientStream : public httplib::Stream {
 public:
  explicit ClientStream(socket_t socket) : socket_(socket) {}
  ClientStream(const ClientStream&) = delete;

  ~ClientStream() override {
    shutdown(socket_, SHUT_RDWR);
    close(socket_);
  }

  // Takes what has come. True if the request is whole, or no more of it can come.
  bool Receive() {
    const ssize_t count =
        recv(socket_, &request_[received_], request_.size() - received_, MSG_DONTWAIT);
    if (count <= 0) return count == 0 || errno != EAGAIN;
    received_ += static_cast<size_t>(count);
    last_heard_ = Clock::now();
    return received_ == request_.size() ||
           std::string_view(request_.data(), received_).contains("\n\r\n");
  }

  // When to stop waiting for more.
  Clock::time_point deadline() const {
    return std::min(connected_ + kRequestTime, last_heard_ + kReadPatience);
  }

  ssize_t read(char* bytes, size_t size) override {
    if (!is_readable()) return -1;
    size = std::min(size, received_ - taken_);
    std::copy_n(&request_[taken_], size, bytes);
    taken_ += size;
    return static_cast<ssize_t>(size);
  }

  ssize_t write(const char* bytes, size_t size) override {
    for (size_t sent = 0; sent < size;) {
      const ssize_t count = send(socket_, bytes + sent, size - sent, MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count >= 0) {
        sent += static_cast<size_t>(count);
      } else if (errno != EAGAIN || !is_writable()) {
        return -1;
      }
    }
    return static_cast<ssize_t>(size);
  }

  bool is_readable() const override { return taken_ < received_; }

  bool is_writable() const override {
    pollfd watched{.fd = socket_, .events = POLLOUT};
    return TEMP_FAILURE_RETRY(poll(&watched, 1, static_cast<int>(kWritePatience.count()))) > 0;
  }

  socket_t socket() const override { return socket_; }

  void get_remote_ip_and_port(std::string& ip, int& /*port*/) const override {
    sockaddr_storage address{};
    socklen_t size = sizeof address;
    std::array<char, NI_MAXHOST> host{};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (getpeername(socket_, generic, &size) == 0)
      getnameinfo(generic, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    ip = host.data();
  }

  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}

  void Adjust(httplib::Request& request) const {
    // Ranges let a small request ask for a huge reply, and the library's compression is slow.
    request.ranges.clear();
    request.headers.erase("Accept-Encoding");
    // The library decodes %XX in every header, which would change a token.
    constexpr std::string_view kName = "\nauthorization:";
    const std::string_view text(request_.data(), taken_);
    if (const size_t name = Lower(text).find(kName); name != std::string::npos) {
      const std::string_view value = text.substr(name + kName.size());
      request.headers.erase("Authorization");
      request.headers.emplace("Authorization", Trim(value.substr(0, value.find('\r'))));
    }
  }

 private:
  const socket_t socket_;
  const Clock::time_point connected_ = Clock::now();
  Clock::time_point last_heard_ = connected_;
  std::array<char, kMostRequestBytes> request_{};
  size_t received_ = 0;
  size_t taken_ = 0;
};

class HttpServer::Impl : private httplib::Server {
 public:
  Impl(const Address& address, size_t threads, Answer answer);
  ~Impl() override;

 private:
  friend class Lobby;

  bool process_and_close_socket(socket_t socket) override;

  std::unique_ptr<Lobby> lobby_;
  std::thread thread_;
};

// Where clients wait, all on one thread, until their requests are whole and a worker serves them.
class HttpServer::Lobby {
 public:
  using Client = std::shared_ptr<ClientStream>;

  Lobby(Impl& server, size_t threads)
      : server_(server),
        workers_(threads),
        thread_([this](const std::stop_token& closing) { Run(closing); }) {}

  ~Lobby() {
    thread_.request_stop();
    eventfd_write(bell_, 1);
    thread_.join();
    workers_.shutdown();
    close(bell_);
  }

  void Add(Client client) {
    if (client->Receive()) return Serve(std::move(client));
    const std::lock_guard lock(mutex_);
    arrived_.push_back(std::move(client));
    eventfd_write(bell_, 1);
  }

 private:
  void Serve(Client client) {
    workers_.enqueue([this, stream = std::move(client)] { Process(server_, *stream); });
  }

  // The library's newer releases also take the two addresses.
  static void Process(auto& server, ClientStream& stream) {
    bool closed = false;
    const auto adjust = [&](httplib::Request& request) { stream.Adjust(request); };
    if constexpr (requires { server.process_request(stream, true, closed, adjust); }) {
      server.process_request(stream, /*close_connection=*/true, closed, adjust);
    } else {
      std::string address;
      int port = 0;
      stream.get_remote_ip_and_port(address, port);
      server.process_request(stream, address, port, "", 0, /*close_connection=*/true, closed,
                             adjust);
    }
  }

  void Run(const std::stop_token& closing) {
    std::vector<Client> waiting;  // oldest first
    while (!closing.stop_requested()) {
      TakeArrivals(waiting);
      std::vector<pollfd> watched;
      Millis patience = kRequestTime;
      for (const Client& client : waiting) {
        watched.push_back({.fd = client->socket(), .events = POLLIN});
        patience = std::min(patience, Until(client->deadline()));
      }
      watched.push_back({.fd = bell_, .events = POLLIN});
      poll(watched.data(), watched.size(), static_cast<int>(patience.count()));
      eventfd_t rings = 0;
      eventfd_read(bell_, &rings);
      for (size_t i = 0; i < waiting.size(); ++i) {
        const bool whole = watched[i].revents != 0 && waiting[i]->Receive();
        if (whole || Clock::now() >= waiting[i]->deadline()) Serve(std::move(waiting[i]));
      }
      std::erase(waiting, nullptr);
    }
  }

  // A crowd pushes out those who have waited longest, so it cannot use up the process's files.
  void TakeArrivals(std::vector<Client>& waiting) {
    const std::lock_guard lock(mutex_);
    waiting.insert(waiting.end(), arrived_.begin(), arrived_.end());
    arrived_.clear();
    if (std::ssize(waiting) > kMostWaiting) {
      waiting.erase(waiting.begin(), waiting.end() - kMostWaiting);
    }
  }

  Impl& server_;
  const int bell_ = MakeBell();  // wakes the thread
  std::mutex mutex_;
  std::vector<Client> arrived_;
  httplib::ThreadPool workers_;
  std::jthread thread_;
};

HttpServer::Impl::Impl(const Address& address, size_t threads, Answer answer)
    : lobby_(std::make_unique<Lobby>(*this, threads)) {
  set_pre_routing_handler(
      [answer = std::move(answer)](const httplib::Request& request, httplib::Response& response) {
        if (request.method == "GET" || request.method == "HEAD") {
          answer(request, response);
        } else {
          response.status = 405;
          response.set_header("Allow", "GET, HEAD");
        }
        return HandlerResponse::Handled;
      });
  new_task_queue = [] { return new httplib::ThreadPool(1); };  // it only fills the lobby
  set_tcp_nodelay(true);
  // The default, SO_REUSEPORT, would let a second process take half of this one's requests.
  set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  if (!bind_to_port(address.host, address.port)) {
    throw Error("cannot listen on {}; is it in use, and an address of this machine?",
                address.ToString());
  }
  ::listen(svr_sock_, SOMAXCONN);  // the library's backlog of five drops a burst of clients
  thread_ = std::thread([this] { listen_after_bind(); });
  // A stop that came before this would be ignored.
  while (!is_running()) std::this_thread::yield();
}

HttpServer::Impl::~Impl() {
  stop();
  thread_.join();
}

bool HttpServer::Impl::process_and_close_socket(socket_t socket) {
  lobby_->Add(std::make_shared<ClientStream>(socket));
  return true;
}

HttpServer::HttpServer(const Address& address, size_t threads, Answer answer)
    : impl_(std::make_unique<Impl>(address, threads, std::move(answer))) {}

HttpServer::~HttpServer() = default;

}  // namespace calllog
