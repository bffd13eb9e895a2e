#pragma once
// Writes tokenizer files for tests, and reads the shared ones.

#include "formats/gguf/writer.hpp"
#include "formats/json_text.hpp"
#include "llm/tokenizer/gguf_vocabulary.hpp"
#include "llm/tokenizer/tokenizer.hpp"
#include "support/outcome.hpp"
#include "support/shared_data.hpp"
#include "support/temporary_folder.hpp"

#include <zlib.h>

#include <array>
#include <vector>

namespace lanewise::test {

using Ids = std::vector<std::uint32_t>;
using Strings = std::vector<std::string>;

inline std::string decode(const llm::Tokenizer& tokenizer, const Ids& ids) {
    std::string bytes;
    for (std::size_t i = 0; i < ids.size(); ++i) bytes += tokenizer.piece(ids[i], i == 0);
    return bytes;
}

inline llm::MarkedText all_trusted(const std::string& text) { return {text, {{0, text.size()}}}; }

/// Writes the tokenizer of `model`, or else of `folder`, into `folder` as a GGUF file with no tensors.
inline std::filesystem::path convert_to_gguf(const TemporaryFolder& folder, std::uint32_t size,
                                             const std::filesystem::path& model = {}) {
    formats::GgufValues values = must(llm::gguf_vocabulary(model.empty() ? folder.path() : model, size));
    values["general.architecture"] = std::string("llama");
    must(formats::write_gguf(folder / "converted.gguf", values, {}, {}));
    return folder / "converted.gguf";
}

/// Unpacks the shared vocabulary `name` into `folder`.
inline std::filesystem::path shared_vocabulary(const TemporaryFolder& folder, const std::string& name) {
    const auto packed = shared_path("data/llm/tokenizers/vocab-" + name + ".gguf.gz");
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(packed.c_str(), "rb"), gzclose);
    REQUIRE(file != nullptr);
    std::string bytes;
    std::array<char, 1 << 16> block{};
    for (int count = 0; (count = gzread(file.get(), block.data(), block.size())) > 0;)
        bytes.append(block.data(), count);
    return folder.write(name + ".gguf", bytes);
}

template <class T>
std::string raw_bytes(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A GGUF file with no tensors. Keys are named without their "tokenizer.ggml.".
class VocabularyFile {
public:
    VocabularyFile& string(const std::string& key, const std::string& value) { return add(key, 8, sized(value)); }
    VocabularyFile& number(const std::string& key, std::uint32_t value) { return add(key, 4, raw_bytes(value)); }
    VocabularyFile& flag(const std::string& key, bool value) { return add(key, 7, raw_bytes(value)); }
    VocabularyFile& strings(const std::string& key, const Strings& values) { return array(key, 8, values, sized); }
    VocabularyFile& floats(const std::string& key, const std::vector<float>& values) {
        return array(key, 6, values, raw_bytes<float>);
    }
    VocabularyFile& integers(const std::string& key, const std::vector<std::int32_t>& values) {
        return array(key, 5, values, raw_bytes<std::int32_t>);
    }

    [[nodiscard]] std::string bytes() const {
        return "GGUF" + raw_bytes(std::uint32_t{3}) + raw_bytes(std::uint64_t{0}) + raw_bytes(count_) + pairs_;
    }

private:
    static std::string sized(const std::string& value) { return raw_bytes(std::uint64_t{value.size()}) + value; }

    VocabularyFile& add(const std::string& key, std::uint32_t type, const std::string& value) {
        pairs_ += sized("tokenizer.ggml." + key) + raw_bytes(type) + value;
        ++count_;
        return *this;
    }

    template <class T, class Encode>
    VocabularyFile& array(const std::string& key, std::uint32_t type, const std::vector<T>& values, Encode encode) {
        std::string bytes = raw_bytes(type) + raw_bytes(std::uint64_t{values.size()});
        for (const T& value : values) bytes += encode(value);
        return add(key, 9, bytes);
    }

    std::string pairs_;
    std::uint64_t count_ = 0;
};

/// A tokenizer.json. Every member but `tokens` and `merges` is JSON text.
struct JsonFile {
    Strings tokens;
    std::vector<std::pair<std::string, std::string>> merges;
    bool merges_as_pairs = false;
    std::string model_options = R"("type": "BPE")";
    std::string added_tokens = "[]";
    std::string normalizer = "null";
    std::string pre_tokenizer = "null";
    std::string post_processor = "null";
    std::string decoder = "null";

    [[nodiscard]] std::string bytes() const {
        using formats::json_string;
        std::string json = R"({"added_tokens": )" + added_tokens + R"(, "normalizer": )" + normalizer +
                           R"(, "pre_tokenizer": )" + pre_tokenizer + R"(, "post_processor": )" + post_processor +
                           R"(, "decoder": )" + decoder + R"(, "model": {)" + model_options + R"(, "vocab": {)";
        for (std::size_t id = 0; id < tokens.size(); ++id) {
            json.append(id > 0 ? "," : "").append(json_string(tokens[id])).append(":").append(std::to_string(id));
        }
        json += R"(}, "merges": [)";
        for (const auto& [left, right] : merges) {
            if (!json.ends_with('[')) json += ',';
            if (merges_as_pairs) {
                json.append("[").append(json_string(left)).append(",").append(json_string(right)).append("]");
            } else {
                json += json_string(std::string(left).append(" ").append(right));
            }
        }
        return json + "]}}";
    }
};

/// Opens a tokenizer file with these contents.
inline Result<std::unique_ptr<llm::Tokenizer>> open_bytes(std::string_view bytes) {
    const TemporaryFolder folder;
    return llm::open_tokenizer(folder.write("sample", bytes));
}

}  // namespace lanewise::test
