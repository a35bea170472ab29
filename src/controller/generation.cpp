#include "controller/generation.hpp"

#include <mimalloc.h>

#include "controller/reconciliation/executor.hpp"
#include "controller/reconciliation/haproxy_validator.hpp"
#include "controller/reconciliation/object_judge.hpp"
#include "controller/reconciliation/reconciler.hpp"
#include "controller/reconciliation/renderer.hpp"
#include "controller/resources/input_stage.hpp"
#include "core/log.hpp"

namespace tactile::controller {

struct Generation::Stages {
  Stages(const Surroundings& around, std::unique_ptr<pipeline::Pipeline> made)
      : main(around.main.bus().scoped(), around.main.loop()),
        worker(main.bus(), thread.loop()),
        pipeline(std::move(made)),
        executor(worker, *pipeline),
        renderer(worker, *pipeline),
        validator(worker, *pipeline, around.haproxy),
        judge(worker, *pipeline, around.haproxy) {}

  net::LoopThread thread{"pipeline"};
  Context main;
  Context worker;
  std::unique_ptr<pipeline::Pipeline> pipeline;
  Executor executor;
  Renderer renderer;
  HAProxyValidator validator;
  ObjectJudge judge;
  std::optional<InputStage> inputs;
  std::optional<Reconciler> reconciler;
};

Generation::Generation(std::unique_ptr<Stages> stages) : stages_(std::move(stages)) {}

Result<std::unique_ptr<Generation>, Errors> Generation::start(const Surroundings& around,
                                                              const SharedConfig& config,
                                                              std::string fallback_certificate,
                                                              UrlMemory urls) {
  auto pipeline = pipeline::Pipeline::create(
      *config, around.haproxy_version,
      {.fallback_certificate = std::move(fallback_certificate), .fetches_urls = true});
  if (!pipeline) return fail(pipeline.error());
  auto stages = std::make_unique<Stages>(around, *std::move(pipeline));
  stages->main.bus().publish(GenerationStartedEvent{config});
  // Stage 5 has to hear the first listings, and rests until IndexSynchronizedEvent.
  stages->reconciler.emplace(stages->main);
  stages->inputs.emplace(stages->main, around.client, config, around.ns, std::move(urls));
  return std::unique_ptr<Generation>(new Generation(std::move(stages)));
}

Generation::~Generation() { stages_->thread.stop(); }

events::Bus& Generation::bus() { return stages_->main.bus(); }

const UrlMemory& Generation::urls() const { return stages_->inputs->urls(); }

void Generation::release_free_memory() {
  // The allocator collects only the heap of the thread that asks.
  for (Context* context : {&stages_->main, &stages_->worker}) context->post([] { ::mi_collect(true); });
}

void Generation::detach() {
  stages_->thread.loop().stop();
  stages_->reconciler.reset();
  log::debug("stopped", {{"stage", "reconciliation"}});
  stages_->inputs.reset();
  log::debug("stopped", {{"stage", "watchers"}});
  stages_->main.bus().publish(GenerationEndedEvent{});
}

}  // namespace tactile::controller
