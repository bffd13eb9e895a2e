#include "llm/tokenizer/model_reader.hpp"

#include "formats/llama2c/llama2c.hpp"
#include "formats/model_format.hpp"
#include "llm/tokenizer/gguf_reader.hpp"
#include "llm/tokenizer/json_reader.hpp"
#include "llm/tokenizer/llama2c_reader.hpp"
#include "message/message.hpp"

namespace lanewise::llm {
namespace {

namespace fs = std::filesystem;
using formats::MappedFile;
using Opened = Result<Definition>;

bool is_json(std::string_view content) {
    // UTF-16 counts, so that the JSON reader can say how to save the file.
    if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) return true;
    if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
    const std::size_t first = content.find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && content[first] == '{';
}

Opened open_in_folder(const fs::path& folder, const fs::path& model) {
    const fs::path path = folder / "tokenizer.json";
    std::error_code error;
    if (!fs::exists(path, error) && !error) {
        return failure(ErrorKind::not_found, "{}: there is no {}; name a tokenizer with --tokenizer", model.string(),
                       path.string());
    }
    return read_json_tokenizer(path);
}

bool is_llama2c_tokenizer_of_size(const fs::path& path, std::uint32_t size) {
    const auto file = MappedFile::open(path);
    if (!file || formats::recognise_model_format(*file) || !looks_like_llama2c_tokenizer(*file)) return false;
    const auto definition = read_llama2c_tokenizer(*file);
    return definition && definition->vocabulary.tokens.size() == size;
}

/// llama2.c's own names for the file come first. Any other must be the only one that fits.
Result<fs::path> find_beside_checkpoint(const fs::path& checkpoint, std::uint32_t size) {
    const fs::path folder = checkpoint.has_parent_path() ? checkpoint.parent_path() : ".";
    for (const fs::path& usual : {folder / text("tok{}.bin", size), folder / "tokenizer.bin"}) {
        if (is_llama2c_tokenizer_of_size(usual, size)) return usual;
    }
    std::vector<fs::path> found;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        const fs::path& path = entry->path();
        if (path.extension() == ".bin" && is_llama2c_tokenizer_of_size(path, size)) found.push_back(path);
    }
    if (found.size() == 1) return found.front();
    return failure(ErrorKind::not_found,
                   "{}: a llama2.c checkpoint holds no vocabulary, and {} beside it has its {} tokens; name one with "
                   "--tokenizer",
                   checkpoint.string(), found.empty() ? "no tokenizer file" : "more than one tokenizer file", size);
}

Opened open_for_model(const fs::path& path, const MappedFile& file, formats::ModelFormat format) {
    if (format == formats::ModelFormat::safetensors) return open_in_folder(path.parent_path(), path);
    if (format == formats::ModelFormat::llama2c) {
        const std::uint32_t size = LW_TRY(formats::read_llama2c(file)).header.vocabulary;
        return read_tokenizer(LW_TRY(find_beside_checkpoint(path, size)));
    }
    return read_gguf_tokenizer(LW_TRY(formats::open_gguf(path)));
}

}  // namespace

Opened read_tokenizer(const fs::path& path) {
    std::error_code reported_by_the_open;
    if (fs::is_directory(path, reported_by_the_open)) return open_in_folder(path, path);
    const MappedFile file = LW_TRY(MappedFile::open(path));
    if (path.filename() == "config.json" || file.name().ends_with(".safetensors.index.json")) {
        return open_in_folder(path.parent_path(), path);
    }
    const Result<formats::ModelFormat> format = formats::recognise_model_format(file);
    if (format) return open_for_model(path, file, *format);
    if (looks_like_llama2c_tokenizer(file)) return read_llama2c_tokenizer(file);
    if (is_json(file.characters())) return read_json_tokenizer(path);

    const bool is_explained = file.bytes().empty() || format.error().kind() == ErrorKind::unsupported;
    if (is_explained) return std::unexpected(format.error());
    return failure(ErrorKind::bad_data, "{}: not a model, a tokenizer.json or a llama2.c tokenizer, or corrupt{}",
                   file.name(),
                   path.extension() == ".model" ? "; for a SentencePiece model, use its tokenizer.json" : "");
}

Result<std::unique_ptr<Tokenizer>> open_tokenizer(const fs::path& path) {
    return make_tokenizer(LW_TRY(read_tokenizer(path)));
}

}  // namespace lanewise::llm
