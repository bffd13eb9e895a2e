// GGUF, safetensors and llama2.c, and then all that trusts what they list.

#include "formats/gguf/gguf.hpp"
#include "formats/llama2c/llama2c.hpp"
#include "formats/model_format.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "input_file.hpp"

#include <cstdlib>

namespace {

using namespace lanewise::formats;

void decode_all(const std::vector<StoredTensor>& tensors) {
    for (const StoredTensor& tensor : tensors) {
        if (!tensor.type) continue;
        const ElementLayout& layout = layout_of(*tensor.type);
        const std::uint64_t count = value_count(tensor.shape).value();
        if (count * layout.block_bytes != tensor.bytes.size() * layout.block_values) std::abort();
        std::vector<float> values(count);
        decode(*tensor.type, tensor.bytes, values);
    }
}

void read_all(const GgufMetadata& metadata) {
    std::ignore = metadata.values();
    for (const std::string_view key : metadata.keys()) {
        std::ignore = metadata.string(key);
        std::ignore = metadata.boolean(key);
        std::ignore = metadata.unsigned_integer(key);
        std::ignore = metadata.number(key);
        std::ignore = metadata.strings(key);
        std::ignore = metadata.floats(key);
        std::ignore = metadata.integers(key);
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto path = lanewise::test::input_file("model", {reinterpret_cast<const char*>(data), size});
    const MappedFile file = MappedFile::open(path).value();
    std::ignore = recognise_model_format(file);
    if (const auto gguf = open_gguf(path)) {
        read_all(gguf->metadata);
        decode_all(gguf->tensors);
    }
    if (const auto safetensors = open_safetensors(path)) decode_all(safetensors->tensors);
    std::ignore = safetensors_shards(path);
    std::ignore = read_llama2c(file);
    return 0;
}
