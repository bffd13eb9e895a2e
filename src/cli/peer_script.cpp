#include "cli/peer_script.hpp"

#include "message/message.hpp"

#include <sstream>

namespace lanewise::cli {

Result<PeerFigures> run_peer_script(const std::string& script, const DeviceInfo& device, const Arguments& arguments) {
    Arguments command{"python3", "--", script};
    if (device.kind == DeviceKind::cuda)
        command.insert(command.end(), {"--gpu", device.name.substr(device.name.find(':') + 1)});
    command.insert(command.end(), arguments.begin(), arguments.end());
    const FinishedProcess finished = LW_TRY(run_process(command, Capture::output));
    if (finished.status != 0) return failure(ErrorKind::io, "{}: it ended with status {}", script, finished.status);

    PeerFigures figures;
    std::istringstream lines(finished.output);
    for (std::string line; std::getline(lines, line);) {
        std::string name;
        double figure = 0;
        if (!(std::istringstream(line) >> name >> figure) || figure <= 0) {
            return failure(ErrorKind::bad_data, "{}: it printed '{}', not a name and a figure", script, line);
        }
        figures[name] = figure;
    }
    return figures;
}

}  // namespace lanewise::cli
