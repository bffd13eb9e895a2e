#include "cli/info/reports.hpp"
#include "formats/image/codec.hpp"
#include "formats/mapped_file.hpp"

namespace lanewise::cli {

Result<std::string> image_report(const InfoArguments& arguments) {
    const formats::MappedFile file = LW_TRY(formats::MappedFile::open(arguments.file));
    // It is decoded, so that a truncated file is not reported as whole.
    const Image image = LW_TRY(load_image(file.bytes(), file.name()));
    const std::string_view format = formats::find_image_codec(file.characters())->name;
    const std::size_t bits = bytes_per_pixel(image.type) / 4 * 8;
    if (arguments.json) {
        return text(R"({{"format": "{}", "width": {}, "height": {}, "bits_per_channel": {}}})"
                    "\n",
                    format, image.width, image.height, bits);
    }
    return info_row("format", format) + info_row("size", text("{} x {}", image.width, image.height)) +
           info_row("decodes to", text("RGBA, {}-bit {}", bits, bits == 32 ? "floats" : "integers"));
}

}  // namespace lanewise::cli
