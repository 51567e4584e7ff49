#pragma once

#include <memory>
#include <string>

#include "base/file.h"
#include "hbase_client/store.h"

namespace calllog::hfile {

// A folder in which HFiles wait until the region servers have copied them. Its files can be read by
// their owner and by the folder's group. For any number of threads.
class Staging {
 public:
  // Uses the folder `name` inside `location`, which is a path or a webhdfs:// or swebhdfs://
  // URL. It removes what an earlier run has left there. `retrier` must outlive it.
  static std::unique_ptr<Staging> Open(const std::string& location, const std::string& name,
                                       const StoreSettings& store, Retrier& retrier);

  // Removes the folder with all that it holds.
  virtual ~Staging() = default;

  virtual File Create(const std::string& name) = 0;
  // Takes the finished file, and returns the path under which HBase finds it.
  virtual std::string Publish(const std::string& name, File file) = 0;
  virtual void Remove(const std::string& name) = 0;
};

}  // namespace calllog::hfile
