#pragma once

#include "cli/process.hpp"

#include <lanewise/device.hpp>

#include <map>

namespace lanewise::cli {

using PeerFigures = std::map<std::string, double, std::less<>>;

/// Runs a benchmark's other side with the `python3` on PATH. It takes `--gpu N` for a CUDA device and then
/// `arguments`, and prints lines of `NAME FIGURE`.
Result<PeerFigures> run_peer_script(const std::string& script, const DeviceInfo& device, const Arguments& arguments);

}  // namespace lanewise::cli
