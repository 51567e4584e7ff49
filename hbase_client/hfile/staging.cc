#include "hbase_client/hfile/staging.h"

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "base/url.h"
#include "hbase_client/remote/http_client.h"
#include "hbase_client/rpc/channel.h"

namespace calllog::hfile {
namespace {

namespace fs = std::filesystem;

class LocalStaging : public Staging {
 public:
  explicit LocalStaging(const fs::path& folder) : folder_(fs::absolute(folder).lexically_normal()) {
    fs::remove_all(folder_);
    fs::create_directories(folder_);
    // A folder's group is passed on only while it keeps this bit.
    const fs::perms inherited = fs::status(folder_).permissions() & fs::perms::set_gid;
    fs::permissions(folder_, fs::perms{0750} | inherited);
  }

  ~LocalStaging() override {
    std::error_code error;
    fs::remove_all(folder_, error);
    if (error) log::Warning("cannot remove {}: {}", folder_.string(), error.message());
  }

  File Create(const std::string& name) override {
    return {folder_ / name, O_WRONLY | O_CREAT | O_EXCL};
  }

  std::string Publish(const std::string& name, File /*file*/) override {
    // HBase tests these bits for the user who asks, who may not own the file. The folder guards it.
    fs::permissions(folder_ / name, fs::perms{0666});
    return "file://" + (folder_ / name).string();
  }

  void Remove(const std::string& name) override { fs::remove(folder_ / name); }

 private:
  const fs::path folder_;
};

class WebHdfsStaging : public Staging {
 public:
  WebHdfsStaging(Endpoint name_node, std::string folder, Retrier& retrier)
      : name_node_(std::move(name_node)), folder_(std::move(folder)), retrier_(retrier) {
    // A wrong address should show at once, so these are not retried.
    Delete(folder_);
    Ask("PUT", folder_, "MKDIRS&permission=750");
  }

  ~WebHdfsStaging() override {
    try {
      Delete(folder_);
    } catch (const std::exception& error) {
      log::Warning("cannot remove {}: {}", folder_, error.what());
    }
  }

  File Create(const std::string& /*name*/) override { return File::Scratch({}); }

  std::string Publish(const std::string& name, File file) override {
    std::string path = folder_ + '/' + name;
    retrier_.Run([&] {
      Upload(Ask("PUT", path, "CREATE&overwrite=true&permission=640").get_header_value("Location"),
             file);
    });
    return path;
  }

  void Remove(const std::string& name) override {
    retrier_.Run([&] { Delete(folder_ + '/' + name); });
  }

 private:
  void Delete(const std::string& path) { Ask("DELETE", path, "DELETE&recursive=true"); }

  httplib::Response Ask(const std::string& method, const std::string& path,
                        const std::string& operation) {
    std::string target = fmt::format("/webhdfs/v1{}?op={}", path, operation);
    if (!name_node_.kerberos) target += "&user.name=" + rpc::HadoopUser();
    return Send(name_node_, [&](httplib::Client& client, const httplib::Headers& headers) {
      return method == "PUT" ? client.Put(target, headers, "", "application/octet-stream")
                             : client.Delete(target, headers);
    });
  }

  // The name node names a data node, in a URL that holds the right to write.
  void Upload(const std::string& location, const File& file) {
    constexpr size_t kChunkBytes = size_t{1} << 20;
    const Url url = Url::Parse(location);
    if (url.scheme != (name_node_.scheme == Endpoint::Scheme::kHttps ? "https" : "http")) {
      throw NeedsOperator("--bulk: the name node does not name a data node with its own protocol");
    }
    Endpoint data_node = name_node_;
    data_node.address = Address::Parse(url.hosts);
    data_node.kerberos.reset();
    Send(data_node, [&](httplib::Client& client, const httplib::Headers& headers) {
      const auto provide = [&](size_t offset, size_t size, httplib::DataSink& sink) {
        const std::string chunk = file.ReadAt(offset, std::min(size, kChunkBytes));
        return sink.write(chunk.data(), chunk.size());
      };
      return client.Put(url.path, headers, file.Size(), provide, "application/octet-stream");
    });
  }

  static httplib::Response Send(const Endpoint& server, const HttpClient::Request& request) {
    const std::string place = "--bulk: WebHDFS at " + server.address.ToString();
    try {
      const httplib::Result reply = HttpClient(server).Send(request);
      if (!reply)
        throw Unavailable("{} does not answer ({})", place, httplib::to_string(reply.error()));
      if (reply->status < 400) return *reply;
      const auto body = ParseJson(reply->body);
      const auto pointer = nlohmann::json::json_pointer("/RemoteException/message");
      const std::string reason = body.contains(pointer) ? DumpJson(body[pointer]) : reply->reason;
      if (reply->status < 500)
        throw NeedsOperator("HTTP {}: {:.300}", reply->status, Printable(reason));
      throw Unavailable("{}: HTTP {}: {:.300}", place, reply->status, Printable(reason));
    } catch (const NeedsOperator& error) {
      throw NeedsOperator("{}: {}", place, error.what());
    }
  }

  const Endpoint name_node_;
  const std::string folder_;
  Retrier& retrier_;
};

}  // namespace

std::unique_ptr<Staging> Staging::Open(const std::string& location, const std::string& name,
                                       const StoreSettings& store, Retrier& retrier) {
  if (!location.contains("://")) return std::make_unique<LocalStaging>(fs::path(location) / name);

  const Url url = Url::Parse(location);
  const bool secure = url.scheme == "swebhdfs";
  if ((!secure && url.scheme != "webhdfs") || url.path.empty() || !url.user.empty() ||
      url.path.find_first_of("%?#:") != std::string::npos) {
    throw UsageError(
        "--bulk takes a folder, or webhdfs://HOST:PORT/FOLDER or swebhdfs://HOST:PORT/FOLDER with "
        "the name node's HTTP port, and none of % ? # : in the folder");
  }
  Endpoint name_node{.scheme = secure ? Endpoint::Scheme::kHttps : Endpoint::Scheme::kHttp,
                     .address = Address::Parse(url.hosts, secure ? 9871 : 9870),
                     .tls = store.tls,
                     .timeout = store.call_timeout};
  if (store.kerberos.enabled()) {
    name_node.kerberos = store.kerberos;
    name_node.kerberos->service.clear();  // that one is HBase's
  }
  return std::make_unique<WebHdfsStaging>(
      name_node, (fs::path(url.path) / name).lexically_normal().string(), retrier);
}

}  // namespace calllog::hfile
