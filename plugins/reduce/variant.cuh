// Each header of this folder gives variants to the problem that the macro REDUCTION names.
#pragma once

#include <klab/plugin.hpp>

using reduction = REDUCTION;
using number = reduction::value;

// The step in between expands REDUCTION, which KLAB_VARIANT would paste as it stands.
#define VARIANT_OF(...) KLAB_VARIANT(__VA_ARGS__)
#define REDUCTION_VARIANT(...) VARIANT_OF(REDUCTION, __VA_ARGS__)
