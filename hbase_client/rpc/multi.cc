#include "hbase_client/rpc/multi.h"

#include <algorithm>

namespace calllog::rpc {
namespace {

// The actions are in the order of their indexes. The results need not be.
std::exception_ptr ReadRegion(pb::RegionActions& asked, const pb::RegionResults& results,
                              std::string_view& cells, std::vector<Row>& rows) {
  if (results.has_exception()) return std::make_exception_ptr(RemoteException(results.exception()));
  if (results.actions_size() != asked.actions_size()) ThrowMalformed("results are missing");
  std::exception_ptr failure;
  std::vector<bool> answered(static_cast<size_t>(asked.actions_size()));
  std::vector<bool> put_off(answered.size());
  for (const pb::ActionResult& result : results.actions()) {
    const auto action = std::lower_bound(
        asked.actions().begin(), asked.actions().end(), result.index(),
        [](const pb::Action& each, uint32_t index) { return each.index() < index; });
    const auto place = static_cast<size_t>(action - asked.actions().begin());
    if (place == answered.size() || action->index() != result.index() || answered[place]) {
      ThrowMalformed("a result belongs to no action");
    }
    answered[place] = true;
    if (result.has_exception()) {
      put_off[place] =
          action->has_get() && result.exception().name().ends_with("MultiActionResultTooLarge");
      if (!put_off[place] && !failure)
        failure = std::make_exception_ptr(RemoteException(result.exception()));
    } else if (action->has_get()) {
      Row& row = rows.at(result.index()) =
          TakeRow(cells, static_cast<size_t>(result.result().cells()));
      if (!row.cells.empty() && row.key != action->get().name())
        ThrowMalformed("it has another row");
      row.key = action->get().name();
    }
  }
  int kept = 0;
  for (size_t place = 0; place < put_off.size(); ++place) {
    if (put_off[place]) asked.mutable_actions()->SwapElements(kept++, static_cast<int>(place));
  }
  while (asked.actions_size() > kept) asked.mutable_actions()->RemoveLast();
  return failure;
}

// A quota or a limit of size says nothing about the region.
bool BlamesRegion(const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
    return false;
  } catch (const Error& error) {
    return !AsksForLess(error.what());
  }
}

int ActionsIn(const pb::MultiRequest& request) {
  int count = 0;
  for (const pb::RegionActions& region : request.regions()) count += region.actions_size();
  return count;
}

}  // namespace

void Multi::Clear() {
  request_.Clear();
  cells_.clear();
  regions_.clear();
  actions_ = 0;
}

pb::Action& Multi::Add(const Region& region) {
  if (regions_.empty() || regions_.back() != &region) {
    regions_.push_back(&region);
    region.Name(*request_.add_regions()->mutable_region());
  }
  pb::Action& action = *request_.mutable_regions()->rbegin()->add_actions();
  action.set_index(actions_++);
  return action;
}

std::vector<std::exception_ptr> Multi::ReadReply(pb::MultiRequest& request,
                                                 const pb::MultiResponse& response,
                                                 std::string_view cells, std::vector<Row>& rows) {
  if (response.regions_size() != request.regions_size()) ThrowMalformed("regions are missing");
  std::vector<std::exception_ptr> failures;
  failures.reserve(static_cast<size_t>(request.regions_size()));
  for (int i = 0; i < request.regions_size(); ++i) {
    failures.push_back(ReadRegion(*request.mutable_regions(i), response.regions(i), cells, rows));
  }
  return failures;
}

std::vector<Row> Multi::Run(Cluster& cluster, Locator& locator, Millis timeout) {
  std::vector<Row> rows(request_.regions(0).actions(0).has_get() ? actions_ : 0);
  for (int waiting = 0; (waiting = ActionsIn(request_)) > 0;) {
    std::vector<std::exception_ptr> failures;
    try {
      const CellBlock reply =
          cluster.Run(regions_.front()->server,
                      {kRegionService, "Multi", request_, response_, timeout, cells_});
      failures = ReadReply(request_, response_, reply.bytes(), rows);
    } catch (const Error&) {
      failures.assign(regions_.size(), std::current_exception());
    }
    for (size_t i = 0; i < regions_.size(); ++i)
      locator.Report(*regions_[i], BlamesRegion(failures[i]));
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
    if (ActionsIn(request_) == waiting) ThrowMalformed("it postpones every row");
  }
  return rows;
}

}  // namespace calllog::rpc
