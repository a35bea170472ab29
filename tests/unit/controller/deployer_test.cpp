#include "controller/fleet/deployer.hpp"

#include "controller/on_bus.hpp"
#include "net/scripted_server.hpp"

namespace tactile::controller {
namespace {

using namespace std::chrono_literals;
using Outcome = agent::Ack::Outcome;
using testing::IsEmpty;

/// The links are fakes, so that a pod can fall silent at a chosen moment.
struct Fleet : OnBus {
  struct Agent {
    Link::Handlers handlers;
    std::vector<agent::Update> updates;
  };
  struct FakeLink final : Link {
    explicit FakeLink(Agent& to) : agent(to) {}
    void send(net::Message update) override {
      agent.updates.push_back(agent::decode_update(*update).value());
    }
    Agent& agent;
  };

  Fleet() {
    record(completed);
    record(authority);
    publish(HAProxyPodsDiscoveredEvent{{{"quick"}, {"slow"}}});
    publish(LeadershipChangedEvent{true, "me", 7, tenure});
    for (auto& [name, agent] : agents) agent.handlers.on_open();
    ship("first", true);
    answer("quick");
    answer("slow");
  }

  void ship(const std::string& text, bool complete = false) {
    const FileDelta files = {{"maps/m", {.chunks = {{text, text}}}}};
    publish(DeploymentStartedEvent{std::make_shared<const Shipment>(Shipment{files}), complete});
  }
  void answer(const std::string& pod, Outcome outcome = Outcome::applied) {
    Link::Handlers(agents.at(pod).handlers).on_ack({7, agents.at(pod).updates.back().sequence, outcome});
    publish(ControllerStartedEvent{});
  }

  std::shared_ptr<Tenure> tenure = std::make_shared<Tenure>();
  std::map<std::string, Agent> agents;
  std::vector<Event<DeploymentCompletedEvent>> completed;
  std::vector<Event<WriteAuthorityChangedEvent>> authority;
  Deployer deployer{context,
                    [this](const Pod& pod, const Link::Handlers& handlers) -> Result<std::unique_ptr<Link>> {
                      return std::make_unique<FakeLink>(agents[pod.name] = {handlers});
                    },
                    {.patience = 200ms, .backlog_updates = 3}};
};

TEST_F(Fleet, EffectsWaitForEveryPodThatIsNotOverdue) {
  ASSERT_EQ(completed.size(), 1);
  EXPECT_EQ(authority.back().data.tenure, tenure);
  ship("second");
  answer("quick");
  EXPECT_EQ(completed.size(), 1);
  run_until(loop, [&] { return completed.size() == 2; });
  EXPECT_EQ(completed.back().data.reached, 1);

  ship("third");
  answer("quick");
  run_until(loop, [&] { return completed.size() == 3; });
}

TEST_F(Fleet, WritingStopsWhileNoPodServesTheText) {
  ship("second");
  answer("quick", Outcome::failed);
  answer("slow", Outcome::failed);
  EXPECT_EQ(authority.back().data.tenure, nullptr);
  ship("third");
  answer("quick");
  EXPECT_EQ(authority.back().data.tenure, tenure);
}

TEST_F(Fleet, APodThatLagsIsSentNothingAndThenASnapshot) {
  for (int i = 0; i < 10; ++i) {
    ship(std::to_string(i));
    answer("quick");
  }
  EXPECT_EQ(agents["quick"].updates.size(), 11);
  EXPECT_EQ(agents["slow"].updates.size(), 4);
  answer("slow");
  const agent::Update& last = agents["slow"].updates.back();
  EXPECT_TRUE(last.snapshot);
  EXPECT_EQ(last.sequence, 11);
  EXPECT_EQ(last.files.at("maps/m").chunks.size(), 11);
}

TEST_F(Fleet, APodCannotHaveSnapshotsWithoutPause) {
  const auto& updates = agents["slow"].updates;
  for (int i = 0; i < 20; ++i) answer("slow", Outcome::need_snapshot);
  EXPECT_EQ(updates.size(), 5);
  run_until(loop, [&] { return updates.size() == 6; });
}

TEST_F(Fleet, APodThatKeepsAnsweringUnaskedIsCutOff) {
  std::vector<Event<InstanceDeploymentFailedEvent>> failures;
  record(failures);
  for (int i = 0; i < 1000 && failures.empty(); ++i) answer("slow");
  ASSERT_EQ(failures.size(), 1);
  EXPECT_EQ(failures[0].data.reason, "the agent keeps answering unasked");
}

TEST_F(Fleet, NothingIsSentOnceTheLeadHasRunOut) {
  tenure->until = events::Clock::now();
  for (auto& [name, agent] : agents) agent.updates.clear();
  ship("late");
  for (const auto& [name, agent] : agents) EXPECT_THAT(agent.updates, IsEmpty());
}

}  // namespace
}  // namespace tactile::controller
