#pragma once
// MTL has a grey image for each property, where a Material reads channels of a shared one.

#include <lanewise/image.hpp>

namespace lanewise::formats::obj {

/// Whether red, green and blue are all but equal throughout: a map of heights, and not of normals.
bool is_grey(const Image& image);

/// `base`, or white if that is null, with `channel` taken from `map`: from its alpha if it has any and `channel` is
/// alpha, and else from its red. It has the size of `base` if there is one.
Image with_channel(const Image* base, int channel, const Image& map);

}  // namespace lanewise::formats::obj
