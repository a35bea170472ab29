#include "events/bus.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <thread>

#include "events/scatter_gather.hpp"

namespace tactile::events {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

struct Number {
  static constexpr std::string_view kName = "Number";
  int value;
};

struct Word {
  static constexpr std::string_view kName = "Word";
  using Answer = Number;
  std::string text;
};

/// Runs tasks, and lets time pass, only when told to.
class ManualScheduler : public Scheduler {
 public:
  void post(std::function<void()> task) override { ready_.push_back(std::move(task)); }
  void post_after(Clock::duration /*delay*/, std::function<void()> task) override {
    delayed_.push_back(std::move(task));
  }
  void run() {
    for (; !ready_.empty(); ready_.pop_front()) ready_.front()();
  }
  void pass_time() {
    for (auto& task : std::exchange(delayed_, {})) post(std::move(task));
    run();
  }

 private:
  std::deque<std::function<void()>> ready_;
  std::vector<std::function<void()>> delayed_;
};

struct BusTest : testing::Test {
  Bus::Subscription collect_numbers() {
    return bus.subscribe<Number>(scheduler,
                                 [this](const auto& event) { numbers.push_back(event.data.value); });
  }
  Bus::Subscription count_letters(std::string name) {
    return respond<Word>(bus, scheduler, std::move(name),
                         [](const Word& word) { return Number{static_cast<int>(word.text.size())}; });
  }
  Bus::Subscription ask(std::string text, std::set<std::string> responders) {
    return request(bus, scheduler, Word{std::move(text)}, 7, std::move(responders), 10s,
                   [this](Gathered<Number> gathered) { results.push_back(std::move(gathered)); });
  }

  ManualScheduler scheduler;
  Bus bus;
  std::vector<int> numbers;
  std::vector<Gathered<Number>> results;
};

TEST_F(BusTest, ReplaysWhatWasPublishedBeforeItsStart) {
  bus.publish(Number{1});
  const auto subscription = collect_numbers();
  bus.publish(Number{2});
  scheduler.run();
  EXPECT_THAT(numbers, IsEmpty());
  bus.start();
  bus.publish(Word{"of another type"});
  bus.publish(Number{3});
  scheduler.run();
  EXPECT_THAT(numbers, ElementsAre(1, 2, 3));
}

TEST_F(BusTest, ASlowSubscriberLosesNothingWhileAnObserverCountsDrops) {
  bus.start();
  std::vector<std::string_view> observed;
  const auto observer =
      bus.observe(scheduler, 2, [&](const AnyEvent& event) { observed.push_back(event.name); });
  const auto subscription = collect_numbers();
  {
    const auto publish_many = [this] {
      for (int i = 0; i < 1000; ++i) bus.publish(Number{i});
    };
    const std::jthread first(publish_many);
    const std::jthread second(publish_many);
  }
  scheduler.run();
  EXPECT_EQ(numbers.size(), 2000);
  EXPECT_EQ(bus.dropped(), 1998);

  bus.publish(Word{});
  scheduler.run();
  EXPECT_THAT(observed, ElementsAre("Number", "Number", "Word"));
}

TEST_F(BusTest, ADroppedSubscriptionMissesEvenWhatWasQueued) {
  bus.start();
  auto subscription = collect_numbers();
  bus.publish(Number{1});
  subscription.reset();
  scheduler.run();
  EXPECT_THAT(numbers, IsEmpty());
}

TEST_F(BusTest, GathersEachRequestsOwnAnswersUnderItsCorrelationId) {
  bus.start();
  std::set<CorrelationId> correlations;
  const std::vector subscriptions = {
      bus.observe(scheduler, 100, [&](const AnyEvent& event) { correlations.insert(event.correlation); }),
      count_letters("unasked"),
      count_letters("a"),
      count_letters("b"),
      ask("one", {"a", "b"}),
      ask("three", {"b"})};
  scheduler.run();
  scheduler.pass_time();
  ASSERT_EQ(results.size(), 2);
  EXPECT_THAT(results[0].answers, ElementsAre(Key("a"), Key("b")));
  EXPECT_THAT(results[0].silent, IsEmpty());
  EXPECT_EQ(results[0].answers.at("b").value, 3);
  EXPECT_EQ(results[1].answers.at("b").value, 5);
  EXPECT_THAT(correlations, ElementsAre(7));
}

TEST_F(BusTest, NamesWhoStayedSilent) {
  bus.start();
  const std::vector subscriptions = {count_letters("a"), ask("one", {"a", "b"})};
  std::ignore = ask("called off", {"b"});
  scheduler.run();
  EXPECT_THAT(results, IsEmpty());
  scheduler.pass_time();
  ASSERT_EQ(results.size(), 1);
  EXPECT_THAT(results[0].answers, ElementsAre(Key("a")));
  EXPECT_THAT(results[0].silent, ElementsAre("b"));
}

}  // namespace
}  // namespace tactile::events
