#pragma once
// A Hugging Face hub on the loopback interface that holds one repository, "owner/model", and can misbehave.

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace lanewise::test {

struct HubFile {
    std::string content;
    std::string etag;
};

struct HubState {
    std::string commit = std::string(40, 'a');
    std::map<std::string, HubFile> files;
    /// As huggingface.co does: weights by a 302 to another origin, the rest by a relative 307. A mirror does not.
    bool redirects = false;
    std::string required_token;
    std::string listing;  ///< The JSON that lists the files, where it is not to be the true one.

    // These act on downloads of weights.
    bool ignores_range = false;
    bool misplaces_range = false;                  ///< Answers a range with the whole file, as status 206.
    std::size_t breaks_after = std::string::npos;  ///< Bytes of each answer.
    std::size_t breaks_at = std::string::npos;     ///< An offset in the file that no answer passes.
    bool stalls = false;                           ///< Falls silent in place of breaking off.
    std::string surplus;                           ///< Sent after the announced size.
};

struct HubRequest {
    std::string method, name, range, authorization;
    bool to_storage = false;  ///< Went to the other origin.
};

class MockHub {
public:
    MockHub();
    ~MockHub();

    [[nodiscard]] std::string endpoint() const;
    void set(HubState state);
    /// The requests since the last call.
    std::vector<HubRequest> take_requests();
    /// Later connections are refused.
    void stop();

private:
    struct Servers;
    std::unique_ptr<Servers> servers_;
};

}  // namespace lanewise::test
