#include "controller/on_bus.hpp"
#include "controller/reconciliation/reconciler.hpp"
#include "controller/resources/index_sync_tracker.hpp"
#include "net/scripted_server.hpp"

namespace tactile::controller {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

TEST_F(OnBus, OneCycleRunsAtATimeAndChangesMergeMeanwhile) {
  const Reconciler reconciler(context);
  std::vector<Event<ReconciliationTriggeredEvent>> cycles;
  record(cycles);
  watched(object("a"), 1);
  EXPECT_THAT(cycles, IsEmpty());
  publish(IndexSynchronizedEvent{}, 2);
  watched(object("b", "old"), 3);
  watched(object("b", "new"), 4);
  publish(ReconciliationFailedEvent{}, 99);
  ASSERT_EQ(cycles.size(), 1);
  EXPECT_THAT(cycles[0].data.changes.at("pods").objects, ElementsAre(Key(store::ObjectKey{"n", "a"})));

  publish(ReconciliationFailedEvent{}, 2);
  ASSERT_EQ(cycles.size(), 2);
  EXPECT_EQ(cycles[1].correlation, 3);
  EXPECT_THAT(cycles[1].data.changes.at("pods").objects,
              ElementsAre(testing::Pair(testing::_, object("b", "new"))));

  publish(ReconciliationCompletedEvent{}, 3);
  EXPECT_EQ(cycles.size(), 2);
  watched(object("c"), 5);
  EXPECT_EQ(cycles.size(), 3);
}

TEST_F(OnBus, AnOverdueSyncNamesTheResourceAndKeepsWaiting) {
  std::vector<Event<IndexSyncOverdueEvent>> overdue;
  std::vector<Event<IndexSynchronizedEvent>> synchronized;
  const IndexSyncTracker tracker(context, *config, 5ms);
  record(synchronized);
  publish(ResourceSyncCompleteEvent{"pods", 0});
  publish(ResourceWatchFailedEvent{"teams", "denied"});
  record(overdue);
  run_until(loop, [&] { return overdue.size() >= 2; });
  for (const auto& event : overdue) EXPECT_EQ(event.data.resource + " " + event.data.error, "teams denied");
  EXPECT_THAT(synchronized, IsEmpty());

  publish(ResourceSyncCompleteEvent{"teams", 0});
  publish(ResourceSyncCompleteEvent{"teams", 0});
  EXPECT_EQ(synchronized.size(), 1);
}

}  // namespace
}  // namespace tactile::controller
