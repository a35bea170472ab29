#pragma once

// Everything that travels on the controller's bus.
#include "controller/events/admission.hpp"
#include "controller/events/configuration.hpp"
#include "controller/events/deployment.hpp"
#include "controller/events/lifecycle.hpp"
#include "controller/events/reconciliation.hpp"
#include "controller/events/resources.hpp"
