#pragma once
// The routes, on cpp-httplib.

#include "cli/server/access.hpp"
#include "cli/server/service.hpp"

#include <memory>

namespace httplib {
class Server;
}

namespace lanewise::cli::server {

class HttpServer {
public:
    /// Takes the port. Clients that connect wait for `run`.
    static Result<HttpServer> bind(const Settings& settings);

    /// Serves until SIGTERM or SIGINT, and then finishes the open requests. A second signal ends the process at once.
    Result<void> run(Service& service);

private:
    Settings settings_;
    std::shared_ptr<httplib::Server> server_;
};

}  // namespace lanewise::cli::server
