#include "cli/command.hpp"

namespace lanewise::cli {

std::vector<Command> every_command() {
    return {
        run_command(),
        build_command(),
        inspect_command(),
        new_command(),
        devices_command(),
        doctor_command(),
        profile_command(),
        generate_command(),
        chat_command(),
        serve_command(),
        quantize_command(),
        tokenize_command(),
        info_command(),
        render_command(),
        view_command(),
        bench_algo_command(),
        bench_launch_command(),
        bench_llm_command(),
        bench_perplexity_command(),
        bench_render_command(),
        bench_scene_command(),
        bench_train_command(),
        bench_vecadd_command(),
        bench_views_command(),
        bench_wgsl_command(),
    };
}

}  // namespace lanewise::cli
