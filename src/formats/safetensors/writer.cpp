#include "formats/safetensors/writer.hpp"

#include "formats/atomic_file.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

namespace lanewise::formats {

Result<void> write_safetensors(const std::filesystem::path& path, std::span<const FloatTensor> tensors,
                               const Metadata& metadata) {
    std::string pairs;
    for (const auto& [key, value] : metadata)
        pairs += text("{}{}:{}", pairs.empty() ? "" : ",", json_string(key), json_string(value));
    std::string header = text(R"({{"__metadata__":{{{}}})", pairs);
    std::set<std::string_view> names{"__metadata__"};
    std::uint64_t offset = 0;
    for (const FloatTensor& tensor : tensors) {
        if (!names.insert(tensor.name).second || valid_utf8_length(tensor.name) != tensor.name.size()) {
            return failure(ErrorKind::invalid_argument, "{}: the name '{}' is taken, or is not UTF-8", path.string(),
                           printable(tensor.name));
        }
        const std::uint64_t end = offset + value_count(tensor.shape).value_or(0) * sizeof(float);
        header += text(R"(,{}:{{"dtype":"F32","shape":{},"data_offsets":[{},{}]}})", json_string(tensor.name),
                       shape_text(tensor.shape), offset, end);
        offset = end;
    }
    header += '}';
    header.append(-header.size() % sizeof(std::uint64_t), ' ');

    AtomicFile file = LW_TRY(AtomicFile::create(path));
    const std::uint64_t header_size = header.size();
    LW_TRY(file.write(std::as_bytes(std::span(&header_size, 1))));
    LW_TRY(file.write(std::as_bytes(std::span(header))));
    for (const FloatTensor& tensor : tensors) {
        const std::vector<float> values = LW_TRY(tensor.values());
        LW_TRY(file.write(std::as_bytes(std::span(values))));
    }
    return file.commit();
}

}  // namespace lanewise::formats
