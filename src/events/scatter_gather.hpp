#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "events/bus.hpp"

/// One question to several named responders. A question is a payload with a member type `Answer`.
namespace tactile::events {

template <Payload Question>
struct Request {
  static constexpr std::string_view kName = Question::kName;
  /// Tells apart requests that have one cause, and so one correlation id.
  std::uint64_t id;
  Question question;
};

template <Payload Answer>
struct Response {
  static constexpr std::string_view kName = Answer::kName;
  std::uint64_t request;
  std::string responder;
  Answer answer;
};

template <Payload Answer>
struct Gathered {
  /// By responder.
  std::map<std::string, Answer> answers;
  /// Those who had not answered in time.
  std::set<std::string> silent;
};

/// Answers each such question under the name `responder`.
template <Payload Question>
[[nodiscard]] Bus::Subscription respond(Bus& bus, Scheduler& scheduler, std::string responder,
                                        std::function<typename Question::Answer(const Question&)> answer) {
  return bus.subscribe<Request<Question>>(scheduler, [&bus, responder = std::move(responder),
                                                      answer = std::move(answer)](const auto& event) {
    bus.publish(Response<typename Question::Answer>{event.data.id, responder, answer(event.data.question)},
                event.correlation);
  });
}

/// Publishes the question. `on_done` runs once on `scheduler`: when all `responders` have answered, or
/// at the timeout. Dropping the result calls it off.
template <Payload Question>
[[nodiscard]] Bus::Subscription request(Bus& bus, Scheduler& scheduler, Question question,
                                        CorrelationId correlation, std::set<std::string> responders,
                                        Clock::duration timeout,
                                        std::function<void(Gathered<typename Question::Answer>)> on_done) {
  using Answer = typename Question::Answer;
  struct Waiting {
    Gathered<Answer> gathered;
    std::function<void(Gathered<Answer>)> on_done;

    void finish() {
      if (on_done) std::exchange(on_done, nullptr)(std::move(gathered));
    }
  };
  if (responders.empty()) timeout = {};
  const std::uint64_t id = bus.new_correlation();
  const auto waiting = std::make_shared<Waiting>(Waiting{{{}, std::move(responders)}, std::move(on_done)});

  auto subscription = bus.subscribe<Response<Answer>>(scheduler, [waiting, id](const auto& event) {
    const auto& [request, responder, answer] = event.data;
    if (request != id || !waiting->on_done || waiting->gathered.silent.erase(responder) == 0) return;
    waiting->gathered.answers.emplace(responder, answer);
    if (waiting->gathered.silent.empty()) waiting->finish();
  });
  scheduler.post_after(timeout, [weak = std::weak_ptr(waiting)] {
    if (const auto alive = weak.lock()) alive->finish();
  });
  bus.publish(Request<Question>{id, std::move(question)}, correlation);
  return subscription;
}

}  // namespace tactile::events
