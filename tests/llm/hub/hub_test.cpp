#include "llm/hub/hub.hpp"

#include "llm/hub/mock_hub.hpp"
#include "support/outcome.hpp"
#include "support/temporary_folder.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <thread>

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using llm::locate_model;
using llm::ModelParts;
using Strings = std::vector<std::string>;

/// Of `weights()`, by Python's hashlib.
constexpr std::string_view weights_sha256 = "5a67e7e545f6c42a3662c41aa6e0ede53d2a9011915681169310b402a518bf24";

std::string weights() {
    std::string bytes(300'000, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i * 7 + i / 251);
    return bytes;
}

/// A hub with a small model, an empty cache, and an environment that names those two and nothing else.
struct World {
    TemporaryFolder home;
    MockHub hub;
    HubState state{.files = {{"config.json", {"{}", "c0"}},
                             {"tokenizer.json", {R"({"model": {}})", "70"}},
                             {"tokenizer_config.json", {"{ }", "7c"}},
                             {"pytorch_model.bin", {"not needed", "b1"}},
                             {"model.safetensors", {weights(), std::string(weights_sha256)}}}};
    fs::path repository = home / "hub/models--owner--model";
    fs::path blob = repository / "blobs" / weights_sha256;
    fs::path partial = blob.string() + ".incomplete";

    World() {
        for (const char* name : {"HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "HF_HUB_DOWNLOAD_TIMEOUT",
                                 "HF_HUB_ETAG_TIMEOUT", "XDG_CACHE_HOME"}) {
            unsetenv(name);
        }
        setenv("HF_HOME", home.path().c_str(), 1);
        setenv("HF_ENDPOINT", (hub.endpoint() + "/").c_str(), 1);
        setenv("no_proxy", "127.0.0.1", 1);
    }

    Result<fs::path> locate(ModelParts parts = ModelParts::all) {
        hub.set(state);
        return locate_model("owner/model", parts);
    }

    bool gets_whole_weights() { return read_file(must(locate()) / "model.safetensors") == weights(); }

    /// The Range header of each download of the weights since the last look at the requests.
    Strings ranges() {
        Strings found;
        for (const HubRequest& request : hub.take_requests()) {
            const bool sends = request.method == "GET" && request.to_storage == state.redirects;
            if (sends && request.name == "model.safetensors") found.push_back(request.range);
        }
        return found;
    }
};

Strings names_in(const fs::path& folder) {
    Strings names;
    for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
}

TEST_CASE_METHOD(World, "a path is never taken for a name on the hub", "[hub]") {
    const fs::path file = home.write("models/tiny.gguf", "GGUF");
    CHECK(must(locate_model(file.string())) == file);

    const fs::path before = fs::current_path();
    fs::current_path(home.path());
    for (const char* typo : {"", "gpt2", "owner/model.gguf", "owner/model.GGUF", "/owner/model", "./model", "../model",
                             "~/model", "a/b/c", "owner/", "owner/..", "models/tiny", "owner/a b", "owner/a--b"}) {
        CHECK_THAT(error_of(locate_model(typo)).message(), ContainsSubstring(std::string(typo) + ": no such file"));
    }
    fs::current_path(before);
    CHECK(hub.take_requests().empty());
}

TEST_CASE_METHOD(World, "the needed files land in the standard layout, once", "[hub]") {
    state.redirects = GENERATE(false, true);
    const fs::path snapshot = must(locate(ModelParts::tokenizer));
    CHECK(snapshot == repository / "snapshots" / state.commit);
    CHECK(names_in(snapshot) == Strings{"config.json", "tokenizer.json", "tokenizer_config.json"});

    CHECK(gets_whole_weights());
    CHECK(names_in(snapshot).size() == 4);
    CHECK(fs::read_symlink(snapshot / "model.safetensors") == fs::path("../../blobs") / weights_sha256);
    CHECK(fs::read_symlink(snapshot / "config.json") == "../../blobs/c0");
    CHECK(read_file(repository / "refs/main") == state.commit);
    CHECK(ranges() == Strings{""});

    state.commit = std::string(40, 'b');
    CHECK(must(locate()) == repository / "snapshots" / state.commit);
    CHECK(ranges().empty());
}

TEST_CASE_METHOD(World, "the environment chooses the cache", "[hub]") {
    setenv("XDG_CACHE_HOME", (home / "xdg").c_str(), 1);
    setenv("HF_HUB_CACHE", (home / "named").c_str(), 1);
    CHECK(must(locate()).string().starts_with((home / "named/models--").string()));
    unsetenv("HF_HUB_CACHE");
    CHECK(must(locate()).string().starts_with(repository.string()));
    unsetenv("HF_HOME");
    CHECK(must(locate()).string().starts_with((home / "xdg/huggingface/hub/models--").string()));
}

TEST_CASE_METHOD(World, "a sharded model brings every shard, and a missing one is named", "[hub]") {
    state.files.erase("model.safetensors");
    CHECK_THAT(error_of(locate()).message(), ContainsSubstring("neither model.safetensors nor"));
    state.files["model.safetensors.index.json"] = {
        R"({"weight_map": {"a": "one.safetensors", "b": "two.safetensors", "c": "one.safetensors"}})", "1d"};
    state.files["one.safetensors"] = {"first", "01"};
    CHECK_THAT(error_of(locate()).message(), ContainsSubstring("has no two.safetensors"));
    state.files["two.safetensors"] = {"second", "02"};
    const fs::path snapshot = must(locate());
    CHECK(read_file(snapshot / "one.safetensors") + read_file(snapshot / "two.safetensors") == "firstsecond");
}

TEST_CASE_METHOD(World, "a flaky connection is resumed within the run", "[hub]") {
    state.redirects = GENERATE(false, true);
    state.breaks_after = 120'000;
    CHECK(gets_whole_weights());
    CHECK(ranges() == Strings{"", "bytes=120000-", "bytes=240000-"});
}

TEST_CASE_METHOD(World, "a broken download is never a whole file, and the next run resumes it", "[hub]") {
    state.breaks_at = 100'000;
    state.ignores_range = GENERATE(false, true);
    CHECK_THAT(error_of(locate()).message(),
               ContainsSubstring("owner/model: cannot download model.safetensors") && ContainsSubstring("100.0 kB"));
    CHECK_FALSE(fs::exists(blob));
    setenv("HF_HUB_OFFLINE", "1", 1);
    CHECK_THAT(error_of(locate()).message(), ContainsSubstring("HF_HUB_OFFLINE"));
    unsetenv("HF_HUB_OFFLINE");

    hub.take_requests();
    state.breaks_at = std::string::npos;
    CHECK(gets_whole_weights());
    CHECK(ranges() == Strings{"bytes=100000-"});
    CHECK_FALSE(fs::exists(partial));
}

TEST_CASE_METHOD(World, "what an earlier run left is used only if it is right", "[hub]") {
    SECTION("wrong bytes") { write_file(partial, std::string(1000, 'x')); }
    SECTION("too many bytes") { write_file(partial, weights() + "x"); }
    SECTION("all the bytes") { write_file(partial, weights()); }
    SECTION("a short blob") { write_file(blob, "short"); }
    SECTION("the server sends another range") {
        write_file(partial, weights().substr(0, 1000));
        state.misplaces_range = true;
    }
    CHECK(gets_whole_weights());
}

TEST_CASE_METHOD(World, "bytes other than those announced are refused", "[hub]") {
    std::string cause = "SHA-256";
    SECTION("one wrong byte") { state.files["model.safetensors"].content[1234] ^= 1; }
    SECTION("too many bytes") {
        state.surplus = "x";
        cause = "more than the 300000 bytes";
    }
    CHECK_THAT(error_of(locate()).message(), ContainsSubstring(cause));
    CHECK_FALSE(fs::exists(blob));
    CHECK(fs::file_size(partial) == 0);
}

TEST_CASE_METHOD(World, "a stalled download fails and says why", "[hub]") {
    setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1", 1);
    state.breaks_at = 1000;
    state.stalls = true;
    CHECK_THAT(error_of(locate()).message(), ContainsSubstring("sent nothing for 1 s"));
    CHECK(fs::file_size(partial) == 1000);
}

TEST_CASE_METHOD(World, "with no network, a cached model works and another says why not", "[hub]") {
    const fs::path snapshot = must(locate());
    SECTION("offline by choice") {
        hub.take_requests();
        setenv("HF_HUB_OFFLINE", "True", 1);
        CHECK(must(locate()) == snapshot);
        CHECK(hub.take_requests().empty());
    }
    SECTION("an update breaks off") {
        state.commit = std::string(40, 'b');
        state.files["model.safetensors"].etag = "new";
        state.breaks_at = 10;
        CHECK(must(locate()) == snapshot);
    }
    SECTION("the server is gone") {
        hub.stop();
        CHECK(must(locate()) == snapshot);
        CHECK_THAT(error_of(locate_model("owner/other")).message(),
                   ContainsSubstring("owner/other: the connection to " + hub.endpoint() + " failed"));
    }
}

TEST_CASE_METHOD(World, "an unknown model leaves nothing behind", "[hub]") {
    CHECK(error_of(locate_model("owner/other")).kind() == ErrorKind::not_found);
    CHECK(fs::is_empty(home.path()));
}

TEST_CASE_METHOD(World, "the token goes to the hub alone", "[hub]") {
    state.redirects = true;
    state.required_token = "test-token";
    CHECK_THAT(error_of(locate()).message(), ContainsSubstring("HTTP 401") && ContainsSubstring("HF_TOKEN"));
    hub.take_requests();
    setenv("HF_TOKEN", "test-token\r\nExtra: header", 1);
    CHECK(error_of(locate()).kind() == ErrorKind::invalid_argument);

    setenv("HF_TOKEN", "test-token\n", 1);
    CHECK(gets_whole_weights());
    const std::vector<HubRequest> requests = hub.take_requests();
    CHECK(std::ranges::count(requests, true, &HubRequest::to_storage) == 1);
    for (const HubRequest& request : requests) {
        CHECK(request.authorization == (request.to_storage ? "" : "Bearer test-token"));
    }
}

TEST_CASE_METHOD(World, "no name from the server leads out of the repository's folder", "[hub]") {
    const std::string outside = home / "out";
    const std::string escape = GENERATE_COPY(std::string("../../../out"), std::string(".."), outside);
    SECTION("commit") { state.commit = escape; }
    SECTION("ETag") { state.files["model.safetensors"].etag = escape; }
    SECTION("shard") {
        state.files.erase("model.safetensors");
        state.files["model.safetensors.index.json"] = {R"({"weight_map": {"a": ")" + escape + R"(.safetensors"}})",
                                                       "1"};
    }
    CHECK(error_of(locate()).kind() == ErrorKind::bad_data);
    for (const auto& entry : fs::recursive_directory_iterator(home.path())) {
        CHECK_FALSE(entry.path().filename().string().starts_with("out"));
    }
}

TEST_CASE_METHOD(World, "downloads that run at once share one copy", "[hub]") {
    hub.set(state);
    // Each call opens the lock's file anew, so threads contend for it exactly as processes do.
    std::vector<Result<fs::path>> results(4);
    {
        std::vector<std::jthread> threads;
        threads.reserve(results.size());
        for (auto& result : results) threads.emplace_back([&result] { result = locate_model("owner/model"); });
    }
    for (const auto& result : results) CHECK((read_file(must(result) / "model.safetensors") == weights()));
    CHECK(ranges() == Strings{""});
}

TEST_CASE_METHOD(World, "a folder brings its chat templates", "[hub]") {
    const Strings names = GENERATE(Strings{"chat_template.json"},
                                   Strings{"chat_template.jinja", "additional_chat_templates/tool_use.jinja"});
    for (const std::string& name : names) state.files[name] = {name, "t" + std::to_string(name.size())};
    const fs::path snapshot = must(locate(ModelParts::tokenizer));
    for (const std::string& name : names) CHECK(read_file(snapshot / name) == name);
}

/// A repository of GGUF files, each of which holds its own name.
struct GgufWorld : World {
    GgufWorld() {
        hold({"m-Q4_K.gguf", "m-Q4_K_M.gguf", "m.BF16.gguf", "m_f16.gguf", "m-IQ4_XS.gguf", "mmproj-m-F16.gguf",
              "m-mmproj-F32.gguf", "Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf", "draft.gguf",
              "README.md"});
    }

    void hold(const Strings& names) {
        state.files.clear();
        for (const std::string& name : names)
            state.files[name] = {name, std::to_string(std::hash<std::string>()(name))};
    }

    Result<fs::path> pick(const std::string& selector) {
        hub.set(state);
        return locate_model("owner/model" + selector);
    }

    std::string picked(const std::string& selector) { return read_file(must(pick(selector))); }
    std::string refusal(const std::string& selector) { return error_of(pick(selector)).message(); }
};

TEST_CASE_METHOD(GgufWorld, "a tag picks the GGUF file that has it as a whole field", "[hub]") {
    state.redirects = GENERATE(false, true);
    CHECK(must(pick(":q4_k")) == repository / "snapshots" / state.commit / "m-Q4_K.gguf");
    CHECK(names_in(repository / "snapshots" / state.commit) == Strings{"m-Q4_K.gguf"});
    CHECK(picked(":Q4_K_M") == "m-Q4_K_M.gguf");
    CHECK(picked(":F16") == "m_f16.gguf");
    CHECK(picked(":bf16") == "m.BF16.gguf");
    CHECK(picked(":draft.gguf") == "draft.gguf");
    for (const std::string tag : {":Q4", ":K_M", ":Q4_XS", ":F32", ":00001"}) {
        CHECK_THAT(refusal(tag), ContainsSubstring("owner/model" + tag) &&
                                     ContainsSubstring(": BF16, F16, IQ4_XS, Q4_K, Q4_K_M, Q8_0, draft.gguf"));
    }
    CHECK_THAT(refusal(":absent.gguf"), ContainsSubstring("absent.gguf (HTTP 404)"));

    hold({"small-Q4_0.gguf", "large-Q4_0.gguf"});
    CHECK_THAT(refusal(":Q4_0"), ContainsSubstring("large-Q4_0.gguf, small-Q4_0.gguf"));
}

TEST_CASE_METHOD(GgufWorld, "a split GGUF model brings every shard, and a missing one is named", "[hub]") {
    const std::string selector = GENERATE(":Q8_0", ":Q8_0/m-Q8_0-00001-of-00002.gguf");
    const std::string second = "Q8_0/m-Q8_0-00002-of-00002.gguf";
    const HubFile file = state.files.extract(second).mapped();
    CHECK_THAT(refusal(selector), ContainsSubstring("has no " + second));
    setenv("HF_HUB_OFFLINE", "1", 1);
    CHECK_THAT(refusal(selector), ContainsSubstring("no whole copy"));
    unsetenv("HF_HUB_OFFLINE");

    state.files[second] = file;
    CHECK(picked(selector) == "Q8_0/m-Q8_0-00001-of-00002.gguf");
    CHECK(read_file(repository / "snapshots" / state.commit / second) == second);
    CHECK(fs::read_symlink(repository / "snapshots" / state.commit / second) == "../../../blobs/" + file.etag);
}

TEST_CASE_METHOD(GgufWorld, "with no tag, a repository of GGUF files gives Q4_K_M or its only model", "[hub]") {
    CHECK(picked("") == "m-Q4_K_M.gguf");
    state.commit = std::string(40, 'b');
    hold({"config.json", "m-Q5_0.gguf", "m-Q5_0-00001-of-00001.gguf", "mmproj-F16.gguf", "imatrix.gguf"});
    CHECK(picked("") == "m-Q5_0.gguf");

    fs::remove_all(repository);
    hold({"m-Q5_0.gguf", "m-Q8_0.gguf"});
    CHECK_THAT(refusal(""), ContainsSubstring("after a colon: Q5_0, Q8_0"));
    hold({"config.json", "model.safetensors", "m-Q4_K_M.gguf"});
    CHECK_THAT(refusal(""), ContainsSubstring("has no tokenizer.json"));
}

TEST_CASE_METHOD(GgufWorld, "a cached GGUF model is found without the hub", "[hub]") {
    const fs::path older = must(pick(":Q8_0"));
    state.commit = std::string(40, 'b');
    const fs::path newer = must(pick(":F16"));
    hub.take_requests();
    SECTION("the server is gone") { hub.stop(); }
    SECTION("offline by choice") {
        setenv("HF_HUB_OFFLINE", "1", 1);
        CHECK_THAT(refusal(""), ContainsSubstring("no whole copy"));
    }
    SECTION("another client filled the cache") {
        setenv("HF_HUB_OFFLINE", "1", 1);
        fs::remove_all(repository / "listings");
    }
    CHECK(must(pick(":q8_0")) == older);
    CHECK(must(pick(":F16")) == newer);
    CHECK(must(pick(":m_f16.gguf")) == newer);
    CHECK_FALSE(pick(":Q4_K_M"));
    CHECK(hub.take_requests().empty());
}

TEST_CASE_METHOD(GgufWorld, "the token opens a private repository's listing, and no shard takes it away", "[hub]") {
    state.redirects = true;
    state.required_token = "test-token";
    CHECK_THAT(refusal(":F16"), ContainsSubstring("HTTP 401") && ContainsSubstring("HF_TOKEN"));
    setenv("HF_TOKEN", "test-token", 1);
    hub.take_requests();
    CHECK(picked(":Q8_0") == "Q8_0/m-Q8_0-00001-of-00002.gguf");
    const std::vector<HubRequest> requests = hub.take_requests();
    CHECK(std::ranges::count(requests, true, &HubRequest::to_storage) == 2);
    for (const HubRequest& request : requests) {
        CHECK(request.authorization == (request.to_storage ? "" : "Bearer test-token"));
    }
}

TEST_CASE_METHOD(GgufWorld, "neither a selector nor a listing is trusted", "[hub]") {
    for (const char* selector : {":", ":../m.gguf", ":/m.gguf", ":a b", ":Q4:0", ":m.gguf?x"}) {
        CHECK(error_of(pick(selector)).kind() == ErrorKind::invalid_argument);
    }
    CHECK(hub.take_requests().empty());

    hold({"../../../a-F16.gguf", "/b-F16.gguf", "c//d-F16.gguf", "e?-F16.gguf", "\\u001b-F16.gguf",
          std::string(300, 'f') + "-F16.gguf"});
    CHECK_THAT(refusal(":F16"), ContainsSubstring("no GGUF model (leaving out 6"));
    using Case = std::pair<std::string, std::string>;
    for (const auto& [listing, cause] : {Case{"<html>", "not valid JSON"}, Case{"{}", "'siblings' is missing"},
                                         Case{R"({"siblings": [{"rfilename": 7}]})", "should be a string"},
                                         Case{std::string(9 << 20, ' '), "limit of 8 MiB"}}) {
        state.listing = listing;
        CHECK_THAT(refusal(":F16"), ContainsSubstring("list of files") && ContainsSubstring(cause));
    }
    CHECK(fs::is_empty(home.path()));
}

}  // namespace
}  // namespace lanewise::test
