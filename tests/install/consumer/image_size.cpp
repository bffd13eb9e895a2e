#include <lanewise/scene.hpp>

#include <cstdio>

/// Prints the size of a picture, which must not pass for a scene.
int main(int count, char** arguments) {
    if (count != 2 || lanewise::load_scene(arguments[1])) return 1;
    const lanewise::Result<lanewise::Image> image = lanewise::load_image(arguments[1]);
    if (image) std::printf("%ux%u", image->width, image->height);
    return image ? 0 : 1;
}
