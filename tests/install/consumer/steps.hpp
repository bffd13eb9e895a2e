#pragma once

#include <lanewise/lanewise.hpp>

lanewise::Result<void> multiply(const lanewise::Device& device, const lanewise::Buffer<int>& values);
lanewise::Result<void> negate(const lanewise::Device& device, const lanewise::Buffer<int>& values);
lanewise::Result<void> add_index(const lanewise::Device& device, const lanewise::Buffer<int>& values);
