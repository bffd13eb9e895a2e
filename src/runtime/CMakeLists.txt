find_package(Threads REQUIRED)

add_library(lanewise_core STATIC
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
add_library(lanewise::core ALIAS lanewise_core)
target_link_libraries(lanewise_core PUBLIC lanewise_message Threads::Threads ${CMAKE_DL_LIBS})
