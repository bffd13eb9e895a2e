// GGUF, safetensors and llama2.c.

#include "formats/gguf/gguf.hpp"
#include "formats/llama2c/llama2c.hpp"
#include "formats/model_format.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "input_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace lanewise::formats;
    const auto path = lanewise::test::input_file("model", {reinterpret_cast<const char*>(data), size});
    const MappedFile file = MappedFile::open(path).value();
    std::ignore = recognise_model_format(file);
    std::ignore = open_gguf(path);
    std::ignore = open_safetensors(path);
    std::ignore = read_llama2c(file);
    return 0;
}
