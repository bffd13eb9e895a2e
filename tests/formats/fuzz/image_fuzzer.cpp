// Radiance HDR, and our side of each codec.

#include <lanewise/image.hpp>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto image = lanewise::load_image(std::as_bytes(std::span(data, size)), "input", {.max_bytes = 4 << 20});
    if (image && image->pixels.size() != bytes_per_pixel(image->type) * image->width * image->height) std::abort();
    return 0;
}
