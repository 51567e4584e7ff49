#include "kafka/handle.h"

#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

#include "kafka/library.h"

namespace calllog::kafka {

void Destroy::operator()(char* text) const { std::free(text); }

// Once a topic was deleted while it was being read, the library can keep a reference to its
// partitions, and then waits for its own threads for ever. Such a client is left behind.
void Destroy::operator()(rd_kafka_t* client) const {
  rd_kafka_set_log_level(client, -1);  // its log goes to an object that is about to end
  std::packaged_task<void()> task([client] { rd_kafka_destroy(client); });
  const std::future<void> done = task.get_future();
  std::jthread thread(std::move(task));
  if (done.wait_for(std::chrono::seconds(2)) != std::future_status::ready) thread.detach();
}

void Destroy::operator()(rd_kafka_AdminOptions_t* options) const {
  rd_kafka_AdminOptions_destroy(options);
}
void Destroy::operator()(rd_kafka_conf_t* conf) const { rd_kafka_conf_destroy(conf); }
void Destroy::operator()(rd_kafka_error_t* error) const { rd_kafka_error_destroy(error); }
void Destroy::operator()(rd_kafka_message_t* message) const { rd_kafka_message_destroy(message); }
void Destroy::operator()(const rd_kafka_metadata_t* metadata) const {
  rd_kafka_metadata_destroy(metadata);
}
void Destroy::operator()(rd_kafka_mock_cluster_t* cluster) const {
  rd_kafka_mock_cluster_destroy(cluster);
}
void Destroy::operator()(rd_kafka_NewTopic_t* topic) const { rd_kafka_NewTopic_destroy(topic); }
void Destroy::operator()(rd_kafka_event_t* event) const { rd_kafka_event_destroy(event); }
void Destroy::operator()(rd_kafka_queue_t* queue) const { rd_kafka_queue_destroy(queue); }
void Destroy::operator()(rd_kafka_topic_t* topic) const { rd_kafka_topic_destroy(topic); }
void Destroy::operator()(rd_kafka_topic_partition_list_t* list) const {
  rd_kafka_topic_partition_list_destroy(list);
}

}  // namespace calllog::kafka
