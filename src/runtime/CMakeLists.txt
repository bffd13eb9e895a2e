find_package(Threads REQUIRED)

set(sources
    allocation.cpp
    buffer.cpp
    coroutines.cpp
    counted.cpp
    cpu/cpu.cpp
    cpu/memory.cpp
    cpu/program.cpp
    cpu/queue.cpp
    cuda/context.cpp
    cuda/cuda.cpp
    cuda/driver.cpp
    cuda/fence.cpp
    cuda/graph.cpp
    cuda/memory.cpp
    cuda/program.cpp
    cuda/queue.cpp
    cuda/staging.cpp
    device_names.cpp
    device_state.cpp
    dropped_allocations.cpp
    event.cpp
    host/limits.cpp
    host/parallel_copy.cpp
    host/spare_threads.cpp
    host/thread.cpp
    host/thread_pool.cpp
    kernel_table.cpp
    launch.cpp
    recording.cpp
    stream.cpp
    stream_state.cpp)
add_library(lanewise_core STATIC ${sources})
add_library(lanewise::core ALIAS lanewise_core)
target_link_libraries(lanewise_core PUBLIC lanewise_message Threads::Threads ${CMAKE_DL_LIBS})
# The files are small and share their headers, so together they compile several times faster than apart.
set_target_properties(lanewise_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Never built: it gives each file its own entry in compile_commands.json, for editors and clang-tidy.
add_library(lanewise_core_files OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(lanewise_core_files PRIVATE lanewise_message)
