#pragma once
// The render API, for a `webgpu` device. It shares buffers and streams with kernels. Link lanewise::gfx.

#include <lanewise/gfx/pass.hpp>
#include <lanewise/gfx/pipeline.hpp>
#include <lanewise/gfx/sampler.hpp>
#include <lanewise/gfx/texture.hpp>
