#include "kube/admission.hpp"

#include <algorithm>

#include "core/json.hpp"

namespace tactile::kube {
namespace {

constexpr std::string_view kApiVersion = "admission.k8s.io/v1";
/// The API server cuts them all off after 4,096 characters.
constexpr std::size_t kMaxWarnings = 20;

Result<Review> read_review(const Value& body) {
  const Value& request = body["request"];
  if (body["apiVersion"] != kApiVersion || !request["uid"].is_string()) {
    return fail("the body is no AdmissionReview of {}", kApiVersion);
  }
  const Value& operation = request["operation"];
  if (operation != "CREATE" && operation != "UPDATE" && operation != "DELETE") {
    return fail("the operation must be CREATE, UPDATE or DELETE");
  }
  const std::string_view group = request["resource"]["group"].as_string();
  Review review{.resource = {fmt::format("{}{}{}", group, group.empty() ? "" : "/",
                                         request["resource"]["version"].as_string()),
                             std::string(request["resource"]["resource"].as_string())}};
  if (operation != "CREATE")
    review.operation = operation == "UPDATE" ? Review::Operation::update : Review::Operation::remove;
  if (operation != "DELETE") review.object = request["object"];
  if (operation != "CREATE") review.old_object = request["oldObject"];
  if (!(operation == "DELETE" ? review.old_object : review.object).is_map())
    return fail("the request holds no object");
  return review;
}

std::string write_review(const Value& uid, const Verdict& verdict) {
  std::vector<Value> warnings;
  for (std::string text : verdict.warnings) {
    // Each becomes a header, and the API server drops one with a control character.
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    if (warnings.size() < kMaxWarnings) warnings.emplace_back(text);
  }
  const bool allowed = verdict.denial.empty();
  const Value response = Value::map(
      {{"uid", uid},
       {"allowed", allowed},
       {"status",
        allowed ? Value()
                : Value::map({{"code", kForbidden}, {"reason", "Forbidden"}, {"message", verdict.denial}})},
       {"warnings", warnings.empty() ? Value() : Value::list(warnings)}});
  return to_json(
      Value::map({{"apiVersion", kApiVersion}, {"kind", "AdmissionReview"}, {"response", response}}));
}

}  // namespace

net::HttpServer::Handler answer_reviews(std::function<Reviewer(const std::string& path)> find) {
  return [find = std::move(find)](const net::HttpServer::Request& request,
                                  const net::HttpServer::Respond& respond) {
    const Reviewer reviewer = find(request.path);
    if (!reviewer) return respond({404, "no webhook has this path\n"});
    if (request.method != "POST") return respond({405, "POST an AdmissionReview\n"});
    const auto body = parse_json(request.body);
    const auto review = body ? read_review(*body) : Result<Review>(fail(body.error()));
    if (!review) return respond({400, review.error().to_string() + "\n"});
    reviewer(*review, [respond, uid = (*body)["request"]["uid"]](const Verdict& verdict) {
      respond({200, write_review(uid, verdict), "application/json"});
    });
  };
}

}  // namespace tactile::kube
