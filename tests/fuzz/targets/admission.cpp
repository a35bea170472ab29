#include "kube/admission.hpp"

#include "core/json.hpp"
#include "fuzz.hpp"

using namespace tactile;

/// The body of a request. The reviewer denies it in the object's own words.
void fuzz(std::string_view input) {
  const kube::Reviewer deny = [](const kube::Review& review, const kube::Decide& decide) {
    const std::string name = store::ObjectKey::of(review.object).to_string();
    decide({"no " + review.resource.to_string(), {name}});
  };
  int answers = 0;
  const auto judge = [&](const net::HttpServer::Response& response) {
    ++answers;
    if (response.status == 400) return;
    const auto review = parse_json(response.body);
    require(response.status == 200 && review, "an answer is a refusal or JSON");
    require((*review)["response"]["allowed"] == Value(false), "no text turns a denial into consent");
    require((*review)["response"]["uid"] == (*parse_json(input))["request"]["uid"], "it names its request");
  };
  kube::answer_reviews([&](const std::string& /*path*/) { return kube::Reviewer(deny); })(
      {"POST", "/", std::string(input)}, judge);
  require(answers == 1, "each request gets one answer");
}
